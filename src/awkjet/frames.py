"""The Breit frame of deep inelastic scattering."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.alignment import spread
from awkjet._arrays.inward.normalise import as_records
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.inward.singles import is_constant, single_momenta
from awkjet._arrays.layouts import positions
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.outward.moving import without_the_stale
from awkjet._arrays.outward.replacing import with_momenta
from awkjet._engine.driver import Batch, Driver
from awkjet._kernels.compiler import Floats
from awkjet._kernels.frames import transform
from awkjet._kernels.kinematics import Particles

_METRIC = np.array([-1.0, -1.0, -1.0, 1.0])  # for px, py, pz, E
_LEAST_ENERGY = 0.99  # of |p|: a nominal E may leave out the crossing angle
_COST = 0.1  # in particles clustered


@lazy
def breit_frame(scattered: Any, *, lepton_beam: Any, hadron_beam: Any) -> Any:
    """The Breit frame of each event, for `to_breit_frame` and `from_breit_frame`.

    In it the photon q has (px, py, pz, E) = (0, 0, −Q, 0), the hadron goes along +z, and the
    lepton beam has py = 0 and px > 0.

    Parameters
    ----------
    scattered
        The scattered lepton of each event.
    lepton_beam, hadron_beam
        One momentum for each event, or one for all, such as ``(0, 0, 275, 275.0016)``. That of a
        nucleus is per nucleon. The beams may cross at an angle.

    Returns
    -------
    A record for each event, with ``Q2``, Bjorken's ``x``, ``y``, and the 4 × 4 ``matrix`` that
    takes (px, py, pz, E) into the frame. All are NaN unless the lepton exists, Q² > 0 and P·q > 0.

    Examples
    --------
    >>> lepton = ak.Array([{"px": 6, "py": 0, "pz": -8, "E": 10}])
    >>> frame = breit_frame(lepton, lepton_beam=(0, 0, -18, 18), hadron_beam=(0, 0, 100, 100))
    >>> [round(float(frame[name][0]), 6) for name in ("Q2", "x", "y")]
    [72.0, 0.02, 0.5]
    """
    if is_constant(scattered):
        raise TypeError("scattered must be an array, with one lepton for each event")
    after = single_momenta("scattered", scattered, is_particle=True)
    beams = []
    for name, given in {"lepton_beam": lepton_beam, "hadron_beam": hadron_beam}.items():
        rows = single_momenta(name, given)
        if not is_constant(given) and len(rows) != len(after):
            raise ValueError(
                f"{name} has {len(rows):,} events, but scattered has {len(after):,}"
            )
        _check_beam(name, rows)
        beams.append(np.broadcast_to(rows, after.shape))
    lepton, hadron = beams
    with np.errstate(all="ignore"):
        photon = lepton - after
        Q2, energy = -_dot(photon, photon), _dot(hadron, photon)
        x, y = Q2 / (2 * energy), energy / _dot(hadron, lepton)
        matrix = (
            _axes(2 * x * hadron + photon, -photon, lepton) * _METRIC * _METRIC[:, None]
        )
    # Rounding leaves a missing lepton, which counts as zero, a Q² of either sign.
    exists = (Q2 > 0) & (energy > 0) & after.any(axis=1, keepdims=True)
    numbers = {
        k: np.where(exists, v, np.nan)[:, 0]
        for k, v in {"Q2": Q2, "x": x, "y": y}.items()
    }
    matrices = ak.from_numpy(
        np.where(exists[..., None], matrix, np.nan), regulararray=True
    )
    return ak.zip({**numbers, "matrix": matrices}, depth_limit=1)


def _check_beam(name: str, rows: Floats) -> None:
    """A mass in place of E, or E in first place, would give a frame that looks sound."""
    is_bad = rows[:, 3] < _LEAST_ENERGY * np.linalg.norm(rows[:, :3], axis=1)
    if is_bad.any():
        row = tuple(rows[is_bad.argmax()].tolist())
        raise ValueError(f"{name} must be (px, py, pz, E), but {row} has E < |p|")


def _dot(a: Floats, b: Floats) -> Floats:
    products: Floats = (a * b * _METRIC).sum(axis=-1, keepdims=True)
    return products


def _axes(time: Floats, z: Floats, in_plane: Floats) -> Floats:
    """The frame's unit vectors x, y, z and t, given t, z, and a vector in the plane y = 0."""

    def unit(v: Floats) -> Floats:
        scaled: Floats = v / np.sqrt(np.abs(_dot(v, v)))
        return scaled

    def across(v: Floats) -> Floats:
        for _ in range(2):  # the second time removes what cancellation left
            v = v - _dot(v, time) * time + _dot(v, z) * z
        return v

    time, z = unit(time), unit(z)
    x = across(in_plane)
    # If that vector has no pt, any direction will do, and one of the laboratory's has some.
    is_lost = ~(-_dot(x, x) > 1e-24 * in_plane[:, 3:] ** 2)
    spare = [across(np.broadcast_to(axis, x.shape)) for axis in np.eye(4)[:2]]
    longer = np.where(_dot(spare[0], spare[0]) < _dot(spare[1], spare[1]), *spare)
    x = unit(np.where(is_lost, longer, x))
    # What is perpendicular to three vectors has their cofactors as its components.
    rest = np.stack([x, z, time], axis=1)
    minors = [np.delete(rest, k, axis=2) for k in range(4)]
    cofactors = np.column_stack(
        [(m[:, 0] * np.cross(m[:, 1], m[:, 2])).sum(axis=1) for m in minors]
    )
    return np.stack([x, cofactors * [1, -1, 1, -1] * _METRIC, z, time], axis=1)


