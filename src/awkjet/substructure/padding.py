"""Training sets: padded, pt-ordered arrays of each list's particles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import awkward as ak
import numpy as np
import numpy.typing as npt
from awkward.contents import NumpyArray

from awkjet._arrays.inward.live import LiveColumns
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.residents import HOME, resident, takes_residents
from awkjet._checks import check_choice, check_count
from awkjet._engine.driver import Batch, Driver
from awkjet._kernels.compiler import Ints, placed
from awkjet._kernels.compiler.placement import filling
from awkjet._kernels.kinematics import Momentum, Particles
from awkjet._kernels.substructure.features import FEATURES, RowPlan, write_rows

USUAL = FEATURES[:7]


class Padded(NamedTuple):
    """What `padded` gives."""

    values: npt.NDArray[np.floating]  #: of shape (lists, particles, names)
    mask: npt.NDArray[np.bool_]  #: of shape (lists, particles); false for padding
    names: tuple[str, ...]


@takes_residents
def padded(
    particles: Any,
    n_particles: int,
    *,
    features: Sequence[str] = USUAL,
    fields: Sequence[str] = (),
    dtype: npt.DTypeLike = np.float32,
    threads: int | None = None,
    device: str | None = None,
) -> Padded:
    """Arrays of the hardest particles of each list, by falling pt and padded with zeros.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    n_particles
        How many to keep of each list.
    features
        Relative to the sum of the whole list: ``delta_eta``, ``delta_phi``, ``delta_R`` of those
        two, ``delta_rapidity``, ``pt_rel``, ``E_rel``, ``log_pt_rel`` and ``log_E_rel``. Also
        ``log_pt`` and ``log_E``.
    fields
        Further columns, as in `per_list`: coordinates, or any numerical fields of the particles.
    dtype
        float32 or float64.
    threads, device
        As in `cluster`.

    Returns
    -------
    ``values`` and ``mask``, which are NumPy's, or CuPy's for input on a GPU, and ``names``.
    The rows are the lists in order, and so line up with the
    flattened `observables`: a missing list has a row of padding.

    Examples
    --------
    >>> jets = ak.zip({"pt": [[1, 3]], "eta": 0, "phi": 0, "mass": 0, "charge": [[1, -1]]})
    >>> values, mask, names = padded(jets, 3, features=["pt_rel"], fields=["charge"])
    >>> values.tolist(), mask.tolist()
    ([[[0.75, -1.0], [0.25, 1.0], [0.0, 0.0]]], [[True, True, False]])
    """
    length = check_count("n_particles", n_particles, least=1)
    features = [check_choice("feature", x, FEATURES) for x in _several(features)]
    fields = _several(fields)
    if np.dtype(dtype) not in (np.float32, np.float64):
        msg = f"dtype must be float32 or float64, not {np.dtype(dtype)}"
        raise ValueError(msg)
    if hasattr(particles, "npartitions"):
        msg = "padded gives NumPy arrays: compute() the particles, or one partition at a time"
        raise TypeError(msg)
    live = LiveColumns(particles, [*Momentum._fields, *fields])
    codes = [*map(FEATURES.index, features), *(len(FEATURES) + np.arange(len(fields)))]
    rows, n_rows = _rows_of(live.lists)
    home = HOME.get()
    values = home.zeros((n_rows, length, len(codes)), dtype)

    def work(batch: Batch) -> Column:
        offsets, (px, py, pz, energy, *given) = live.read(
            batch.own.start, batch.own.stop
        )
        first, last = (
            rows[[batch.own.start, batch.own.stop - 1]].tolist()
            if len(batch)
            else (0, 0)
        )
        plan = RowPlan(
            length=length,
            codes=placed(codes, np.int64),
            given=placed(np.concatenate(given) if given else [], np.float64),
            rows=placed(rows[batch.own] - first),
        )
        momenta = Particles(px=px, py=py, pz=pz, E=energy)
        with filling(values[first : last + 1]) as own:
            batch.run(write_rows, offsets, momenta, plan, own.ravel())
        return np.diff(offsets)

    driver = Driver(
        live.lists,
        threads,
        cost=live.lists.counts + 1 + length * len(codes) // 64,
        device=device,
    )
    counts = home.zeros(n_rows, np.int64)
    counts[home.asarray(rows)] = home.asarray(resident(driver.run_flat(work).data))
    return Padded(values, home.arange(length) < counts[:, None], (*features, *fields))


def _several(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _rows_of(lists: ParticleLists) -> tuple[Ints, int]:
    """The row of each list that exists, and the number of rows."""
    exists = ak.Array(
        lists.structure.wrap(NumpyArray(np.ones(len(lists.counts), np.bool_)))
    )
    while exists.ndim > 1:
        exists = ak.flatten(exists, axis=1)
    return np.flatnonzero(~ak.to_numpy(ak.is_none(exists))), len(exists)
