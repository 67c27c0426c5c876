"""What columns mean: the one set of decisions behind arrays, coffea and files.

Input is read one way only if no other is plausible. These modules see names and flat NumPy
arrays; their callers add the remedy that their own interface offers.
"""
