"""The settings in which SISCone is compared with FastJet's plugins."""

from typing import Any

import awkjet

RADII = (0.4, 0.7, 1.0)
OVERLAPS = (0.5, 0.75)
MODES: dict[str, dict[str, Any]] = {
    "default": {},
    "one pass": {"max_passes": 1},
    "pt": {"scale": "pt"},
    "mt": {"scale": "mt"},
    "Et": {"scale": "Et"},
    "threshold": {"protojet_min_pt": 3.0},
    "stopping scale": {"stopping_scale": 4.0},
    "weighted": {"weighted_splitting": True},
    "progressive": {"progressive": True},
    "progressive, limited": {
        "progressive": True,
        "scale": "mt",
        "max_passes": 5,
        "protojet_min_pt": 3.0,
    },
}
SPHERICAL_MODES: dict[str, dict[str, Any]] = {
    "spherical": {},
    "spherical, E": {"scale": "E"},
    "spherical, threshold": {"protojet_min_E": 3.0, "max_passes": 2},
    "spherical, stopping scale": {"stopping_scale": 4.0},
    "spherical, weighted": {"weighted_splitting": True},
    "spherical, progressive": {"progressive": True},
}


def definition_of(mode: str, R: float, overlap: float) -> awkjet.Definition:
    algorithm = "siscone" if mode in MODES else "siscone_spherical"
    parameters = {**MODES, **SPHERICAL_MODES}[mode]
    return awkjet.definition(algorithm, R=R, overlap=overlap, **parameters)
