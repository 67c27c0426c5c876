"""Binned correlators and event shapes, in plain NumPy and in Awkward."""

import awkward as ak
import numpy as np
import vector

from . import reference


def eec(p, bins, n_points=2, measure="pt_R", power=1.0, charges=None):
    """Of one list's rows, over all ordered pairs or triples."""
    if measure == "pt_R":
        weights, angles = reference.pt(p), reference.delta_r(p)
    else:
        a, b = p[:, None, :3], p[None, :, :3]
        weights = p[:, 3]
        angles = np.arctan2(np.linalg.norm(np.cross(a, b), axis=2), (a * b).sum(axis=2))
    w = (weights / weights.sum()) ** power * (1 if charges is None else charges != 0)
    products = np.outer(w, w)
    if n_points == 3:
        products = products[..., None] * w
        angles = np.maximum(np.maximum(angles[:, :, None], angles[:, None]), angles)
    slots = np.searchsorted(bins, angles.ravel(), "right") - (
        angles.ravel() == bins[-1]
    )
    return np.bincount(slots, products.ravel(), len(bins) + 1)[1:-1]


def eec_by_awkward(jets, bins, n_points=2):
    """As a user would spell it, with the subsets of different particles alone."""
    jets = vector.Array(jets)
    slim = ak.zip(
        {"w": jets.pt / ak.sum(jets.pt, axis=1), "y": jets.rapidity, "phi": jets.phi}
    )
    members = ak.unzip(ak.combinations(slim, n_points))
    widest, weight = 0, 2 if n_points == 2 else 6
    for k, a in enumerate(members):
        weight = weight * a.w
        for b in members[:k]:
            dphi = (a.phi - b.phi + np.pi) % (2 * np.pi) - np.pi
            widest = np.maximum(widest, (a.y - b.y) ** 2 + dphi**2)
    slots = np.searchsorted(bins**2, ak.to_numpy(ak.flatten(widest)), "right")
    slots += np.repeat(np.arange(len(jets)) * (len(bins) + 1), ak.num(widest))
    sums = np.bincount(
        slots, ak.to_numpy(ak.flatten(weight)), len(jets) * (len(bins) + 1)
    )
    return sums.reshape(len(jets), -1)[:, 1:-1]


def eigenvalues(momenta, r):
    """Falling, of the tensor of any number of dimensions."""
    size = np.linalg.norm(momenta, axis=1)
    tensor = (momenta.T * size ** (r - 2.0)) @ momenta / (size**r).sum()
    return np.linalg.svd(tensor, compute_uv=False)


def hemispheres(p, axis):
    sides = [p[p[:, :3] @ axis > 0], p[p[:, :3] @ axis <= 0]]
    sums = [side.sum(axis=0) for side in sides]
    masses = [max(x[3] ** 2 - x[:3] @ x[:3], 0) ** 0.5 for x in sums]
    across = [
        np.linalg.norm(np.cross(side[:, :3], axis), axis=1).sum() for side in sides
    ]
    widths = np.array(across) / (2 * np.linalg.norm(p[:, :3], axis=1).sum())
    return max(masses), min(masses), widths.sum(), widths.max()
