"""Preparing particles: saying what their columns mean, selecting, weighting and grouping."""

from awkjet.inputs.columns import as_particles
from awkjet.inputs.grouping import group_candidates
from awkjet.inputs.indices import constituents_of
from awkjet.inputs.polar import as_polar
from awkjet.inputs.selection import final_state
from awkjet.inputs.weights import weighted

__all__ = [
    "as_particles",
    "as_polar",
    "constituents_of",
    "final_state",
    "group_candidates",
    "weighted",
]
