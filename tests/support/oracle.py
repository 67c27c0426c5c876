"""FastJet's Python package, as a black box."""

import awkward as ak
import numpy as np
import pytest

from .events import MOMENTUM, rows

fastjet = pytest.importorskip("fastjet")


def jet_definition(definition):
    name = {"durham": "ee_kt"}.get(definition.name, definition.name)
    numbers = [getattr(definition, field.name) for field in definition.parameters()]
    make = fastjet.JetDefinition if numbers else fastjet.JetDefinition0Param
    result = make(getattr(fastjet, f"{name}_algorithm"), *numbers)
    result.set_recombination_scheme(
        getattr(fastjet, f"{definition.recombination}_scheme")
    )
    return result


def sequences(particles, definition):
    """One of FastJet's per-event sequences for each event."""
    jet_def = jet_definition(definition)
    for event in particles:
        inputs = [fastjet.PseudoJet(*row) for row in rows(event).tolist()]
        for index, particle in enumerate(inputs):
            particle.set_user_index(index)
        yield fastjet.ClusterSequence(inputs, jet_def)


def as_records(pseudojets):
    """Jets by falling pt, as plain Python."""
    return [
        {
            **{name: getattr(jet, name)() for name in MOMENTUM},
            "constituent_index": sorted(c.user_index() for c in jet.constituents()),
        }
        for jet in fastjet.sorted_by_pt(pseudojets)
    ]


def inclusive_jets(particles, definition):
    """Through the array interface, which is quick enough for whole samples."""
    sequence = fastjet.ClusterSequence(
        ak.to_packed(particles), jet_definition(definition)
    )
    jets = ak.with_field(
        sequence.inclusive_jets(), sequence.constituent_index(), "constituent_index"
    )
    return jets[ak.argsort(np.hypot(jets["px"], jets["py"]), ascending=False)]
