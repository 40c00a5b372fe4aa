"""Gaze, blinks and expression, and the `Face` that carries them."""
