"""Clustering particles into jets."""

from awkjet.clustering.one_call import cluster

__all__ = ["cluster"]
