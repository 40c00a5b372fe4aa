"""The unattended exhibit: its rules about visitors, its scenes, and its signs of life."""
