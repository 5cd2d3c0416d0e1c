"""What the iteration solves for, and its first guess."""

from math import exp, log, sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.matrices import Vec2
from sutra.numerics.memory import read
from sutra.numerics.records import Vector, vector
from sutra.physics.mssm.kernels.interface import SOFT_MASSES, STOPS, UNIFICATION, Point
from sutra.physics.mssm.kernels.parameters import Couplings, Running, Soft
from sutra.physics.mssm.kernels.tree.masses import running_m_a2
from sutra.physics.mssm.kernels.tree.vertices import ROOT2


@vector
class Unknowns(Vector):
    low: Couplings  # at M_Z
    m_w: float  # the momentum of the W's self-energy
    ln_high: float  # ln of the high scale, in GeV
    ln_q: float  # ln of Q, the scale of symmetry breaking
    mu_shift: float  # by how much mu^2 at Q exceeds its tree-level or input value
    m_a_shift: float  # likewise the running m_A^2
    h_d: float  # mHd2 and mHu2 at the high scale, if mu and m_A are the inputs
    h_u: float


@kernel
def first_guess(point: Point, light_masses: Vec2) -> Unknowns:
    """Typical values for sparticles near 1 TeV; the result does not depend on them."""
    v_d, m2 = 249.0 / sqrt(1 + point.tan_beta**2), read(Soft, point.soft).scalars
    v_u, (m_b, m_tau) = v_d * point.tan_beta, light_masses
    y_t, y_b = 0.905 * ROOT2 * point.sm.m_t / v_u, 0.86 * ROOT2 * m_b / v_d
    low = Couplings(0.457, 0.635, 1.1, y_t, y_b, ROOT2 * m_tau / v_d, v_d, v_u)
    high, q = point.high_scale, 1500.0
    if high == UNIFICATION:
        high = 1.5e16
    elif high == STOPS:
        high = max(abs(m2.third.q * m2.third.u) ** 0.25, point.sm.m_t)
        q = high * point.scale_factor
    return Unknowns(low, 80.4, log(high), log(q), 0.0, 0.0, m2.h_d, m2.h_u)


@inlined
def further_from_landau_pole(x: Unknowns, shrink: float) -> Unknowns:
    c = x.low
    yukawas = shrink * c.y_t, shrink**3 * c.y_b, shrink * c.y_tau
    low = Couplings(c.g1, c.g2, c.g3, yukawas[0], yukawas[1], yukawas[2], c.v_d, c.v_u)
    return Unknowns(low, x.m_w, x.ln_high, x.ln_q, x.mu_shift, x.m_a_shift, x.h_d, x.h_u)


@kernel
def weights(x: Unknowns, point: Point, at_q: Running) -> Unknowns:
    """Roughly the relative change of the masses for a unit change of each unknown."""
    c, scale_sq, tuning = x.low, exp(2 * x.ln_q), 1.0
    if point.higgs_inputs == SOFT_MASSES:  # a light mu or m_A is a difference of large terms
        lightest = min(at_q.mu**2, abs(running_m_a2(at_q)))
        tuning = max(1.0, 0.2 * scale_sq / (lightest + 1e-3 * scale_sq))
    y_b, y_tau = 0.3 * tuning * (c.y_b + 0.03), 0.3 * (c.y_tau + 0.03)
    low = Couplings(
        1 / c.g1, 1 / c.g2, tuning / c.g3, tuning / c.y_t, y_b, y_tau, 0.2 / c.v_d, 0.2 / c.v_u
    )
    shift = 0.06 * tuning / scale_sq  # a pass uses its own shifts, and the old ones only in loops
    higgs = 0.3 / scale_sq * min(1.0, 0.1 * abs(x.ln_high - x.ln_q))
    return Unknowns(low, 0.03 / x.m_w, 0.003, 0.01 * tuning, shift, shift, higgs, higgs)
