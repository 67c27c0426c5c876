"""Clustering particles into jets."""

from awkjet.clustering.cones import stable_cones
from awkjet.clustering.membership import jet_index
from awkjet.clustering.one_call import cluster
from awkjet.clustering.sequence import ClusterSequence

__all__ = ["ClusterSequence", "cluster", "jet_index", "stable_cones"]
