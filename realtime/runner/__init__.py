"""Capture, analysis and output on their own threads."""
