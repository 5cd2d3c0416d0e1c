"""The MSSM's couplings at M_Z, from the Standard Model inputs and the running spectrum there."""

from math import log, sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import some, where
from sutra.numerics.matrices import Vec2
from sutra.numerics.memory import read
from sutra.physics.mssm.kernels.interface import POLE_MASS, AtScale, Point
from sutra.physics.mssm.kernels.matching.fermion_masses import bottom_mass, tau_mass, top_mass
from sutra.physics.mssm.kernels.matching.gauge_thresholds import gauge_couplings
from sutra.physics.mssm.kernels.parameters import Couplings, Family, Fields, Running, Soft
from sutra.physics.mssm.kernels.poles.higgs_masses import one_loop_m_a2
from sutra.physics.mssm.kernels.tree.masses import running_m_a2, set_tree
from sutra.physics.mssm.kernels.tree.vertices import ROOT2
from sutra.physics.mssm.kernels.workspace import Workspace


@kernel
def _mended(low: float, at_q: float) -> float:
    """A sfermion's squared mass for the loops at M_Z.

    One that runs to zero or below on the way down is no real tachyon, and its logarithm would
    diverge. So it is reflected at a twentieth of its value at Q.
    """
    return max(low, 0.1 * abs(at_q) - low)


@inlined
def _mended_family(low: Family, at_q: Family) -> Family:
    q, u, d = _mended(low.q, at_q.q), _mended(low.u, at_q.u), _mended(low.d, at_q.d)
    return Family(q, u, d, _mended(low.l, at_q.l), _mended(low.e, at_q.e))


@kernel
def set_spectrum_at_mz(work: Workspace, point: Point, p: Running, at_ewsb: AtScale) -> None:
    """From the running parameters at M_Z, and those at Q."""
    above = read(Running, at_ewsb.values)
    at_q = above.soft.scalars
    m2, m_a2 = p.soft.scalars, running_m_a2(p)
    # As the running m_A^2 nears zero, so does the light Higgs mass, and the loops turn singular.
    # Below a floor the pole mass takes over, by a steep ramp that keeps the iteration continuous.
    floor = max(0.02 * running_m_a2(above), 50.0**2)
    if some(m_a2 < floor):
        pole = point.m_a2
        if point.higgs_inputs != POLE_MASS:
            set_tree(work.at_q, above, abs(running_m_a2(above)), log(at_ewsb.scale))
            pole = abs(one_loop_m_a2(work.at_q))
        m_a2 = where(m_a2 < floor, min(max(pole, floor), floor + 30 * (floor - m_a2)), m_a2)
    first, third = _mended_family(m2.first, at_q.first), _mended_family(m2.third, at_q.third)
    soft = Soft(p.soft.gauginos, p.soft.trilinears, Fields(m2.h_d, m2.h_u, first, third))
    set_tree(work.at_mz, Running(p.couplings, soft, p.mu, p.b), m_a2, log(point.sm.m_z))


@kernel
def matched_couplings(
    work: Workspace, point: Point, light_masses: Vec2, m_w: float, tan_beta: float
) -> tuple[Couplings, float]:
    """Better couplings than those of `work.at_mz`, and a better momentum for the W's loops."""
    t, (m_b, m_tau) = work.at_mz, light_masses
    g1, g2, g3, v, m_w = gauge_couplings(t, point.sm, m_w, work.spare)
    t.g3 = g3  # the top quark's loops depend strongly on it, so the iteration gains by the new one
    v_d = v / sqrt(1 + tan_beta**2)
    y_t = ROOT2 * top_mass(t, point.sm) / (v_d * tan_beta)
    y_b, y_tau = ROOT2 * bottom_mass(t, m_b) / v_d, ROOT2 * tau_mass(t, m_tau) / v_d
    return Couplings(g1, g2, g3, y_t, y_b, y_tau, v_d, v_d * tan_beta), m_w
