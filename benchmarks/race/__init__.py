"""The parts of `epochs.py`: what is trained, who trains it, and the check that they agree."""
