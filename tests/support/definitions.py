"""Random jet definitions."""

import numpy as np
from hypothesis import strategies as st

import awkjet

radii = st.sampled_from([0.05, 0.1, 0.4, 1.0, np.pi / 8, np.pi, 4.0, 7.0, 1000.0])
kt_family = st.builds(awkjet.GenKt, radii, st.sampled_from([-1, 0, 1, 0.5, -0.5]))
variable_r = st.builds(
    awkjet.VariableR, st.just(1.0), st.just(0.05), radii, st.sampled_from([-1, 1])
)
on_cylinder = kt_family | variable_r
off_cylinder = st.one_of(
    st.builds(awkjet.EEGenKt, radii, st.sampled_from([-1, 0, 1])),
    st.builds(awkjet.Valencia, radii, st.just(1.2), st.sampled_from([0.0, 1.0, 0.8])),
    st.sampled_from([awkjet.Durham(), awkjet.Jade()]),
)
