"""Estimating the background from pile-up, and removing it from jets or from particles."""

from awkjet.pileup.density import grid_median, jet_median
from awkjet.pileup.jets import subtract_area
from awkjet.pileup.particles import soft_killer, subtract_constituents

__all__ = [
    "grid_median",
    "jet_median",
    "soft_killer",
    "subtract_area",
    "subtract_constituents",
]
