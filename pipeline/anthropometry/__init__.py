"""Millimetres from a still face."""
