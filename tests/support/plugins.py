"""The cases whose FastJet histories are stored, since they need its C++ plugins."""

import awkjet

from .events import ROOT, sample

STORED = ROOT / "tests" / "reference" / "plugin_histories.parquet"
CASES = {
    "jade": ("ee", awkjet.Jade()),
    "ee_cambridge": ("ee", awkjet.EECambridge(ycut=0.005)),
    "valencia": ("ee", awkjet.Valencia(R=1.0, beta=1.2)),
    "valencia_gamma": ("ee", awkjet.Valencia(R=0.7, beta=1.0, gamma=0.6)),
    "centauro": ("ee", awkjet.Centauro(R=1.0)),
    "centauro_boosted": ("ee", awkjet.Centauro(R=0.8, photon_E=3.0, photon_pz=-20.0)),
    "variable_r": ("dijet", awkjet.VariableR(rho=30, R_min=0.02, R_max=0.4)),
    "variable_r_kt": ("ttbar", awkjet.VariableR(rho=300, R_min=0.1, R_max=1.5, p=1)),
}


def particles_of(case):
    name = CASES[case][0]
    return sample(name)[: 15 if name == "ee" else 4]
