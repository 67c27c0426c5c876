"""Taking ρ times its four-vector area from each jet."""

from __future__ import annotations

from awkjet._kernels.compiler import Floats, kernel
from awkjet._kernels.compiler.simd import sqrt
from awkjet._kernels.kinematics import (
    Momentum,
    Particles,
    add,
    angles_of,
    from_pt_angles_mass,
    mass_squared,
    pt_squared,
)
from awkjet._kernels.pileup.modulation import Modulation


@kernel
def subtract_areas(
    jets: Particles,
    areas: Particles,
    rho: Floats,
    rho_m: Floats,
    modulation: Modulation,
    safe_mass: bool,
    result: Particles,
) -> None:
    for k in range(len(rho)):
        jet, area = jets.momentum(k), areas.momentum(k)
        factor = 1.0 if modulation.is_flat else modulation.at(k, angles_of(jet))
        own, both = factor * rho[k], factor * (rho[k] + rho_m[k])
        loss = Momentum(-own * area.px, -own * area.py, -both * area.pz, -both * area.E)
        p = add(jet, loss)
        if pt_squared(loss) >= pt_squared(jet):
            p = Momentum(0.0, 0.0, 0.0, 0.0)
        elif safe_mass and mass_squared(p) < 0.0:
            massless = from_pt_angles_mass(sqrt(pt_squared(p)), angles_of(jet), 0.0)
            p = Momentum(p.px, p.py, massless.pz, massless.E)
        result.set_momentum(k, p)
