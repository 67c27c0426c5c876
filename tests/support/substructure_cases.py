"""The substructure calls that are compared with FastJet's tools, and the jets for them."""

import functools

import awkward as ak
import uproot

import awkjet

from .events import MOMENTUM, PUBLIC, ROOT, sample
from .substructure_calls import CALLS, Call

STORED = ROOT / "tests" / "reference" / "substructure.parquet"
STORED_JETS = 16

_SEEDS = ("kt", "wta_kt", "ca", "wta_ca")
_CASES = [
    *CALLS.values(),
    Call("soft_drop", z_cut=0.2, tagging=True),
    Call("soft_drop", z_cut=0.1, beta=-1, tagging=True),
    Call("soft_drop", z_cut=0.05, beta=2.5),
    Call("soft_drop", symmetry="vector_z", follow="mt", mu_cut=0.5),
    Call("soft_drop", symmetry="y", follow="mass"),
    Call("soft_drop", symmetry="theta_E", follow="E", beta=1),
    Call("soft_drop", symmetry="cos_theta_E", follow="E", beta=1),
    Call("soft_drop", recombination="WTA_pt", beta=1),
    Call("mass_drop", mu_cut=0.4, y_cut=0.3),
    Call("trim"),
    Call("trim", R=0.05, pt_fraction=0.4, algorithm="antikt"),
    Call("filter_subjets", R=0.1, n_subjets=5, algorithm="kt"),
    Call("prune", z_cut=0.15, R_cut_factor=0.3, algorithm="kt"),
    Call("lund", algorithm="kt"),
    *(Call("recursive_soft_drop", n=n, beta=0, z_cut=0.05) for n in (0, 1, 3, 5)),
    Call("recursive_soft_drop", beta=2, dynamical_R0=True),
    Call("recursive_soft_drop", n=3, z_cut=0.2, dynamical_R0=True),
    Call("recursive_soft_drop", n=2, fixed_depth=True),
    Call("iterated_soft_drop", z_cut=0.05, beta=1, theta_cut=0.1, R0=1),
    *(Call("dynamical_grooming", a=a, R0=0.4) for a in (0.1, 2)),
    Call("ee_lund", max_depth=1),
    Call("nsubjettiness", N=3, axes="wta_durham", R0=1),
    Call("nsubjettiness", N=4, axes="durham", beta=2, R_cutoff=0.3, normalized=False),
    Call("exclusive_subjets", dcut=25.0, algorithm="durham"),
    Call("splitting_scale", n=3, algorithm="durham"),
    *(Call("nsubjettiness", N=3, axes=axes, beta=0.2) for axes in _SEEDS),
    *(Call("nsubjettiness", N=4, axes=f"one_pass_{axes}") for axes in _SEEDS),
    Call("nsubjettiness", N=1, beta=2, R0=1.0),
    Call("nsubjettiness", N=2, beta=1.5, R_cutoff=0.3),
    Call("nsubjettiness", N=2, beta=0.5, R_cutoff=0.3, normalized=False),
    Call("nsubjettiness", N=3, axes="kt", R_cutoff=0.3, normalized=False),
    Call("nsubjettiness", N=3, axes="antikt", axes_R=0.2, normalized=False),
    Call("nsubjettiness", N=2, axes="one_pass_antikt", axes_R=0.2),
    *(
        Call("njettiness", N=3, R=0.4, axes=axes)
        for axes in ("kt", "wta_kt", "one_pass_wta_ca")
    ),
    Call("njettiness", N=4, R=0.1, axes="one_pass_antikt", axes_R=0.4),
    *(Call("energy_correlator", name="ECF", N=N, beta=0.5) for N in (0, 1, 2)),
    *(Call("energy_correlator", name="ECFG", N=4, angles=v) for v in (3, 5, None)),
    *(
        Call("energy_correlator", name=name)
        for name in ("C1", "C3", "M1", "M3", "N1", "U2", "U3")
    ),
    Call("energy_correlator", name="D2", alpha=1, beta=2),
    Call("energy_correlator", name="D2", measure="E_theta", beta=0.7),
    Call("energy_correlator", name="N2", measure="E_inv", beta=2),
    Call("exclusive_subjets", dcut=25.0, R0=0.8),
    Call("exclusive_subjets", n_jets=2, algorithm="cambridge"),
    Call("splitting_scale", n=2, R0=0.8),
    Call("angularity", kappa=2, beta=0),
    Call("angularity", kappa=0.5, beta=1, R0=0.8, axis="jet"),
]
# These get only each jet's first particles, or FastJet would take hours.
_FIVE_POINT = [
    Call("energy_correlator", name="ECF", N=5),
    *(Call("energy_correlator", name="ECFG", N=5, angles=v) for v in (4, 9)),
    *(Call("energy_correlator", name=name) for name in ("C4", "N4", "M4", "U4")),
]
CASES = {call.label: call for call in (*_CASES, *_FIVE_POINT)}


def jets_for(call, jets):
    if call.is_for_ee:
        return awkjet.as_particles(sample("ee")[: len(jets)])
    return jets[:, :20] if call in _FIVE_POINT else jets


@functools.cache
def ttbar_jets():
    """The constituents of the anti-kt R = 0.8 jets above 150 GeV."""
    jets = awkjet.cluster(sample("ttbar"), R=0.8, min_pt=150, constituents=True)
    return ak.flatten(jets.constituents)


@functools.cache
def cms_jets():
    """The PUPPI-weighted candidates of R = 0.8 jets in two files from CMS."""
    lists = []
    for name in ("pfnano", "pfnano_skim"):
        with uproot.open(PUBLIC / f"{name}.root") as file:
            events = file["Events"].arrays(filter_name="PFCands_*")
        candidates = ak.zip(
            {f: events[f"PFCands_{f}"] for f in ("pt", "eta", "phi", "mass")}
        )
        weighted = awkjet.weighted(candidates, events.PFCands_puppiWeight)
        jets = awkjet.cluster(weighted, R=0.8, min_pt=30, constituents=True)
        lists.append(ak.flatten(jets.constituents))
    return ak.concatenate(lists)


def cartesian(jets):
    """As FastJet needs them."""
    wide = ak.values_astype(jets, "float64")
    return ak.zip({name: getattr(wide, name) for name in MOMENTUM})
