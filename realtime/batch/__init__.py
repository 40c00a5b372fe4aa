"""`foveate process`: planning, resuming and running many files."""
