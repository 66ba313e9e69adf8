"""Results for data with no target: maps, autoencoders and memories."""
