"""The head in 3D: its mean shape and its pose."""
