"""How finely the terms that make up the Z's mass must cancel."""

from sutra.numerics.jit import kernel
from sutra.physics.mssm.kernels.ewsb.tadpoles import half_z_mass, one_loop_tadpoles
from sutra.physics.mssm.kernels.observables.solution import Solution


@kernel
def delta_ew(s: Solution) -> float:
    """The largest term in M_Z^2/2, over M_Z^2/2 (Baer and others, arXiv:1207.3343)."""
    t, m2 = s.tree, s.running.soft.scalars
    down, up = abs(half_z_mass(t, m2.h_d, 0.0)), abs(half_z_mass(t, 0.0, m2.h_u))
    return max(down, up, t.mu**2, one_loop_tadpoles(t).largest) / (0.5 * s.point.sm.m_z**2)
