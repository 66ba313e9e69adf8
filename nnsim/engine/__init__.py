"""Arrays in, arrays out. The engine knows no files and no Qt."""
