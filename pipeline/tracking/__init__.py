"""A track's life, ids, smoothing, and sharing out a frame's work."""
