"""Calls that run on both the ``fastjet`` package and the drop-in, and their comparison."""

import inspect

import awkward as ak
import numpy as np

# Every array method, with its arguments. Those that take jets are given them first.
EVENT_CALLS = [
    ("inclusive_jets", {}),
    ("inclusive_jets", {"min_pt": 5}),
    ("constituents", {"min_pt": 2}),
    ("constituent_index", {}),
    ("constituent_index", {"min_pt": 5}),
    ("exclusive_jets", {"n_jets": 5}),
    ("exclusive_jets", {"dcut": 0.3}),
    ("exclusive_jets_up_to", {"n_jets": 1000}),
    ("exclusive_jets_ycut", {"ycut": 1e-7}),
    ("exclusive_jets_constituents", {}),
    ("exclusive_jets_constituent_index", {"njets": 3}),
    ("n_exclusive_jets", {"dcut": 0.3}),
    ("exclusive_dmerge", {}),
    ("exclusive_dmerge", {"njets": 1000}),
    ("exclusive_dmerge_max", {"njets": 3}),
    ("exclusive_ymerge", {"njets": 2}),
    ("exclusive_ymerge_max", {}),
    ("Q", {}),
    ("Q2", {}),
    ("n_particles", {}),
    ("jets", {}),
    ("unclustered_particles", {}),
    ("childless_pseudojets", {}),
    ("unique_history_order", {}),
]
SUBSTRUCTURE_CALLS = [
    ("exclusive_jets_softdrop_grooming", {}),
    ("exclusive_jets_energy_correlator", {"npoint": 2}),
    ("exclusive_jets_lund_declusterings", {"njets": 2}),
    ("njettiness", {}),
]
JET_CALLS = [
    ("exclusive_subjets", {"nsub": 2}),
    ("exclusive_subjets", {"dcut": 0.01}),
    ("exclusive_subjets_up_to", {"nsub": 6}),
    ("exclusive_subjets_up_to", {}),
    ("n_exclusive_subjets", {"dcut": 0.01}),
    ("exclusive_subdmerge", {}),
    ("exclusive_subdmerge", {"nsub": 2}),
    ("exclusive_subdmerge", {"nsub": 1000}),
    ("exclusive_subdmerge_max", {"nsub": 3}),
    ("has_parents", {}),
    ("get_parents", {}),
    ("has_child", {}),
    ("get_child", {}),
    ("jet_scale_for_algorithm", {}),
]
CALLS = EVENT_CALLS + SUBSTRUCTURE_CALLS + JET_CALLS


def hardest(sequence):
    """The hardest inclusive jet of each event. That of a single event is in a list of one."""
    jets = sequence.inclusive_jets()
    top = jets[ak.argmax(jets["px"] ** 2 + jets["py"] ** 2, axis=-1, keepdims=True)]
    return ak.firsts(top, axis=-1) if jets.ndim > 1 else top


def ask(sequence, name, arguments, jets=hardest):
    method = getattr(sequence, name)
    if "data" in inspect.signature(method).parameters:
        return method(jets(sequence), **arguments)
    return method(**arguments)


def assert_close(ours, theirs, label=""):
    """The same nesting, fields and order, and numbers that agree."""
    _compare(ak.to_list(ours), ak.to_list(theirs), label)


def _compare(ours, theirs, label):
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs), label
        for field in theirs:
            _compare(ours[field], theirs[field], f"{label}.{field}")
    elif isinstance(theirs, list):
        assert len(ours) == len(theirs), label
        for place, pair in enumerate(zip(ours, theirs, strict=True)):
            _compare(*pair, f"{label}[{place}]")
    elif isinstance(theirs, float | np.floating):
        # The mass of a massless particle is the root of a rounding error.
        floor = 1e-4 if label.endswith(".msoftdrop") else 1e-12
        assert abs(ours - theirs) <= 1e-7 * abs(theirs) + floor, label
    else:
        assert ours == theirs, label
