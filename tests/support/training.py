"""A training set as one would spell it with Awkward and vector."""

import awkward as ak
import numpy as np

_FEATURES = {
    "delta_eta": lambda p, jet: p.eta - jet.eta,
    "delta_phi": lambda p, jet: p.deltaphi(jet),
    "delta_R": lambda p, jet: p.deltaR(jet),
    "delta_rapidity": lambda p, jet: p.rapidity - jet.rapidity,
    "log_pt": lambda p, _: np.log(p.pt),
    "log_E": lambda p, _: np.log(p.E),
    "log_pt_rel": lambda p, jet: np.log(p.pt / jet.pt),
    "log_E_rel": lambda p, jet: np.log(p.E / jet.E),
    "pt_rel": lambda p, jet: p.pt / jet.pt,
    "E_rel": lambda p, jet: p.E / jet.E,
}


def padded_by_awkward(lists, length, features, fields):
    lists = ak.flatten(lists) if lists.ndim > 2 else lists
    jet = ak.sum(lists, axis=1)
    hardest = lists[ak.argsort(lists.pt, ascending=False)][:, :length]
    columns = [_FEATURES[name](hardest, jet) for name in features]
    columns += [getattr(hardest, name) for name in fields]
    blocks = [ak.fill_none(ak.pad_none(x, length, clip=True), 0) for x in columns]
    mask = np.arange(length) < ak.to_numpy(ak.num(hardest))[:, None]
    return np.stack([ak.to_numpy(block) for block in blocks], axis=-1), mask
