"""A call of each public array function, for the tests of laziness.

Each takes lists of particles with pt, eta, phi, mass and puppiWeight, and gives an array.
A key is the function's name, then any words that tell its calls apart.
"""

import awkward as ak

import awkjet

NOT_FOR_ARRAYS = {"definition", "iterate", "read", "write", "padded", "Padded"}


def _jets(particles):
    return awkjet.cluster(particles, R=0.8, min_pt=50, constituents=True)


def _sequence(particles):
    return awkjet.ClusterSequence(particles, "kt", R=0.8)


def _subjets(particles):
    sequence = _sequence(particles)
    jets = ak.firsts(sequence.inclusive_jets())
    return sequence.exclusive_subjets(jets, 2, constituents=True)


def _grouped(particles):
    index = ak.local_index(particles, axis=1)[:, :5]
    table = ak.zip({"jetIdx": index % 2, "candIdx": index})
    return awkjet.group_candidates(awkjet.cluster(particles), particles, table)


def _subtracted(particles):
    jets = awkjet.cluster(particles, min_pt=20, area="active")
    return awkjet.subtract_area(
        jets, awkjet.grid_median(particles, max_rapidity=2.5).rho
    )


def _frame(particles):
    beams = {"lepton_beam": (0, 0, -900, 900), "hadron_beam": (0, 0, 900, 900)}
    return awkjet.breit_frame(ak.firsts(particles), **beams)


def _photons(n):
    return ak.zip({"px": 0 * n, "py": 0 * n, "pz": -2 - n, "E": 0 * n + 1})


def _of_constituents(function, *arguments):
    return lambda particles: function(_jets(particles).constituents, *arguments)


@awkjet.per_list(fields=("pt", "rapidity", "puppiWeight"))
def _own(pt, rapidity, weight, power=1.0):
    return len(pt), (weight * pt**power * rapidity).sum()


# Every substructure function is called on constituents, with these if it needs arguments.
_ARGUMENTS = {
    "energy_correlator": ("D2",),
    "exclusive_subjets": (2,),
    "observables": (["soft_drop_mass", "tau21", "trim_N2", ("prune", _own)],),
    "njettiness": (2,),
    "eec": ([0, 0.1, 1],),
    "nsubjettiness": ([1, 2],),
}

CALLS = {
    **{
        name: _of_constituents(getattr(awkjet, name), *_ARGUMENTS.get(name, ()))
        for name in awkjet.substructure.__all__
        if name not in NOT_FOR_ARRAYS
    },
    "jet_charge": lambda p: awkjet.jet_charge(
        _jets(p).constituents, charge="puppiWeight"
    ),
    "per_list": _of_constituents(_own, 0.5),
    "thrust": awkjet.thrust,
    "transverse_thrust": awkjet.transverse_thrust,
    "hemispheres": awkjet.hemispheres,
    "sphericity": awkjet.sphericity,
    "transverse_sphericity": awkjet.transverse_sphericity,
    "breit_frame": _frame,
    "to_breit_frame": lambda p: awkjet.to_breit_frame(p, _frame(p)),
    "from_breit_frame": lambda p: awkjet.from_breit_frame(_jets(p), _frame(p)),
    "cluster with photons": lambda p: awkjet.cluster(
        p,
        awkjet.Centauro(1),
        photon=_photons(ak.num(p)),
    ),
    "stable_cones": awkjet.stable_cones,
    "cluster with ghosts": lambda p: (
        awkjet.cluster(p, ghosts={"hard": p[p.pt > 5]}).hard_index
    ),
    "grid_median": lambda p: awkjet.grid_median(p, max_rapidity=2.5),
    "jet_median": lambda p: awkjet.jet_median(p, max_rapidity=2.5),
    "soft_killer": lambda p: awkjet.soft_killer(p, max_rapidity=2.5),
    "subtract_area": _subtracted,
    "subtract_jet_constituents": lambda p: awkjet.subtract_jet_constituents(
        p, 1.0, min_pt=20
    ),
    "subtract_constituents in rounds": lambda p: awkjet.subtract_constituents(
        p, 1.0, min_eta=-1, max_eta=2.5, max_distance=(0.2, 0.1)
    ),
    "subtract_constituents": lambda p: awkjet.subtract_constituents(
        p, 1.0, max_eta=2.5
    ),
    "cluster": awkjet.cluster,
    "cluster with constituents": _jets,
    "cluster of constituents": lambda p: awkjet.cluster(_jets(p).constituents, R=0.2),
    "cluster of a dict": lambda p: awkjet.cluster(
        {"pt": p.pt, "eta": p.eta, "phi": p.phi, "mass": p.mass}, constituents=True
    ),
    "jet_index": lambda p: awkjet.jet_index(_jets(p), particles=p),
    "group_candidates": _grouped,
    "constituents_of": lambda p: awkjet.constituents_of(_jets(p), p),
    "as_polar": lambda p: awkjet.as_polar(_jets(p)),
    "as_particles": lambda p: awkjet.as_particles(p, {"rapidity": "eta"}, mass=0.1),
    "final_state": lambda p: awkjet.final_state(
        ak.with_field(p[["pt", "eta", "phi", "mass"]], 22, "pdgId")
    ),
    "weighted": lambda p: awkjet.weighted(p, p.puppiWeight),
    "ClusterSequence.inclusive_jets": lambda p: _sequence(p).inclusive_jets(5),
    "ClusterSequence.exclusive_jets": lambda p: _sequence(p).exclusive_jets(n_jets=3),
    "ClusterSequence.n_exclusive_jets": lambda p: _sequence(p).n_exclusive_jets(100),
    "ClusterSequence.exclusive_dmerge": lambda p: _sequence(p).exclusive_dmerge(2),
    "ClusterSequence.exclusive_dmerge_max": lambda p: _sequence(p).exclusive_dmerge_max(
        2
    ),
    "ClusterSequence.exclusive_ymerge": lambda p: _sequence(p).exclusive_ymerge(2),
    "ClusterSequence.exclusive_ymerge_max": lambda p: _sequence(p).exclusive_ymerge_max(
        2
    ),
    "ClusterSequence.exclusive_subjets": _subjets,
    "ClusterSequence.history": lambda p: _sequence(p).history,
}
