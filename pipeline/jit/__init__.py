"""Compiling, the cache and short vectors: all that leans on Numba's internals."""
