"""What both strategies share of verification: labelled graphs and their matching."""
