"""What both strategies share of structural analysis: shapes and the basic filter operations."""
