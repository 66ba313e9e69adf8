"""The network editor: palette, canvas and inspector."""
