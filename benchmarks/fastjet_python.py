"""The ``fastjet`` Python package, through its Awkward interface."""

from __future__ import annotations

from collections.abc import Mapping

import awkward as ak


def inclusive_jets(
    particles: ak.Array, definition: Mapping[str, object], *, min_pt: float
) -> ak.Array:
    """Return anti-kt, kt or Cambridge/Aachen jets, unsorted as the package gives them."""
    # Imported late, so that benchmarks without FastJet run where it is missing.
    import fastjet  # noqa: PLC0415

    jet_definition = fastjet.JetDefinition(
        getattr(fastjet, f"{definition['algorithm']}_algorithm"),
        definition["R"],
        getattr(fastjet, f"{definition['recombination']}_scheme"),
    )
    return fastjet.ClusterSequence(particles, jet_definition).inclusive_jets(min_pt)
