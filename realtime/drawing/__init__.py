"""The overlay, the attention view and plots."""
