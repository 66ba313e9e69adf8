"""Text letter by letter: one long stream, or words with a symbol for each letter."""
