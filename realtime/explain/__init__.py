"""`foveate explain`: a picture's events, in words and on a sheet."""
