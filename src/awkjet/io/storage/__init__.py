"""Where files are, and getting their bytes in and out. All of it goes through fsspec."""
