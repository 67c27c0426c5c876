"""The contribs' flavoured jets, for awkjet's definitions."""

from __future__ import annotations

import awkward as ak
import numpy as np

from ._binding import MOMENTUM, run


def _run(particles, definition, flavour, min_pt, columns):
    if flavour.counts:
        extra = np.zeros((ak.count(particles.E), 6))
        for letter, name in zip(flavour.species, flavour.counts, strict=True):
            extra[:, "duscbt".index(letter)] = ak.flatten(particles[name])
    else:
        extra = ak.to_numpy(ak.flatten(particles.pdgId))
    request = {
        "query": "flavour",
        "strategy": "Best",
        **definition.to_dict(),
        **flavour.to_dict(),
        "modulo_2": int(flavour.modulo_2),
        "counts": int(bool(flavour.counts)),
        "min_pt": min_pt,
        "record": int(columns != ["seconds"]),
    }
    return run(particles, request, columns, extra)


def seconds(particles, definition, flavour, min_pt):
    """The processor time of one pass over the events, attaching the flavours included."""
    return float(
        _run(particles, definition, flavour, min_pt, ["seconds"])["seconds"][0]
    )


def jets(particles, definition, flavour, min_pt):
    """By falling pt, with ``px, py, pz, E`` and a field such as ``net_b`` for each species."""
    answer = _run(particles, definition, flavour, min_pt, ["count", "net", *MOMENTUM])
    counts = answer.pop("count").astype(np.int64)
    net = answer.pop("net").astype(np.int32).reshape(-1, len(flavour.species))
    answer |= {f"net_{x}": net[:, k].copy() for k, x in enumerate(flavour.species)}
    return ak.unflatten(ak.zip(answer), counts)
