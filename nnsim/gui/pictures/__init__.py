"""Pictures in the window: showing them, drawing them, and frames from a camera or a video."""