@lazy
def to_breit_frame(particles: Any, frame: Any, *, threads: int | None = None) -> Any:
    """Particles in the frame from `breit_frame`. Leave out the scattered lepton to cluster them.

    Parameters
    ----------
    particles
        Lists of momenta for each event, or one momentum for each.
    frame
        What `breit_frame` gave for those events.
    threads
        As in `cluster`.

    Returns
    -------
    The same records, in their own coordinates, or ``None`` for an event that has no frame. Jets
    lose their ``constituents``, as they do in any boost.

    Examples
    --------
    >>> lepton = ak.Array([{"px": 6, "py": 0, "pz": -8, "E": 10}])
    >>> frame = breit_frame(lepton, lepton_beam=(0, 0, -18, 18), hadron_beam=(0, 0, 100, 100))
    >>> quark = to_breit_frame(ak.Array([[{"px": -6, "py": 0, "pz": -8, "E": 10}]]), frame)
    >>> round(float(quark.pz[0, 0]), 4), round(float(quark.pt[0, 0]), 4)
    (-4.2426, 0.0)
    """
    return _moved(particles, _matrices(frame), threads)


@lazy
def from_breit_frame(particles: Any, frame: Any, *, threads: int | None = None) -> Any:
    """The inverse of `to_breit_frame`, as for jets that were clustered there.

    Examples
    --------
    >>> lepton = ak.Array([{"px": 6, "py": 0, "pz": -8, "E": 10}])
    >>> frame = breit_frame(lepton, lepton_beam=(0, 0, -18, 18), hadron_beam=(0, 0, 100, 100))
    >>> round(float(from_breit_frame(to_breit_frame(lepton, frame), frame).px[0]), 6)
    6.0
    """
    inverse = _matrices(frame).transpose(0, 2, 1) * _METRIC * _METRIC[:, None]
    return _moved(particles, inverse, threads)


def _matrices(frame: Any) -> Floats:
    if not (
        isinstance(frame, ak.Array) and "matrix" in frame.fields and frame.ndim == 1
    ):
        raise TypeError(
            "frame must be what breit_frame gives, with one record for each event"
        )
    return np.asarray(np.ma.filled(ak.to_numpy(frame["matrix"]), np.nan)).reshape(
        -1, 4, 4
    )


def _moved(particles: Any, matrices: Floats, threads: int | None) -> Any:
    array = as_records(particles)
    if array.ndim == 1:
        return _moved(array[:, np.newaxis], matrices, threads)[:, 0]
    lists = ParticleLists(without_the_stale(array), summed=False)
    if len(array) != len(matrices):
        raise ValueError(
            f"frame has {len(matrices):,} events, but the particles have {len(array):,}"
        )
    event = spread(lists, np.arange(len(matrices)), "frame").astype(np.int64)

    def work(batch: Batch) -> Column:
        moved = Particles.allocate(int(batch.offsets[-1]))
        own = matrices[event[batch.own]]
        transform(batch.offsets, np.nan_to_num(own).ravel(), batch.particles, moved)
        every = positions(batch.starts, batch.offsets)
        changed = with_momenta(lists.content, every, moved.columns(), drop_option=False)
        return columns.lists(batch.offsets, changed)

    found = Driver(lists, threads, cost=_COST * (lists.counts + 10)).run(work)
    return ak.mask(found, ~np.isnan(matrices[:, 0, 0]))
