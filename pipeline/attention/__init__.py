"""What both strategies share of attention: the control map, ellipses and the search area."""
