"""Numba kernels on flat arrays and offsets. Nothing here knows about Awkward."""
