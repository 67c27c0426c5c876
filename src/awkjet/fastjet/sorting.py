"""The ``sorted_by_*`` functions. On arrays the package's all rise, unlike FastJet's in C++."""

from __future__ import annotations

import awkward as ak
import vector.backends.awkward

from awkjet._arrays.lazy import lazy
from awkjet.fastjet.unsupported import NO_LOOPS


def sorted_by_pt(data: ak.Array) -> ak.Array:
    """Each list by **rising** pt.

    >>> sorted_by_pt(ak.zip({"px": [[3, 1, 2]], "py": 0, "pz": 0, "E": 5})).px.tolist()
    [[1, 2, 3]]
    """
    return _sorted_by("pt2", data)


def sorted_by_E(data: ak.Array) -> ak.Array:
    """Each list by **rising** energy.

    >>> sorted_by_E(ak.zip({"px": 1, "py": 0, "pz": 0, "E": [[3, 1, 2]]})).E.tolist()
    [[1, 2, 3]]
    """
    return _sorted_by("E", data)


def sorted_by_pz(data: ak.Array) -> ak.Array:
    """Each list by rising pz.

    >>> sorted_by_pz(ak.zip({"px": 1, "py": 0, "pz": [[3, 1, 2]], "E": 5})).pz.tolist()
    [[1, 2, 3]]
    """
    return _sorted_by("pz", data)


def sorted_by_rapidity(data: ak.Array) -> ak.Array:
    """Each list by rising rapidity.

    >>> sorted_by_rapidity(ak.zip({"px": 1, "py": 0, "pz": [[3, 1, 2]], "E": 5})).pz.tolist()
    [[1, 2, 3]]
    """
    return _sorted_by("rapidity", data)


@lazy
def _sorted_by(quantity: str, data: ak.Array) -> ak.Array:
    if isinstance(data, list | tuple):
        raise NotImplementedError(NO_LOOPS)
    momenta = ak.with_name(
        data, "Momentum4D", behavior=vector.backends.awkward.behavior
    )
    return data[ak.argsort(getattr(momenta, quantity), axis=-1)]
