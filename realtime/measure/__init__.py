"""`foveate measure`: a file's measurements, as a table, JSON and a sheet."""
