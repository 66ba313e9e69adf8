"""Project files: writing, reading and backing them up, and the samples."""
