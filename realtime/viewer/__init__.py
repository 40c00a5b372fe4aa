"""The window of `foveate live`."""
