"""The algorithms' definitions in plain NumPy, sharing nothing with the kernels."""

import awkward as ak
import numpy as np

import awkjet

from .events import rows

# How far two correct evaluations may differ: in an angle, and relatively.
ANGLE_ROUNDING = 1e-13
ROUNDING = 1e-11


def pt(p):
    return np.hypot(p[..., 0], p[..., 1])


def azimuth(p):
    return np.where(pt(p) == 0, 0.0, np.arctan2(p[..., 1], p[..., 0]))


def rapidity(p):
    px, py, pz, energy = np.moveaxis(p, -1, 0)
    pt2 = px * px + py * py
    transverse = pt2 + np.maximum(0, (energy + pz) * (energy - pz) - pt2)
    with np.errstate(all="ignore"):
        y = np.where(pz > 0, 0.5, -0.5) * np.log((energy + abs(pz)) ** 2 / transverse)
    beam = 1e5 + abs(pz)
    y = np.where(np.isinf(y), np.sign(y) * beam, y)
    return np.where(transverse == 0, np.where(pz >= 0, beam, -beam), y)


def delta_r(p):
    """Between all pairs of rows."""
    y, phi = rapidity(p), azimuth(p)
    dphi = abs(phi[:, None] - phi)
    return np.hypot(y[:, None] - y, np.minimum(dphi, 2 * np.pi - dphi))


def distances(definition, p, slack=0.0):
    """All d_ij, with the d_iB on the diagonal. ``slack`` is added to the angles."""
    d = definition
    if isinstance(d, awkjet.Centauro):
        with np.errstate(all="ignore"):
            place = 2 * (p[:, 0] + 1j * p[:, 1]) / (p[:, 3] - p[:, 2])
        apart = abs(place[:, None] - place) + slack * (abs(place[:, None]) + abs(place))
        pairs, beam = (np.maximum(apart, 0) / d.R) ** 2, 1.0
    elif isinstance(d, awkjet.Durham | awkjet.EEGenKt | awkjet.Jade | awkjet.Valencia):
        pairs, beam = _on_sphere(d, p, slack)
    else:
        f = _power(pt(p), 2 * d.p)
        pairs = np.minimum.outer(f, f) * np.maximum(delta_r(p) + slack, 0) ** 2
        if isinstance(d, awkjet.VariableR):
            beam = f * np.clip(d.rho / np.maximum(pt(p), 1e-140), d.R_min, d.R_max) ** 2
        else:
            pairs, beam = pairs / d.R**2, f
    np.fill_diagonal(pairs, beam)
    return pairs


def _power(base, exponent):
    return np.clip(np.maximum(base, 1e-150) ** exponent, 1e-280, 1e300)


def _on_sphere(d, p, slack):
    size = np.linalg.norm(p[:, :3], axis=1, keepdims=True)
    unit = np.where(size > 0, p[:, :3] / np.maximum(size, 1e-300), [0, 0, 1])
    chord, energy = np.linalg.norm(unit[:, None] - unit, axis=2), p[:, 3]
    apart = np.maximum(chord + slack, 0) ** 2 / 2  # 1 - cos θ
    if isinstance(d, awkjet.Jade):
        product = np.outer(energy, energy)
        signed = np.maximum(chord + slack * np.sign(product), 0) ** 2 / 2
        return 2 * product * signed, np.inf if len(p) > 1 else energy**2
    power = 1 if isinstance(d, awkjet.Durham) else getattr(d, "p", None)
    f = _power(abs(energy), 2 * (d.beta if power is None else power))
    pairs = np.minimum.outer(f, f) * apart
    if isinstance(d, awkjet.Durham):
        return 2 * pairs, 16 * f
    if isinstance(d, awkjet.Valencia):
        return 2 * pairs / d.R**2, f * _power(pt(unit), 2 * d.gamma)
    return pairs / (2 * np.sin(d.R / 2) ** 2 if np.pi >= d.R else 3 + np.cos(d.R)), f


def inclusive_jets(definition, event):
    """E-scheme jets by falling pt, each as the sorted list of its inputs."""
    live = [[index] for index in np.flatnonzero(event.any(axis=1)).tolist()]
    p, jets = event[event.any(axis=1)], []
    while live:
        d = distances(definition, p)
        i = j = int(np.argmin(np.diag(d)))
        if d.min() < d[i, i]:
            i, j = np.unravel_index(np.argmin(d), d.shape)
            p[i] += p[j]
            live[i] += live[j]
        else:
            jets.append((-pt(p[i]), sorted(live[i])))
        p = np.delete(p, j, axis=0)
        del live[j]
    return [members for _, members in sorted(jets)]


def assert_valid_history(definition, event, history):
    """Replay one event's E-scheme history: each step must take a smallest distance."""
    p, nodes = rows(history), history[["parent1", "parent2", "distance"]].tolist()
    live = np.flatnonzero(event.any(axis=1)).tolist()
    assert len(nodes) == len(event) + len(live)
    assert np.array_equal(p[: len(event)], event)
    for made, step in enumerate(nodes[len(event) :], len(event)):
        first, second = step["parent1"], step["parent2"]
        taken = live.index(first), live.index(first if second is None else second)
        with np.errstate(over="ignore"):
            low, high = (
                distances(definition, p[live], s * ANGLE_ROUNDING) for s in (-1, 1)
            )
        margin = ROUNDING * abs(high[taken]) + 1e-250
        assert low[taken] <= high.min() + margin
        assert low[taken] - margin <= step["distance"] <= high[taken] + margin
        live.remove(first)
        if second is not None:
            assert np.array_equal(p[made], p[first] + p[second])
            live.remove(second)
            live.append(made)
    assert not live


def assert_same_jets(ours, theirs):
    """The same constituents in the same order, and momenta within 1e-9 of the energy."""
    assert ak.is_valid(ours)
    assert ak.array_equal(
        ours.constituent_index,
        theirs.constituent_index,
        dtype_exact=False,
        same_content_types=False,
    )
    expected = rows(theirs)
    assert np.all(abs(rows(ours) - expected) <= 1e-9 * abs(expected[:, 3:]))
