"""Clustering short lists eight at a time, one in each SIMD lane.

One short list is a chain of dependent steps with branches that cannot be predicted. Eight
abreast take their steps together and without branches. No lane's result depends on another's.
"""
