"""The two conditions for a minimum of the Higgs potential at Q (BPMZ, appendix E).

They give mu and m_A from mHd2 and mHu2, or the other way round. Tadpoles add to mHd2 and mHu2.
"""

from math import copysign, sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import some, where
from sutra.numerics.matrices import Vec2
from sutra.physics.mssm.kernels.ewsb import two_loop
from sutra.physics.mssm.kernels.ewsb.tadpoles import half_z_mass, one_loop_tadpoles
from sutra.physics.mssm.kernels.ewsb.two_loop import TwoLoopTerms
from sutra.physics.mssm.kernels.interface import POLE_MASS, SOFT_MASSES, Point
from sutra.physics.mssm.kernels.parameters import Fields, Running, Soft
from sutra.physics.mssm.kernels.poles.higgs_masses import m_a_loops
from sutra.physics.mssm.kernels.running.integration import route_of, running_at
from sutra.physics.mssm.kernels.tree.masses import running_m_a2, set_tree, vev_direction
from sutra.physics.mssm.kernels.tree.particles import PHYSICAL, vev
from sutra.physics.mssm.kernels.workspace import Workspace

KEPT, TADPOLES, ALL_TERMS = range(3)  # the two-loop terms that a pass computes anew


@inlined
def with_higgs_masses(soft: Soft, h_d: float, h_u: float) -> Soft:
    scalars = Fields(h_d, h_u, soft.scalars.first, soft.scalars.third)
    return Soft(soft.gauginos, soft.trilinears, scalars)


@kernel
def _with_higgs_terms(p: Running, point: Point, shifts: Vec2) -> tuple[Running, float]:
    """`p` with mu and b, and mu^2, which may be negative.

    mu^2 and m_A^2 are `shifts` plus the inputs, or plus the tree-level minimum:
    mu^2 = (mHd2 - mHu2 tan^2 beta)/(tan^2 beta - 1) - M_Z^2/2, and m_A^2 = mHd2 + mHu2 + 2 mu^2.
    """
    c, m2 = p.couplings, p.soft.scalars
    mu_sq, m_a2, v_sq = point.mu**2, point.m_a2, c.v_d**2 + c.v_u**2
    if point.higgs_inputs == SOFT_MASSES:
        z_sq = 0.25 * (0.6 * c.g1**2 + c.g2**2) * v_sq
        mu_sq = (m2.h_d * c.v_d**2 - m2.h_u * c.v_u**2) / (c.v_u**2 - c.v_d**2) - 0.5 * z_sq
        m_a2 = m2.h_d + m2.h_u + 2 * mu_sq
    mu_sq, m_a2 = mu_sq + shifts[0], m_a2 + shifts[1]
    mu = copysign(sqrt(abs(mu_sq)), point.sign_mu)
    return Running(c, p.soft, mu, m_a2 * c.v_d * c.v_u / v_sq), mu_sq


@inlined
def m_a2_in_loops(p: Running, point: Point) -> float:
    """For the loops at Q. Beside a light pole mass, the running m_A^2 may well be negative."""
    m_a2 = running_m_a2(p)
    return max(m_a2, 0.25 * point.m_a2) if point.higgs_inputs == POLE_MASS else abs(m_a2)


@kernel
def two_loop_terms_at_q(work: Workspace, wanted: float, kept: TwoLoopTerms) -> TwoLoopTerms:
    """For the spectrum `work.at_q`, as far as they are `wanted`."""
    t, gaugeless = work.at_q, work.gaugeless
    two_loop.set_gaugeless(gaugeless, t, t.odd[PHYSICAL].mass.sq)
    if some(wanted == TADPOLES):
        kept = where(wanted == TADPOLES, two_loop.two_loop_tadpoles(gaugeless, vev(t)), kept)
    if some(wanted == ALL_TERMS):
        kept = where(wanted == ALL_TERMS, two_loop.two_loop_terms(gaugeless, vev(t)), kept)
    return kept


@kernel
def set_spectrum_at_q(work: Workspace, point: Point, p: Running, shifts: Vec2, ln_q: float) -> None:
    p, _ = _with_higgs_terms(p, point, shifts)
    set_tree(work.at_q, p, m_a2_in_loops(p, point), ln_q)


@kernel
def minimum_from_soft_masses(
    work: Workspace, point: Point, p: Running, second: TwoLoopTerms
) -> tuple[Running, float, Vec2]:
    """`p` with mu and b, mu^2, and what the tadpoles of `work.at_q` add to mu^2 and m_A^2."""
    first = one_loop_tadpoles(work.at_q)
    down, up = first.d + second.d, first.u + second.u
    mu_shift = half_z_mass(work.at_q, down, up)
    shifts = mu_shift, down + up + 2 * mu_shift
    p, mu_sq = _with_higgs_terms(p, point, shifts)
    return p, mu_sq, shifts


@kernel
def minimum_from_mu(
    work: Workspace, point: Point, p: Running, second: TwoLoopTerms, shifts: Vec2, ln_input: float
) -> tuple[Running, float, Vec2]:
    """`p` with mu, b, mHd2 and mHu2, mu^2, and by how much mu^2 and m_A^2 exceed their inputs."""
    t = work.at_q
    first = one_loop_tadpoles(t)
    p, _ = _with_higgs_terms(p, point, shifts)
    at_input = running_at(p, 0.5 * t.ln_q2, ln_input, route_of(point))
    if point.higgs_inputs == POLE_MASS:
        m_a_shift = -m_a_loops(t, first, second.matrix, point.m_a2)
    else:
        m_a_shift = running_m_a2(p) - running_m_a2(at_input)
    shifts = p.mu**2 - at_input.mu**2, m_a_shift
    p, mu_sq = _with_higgs_terms(p, point, shifts)
    (cos_b, sin_b), m_a2 = vev_direction(t), running_m_a2(p)
    d_term = 0.5 * t.z.sq * (cos_b**2 - sin_b**2)
    h_d = m_a2 * sin_b**2 - mu_sq - d_term - first.d - second.d
    h_u = m_a2 * cos_b**2 - mu_sq + d_term - first.u - second.u
    return Running(p.couplings, with_higgs_masses(p.soft, h_d, h_u), p.mu, p.b), mu_sq, shifts
