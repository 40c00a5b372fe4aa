"""Cameras, streams, videos and pictures, behind one interface."""
