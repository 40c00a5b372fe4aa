"""The default strategy: the three stages on whole faces, with fitted parameters."""
