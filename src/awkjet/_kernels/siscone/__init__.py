"""SISCone (arXiv:0704.0292). `events` holds the kernels, and imports go down from there:
`split_merge`, `ranking`, `search`, `stability`, `protojets`, `inputs`, `geometry`.
"""
