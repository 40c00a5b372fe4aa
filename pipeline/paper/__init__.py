"""The strategy as published, for upright portraits."""
