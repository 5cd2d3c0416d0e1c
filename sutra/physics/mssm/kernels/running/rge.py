"""Two-loop renormalisation group equations, d/d(ln Q).

They equal those of Martin and Vaughn, hep-ph/9311340, for third-family Yukawa couplings. Only the
supersymmetric ones are written out: those of the soft terms follow by giving each coupling
components along theta^2 and theta^2 thetabar^2 (Jack and Jones, hep-ph/9709364).
"""

from typing import Any, NamedTuple

from sutra.numerics.jit import inlined, kernel, product
from sutra.numerics.loops import KAPPA
from sutra.numerics.records import Vector, vector
from sutra.physics.mssm.kernels.parameters import (
    Couplings,
    Family,
    Fields,
    Groups,
    Running,
    Soft,
    Trilinears,
)

MSSM_B = Groups(33 / 5, 1.0, -3.0)


@vector
class Spurion(Vector):
    """value + f (theta^2 + thetabar^2) + d theta^2 thetabar^2."""

    value: float
    f: float
    d: float


@product(Spurion)
def _spurion_product(a: Spurion, b: Spurion) -> Spurion:
    return Spurion(
        a.value * b.value,
        a.value * b.f + a.f * b.value,
        a.value * b.d + a.d * b.value + 2 * a.f * b.f,
    )


class Strengths(NamedTuple):
    """Squared couplings over 16 pi^2: numbers, lanes of them, or spurions."""

    g1: Any
    g2: Any
    g3: Any
    top: Any
    bottom: Any
    tau: Any


@inlined
def casimir_sum(u1: Any, su2: Any, su3: Any) -> Fields:
    """The sum over the groups of each field's Casimir times the argument."""
    doublet, triplet = 0.75 * su2, 4 / 3 * su3
    family = Family(
        q=1 / 60 * u1 + doublet + triplet,
        u=4 / 15 * u1 + triplet,
        d=1 / 15 * u1 + triplet,
        l=3 / 20 * u1 + doublet,
        e=3 / 5 * u1,
    )
    return Fields(family.l, family.l, family, family)


@inlined
def plus_yukawa_sum(x: Fields, top: Any, bottom: Any, tau: Any) -> Fields:
    """x, plus each Yukawa term times the number of ways in which a field takes part in it."""
    third = Family(
        q=x.third.q + top + bottom,
        u=x.third.u + 2.0 * top,
        d=x.third.d + 2.0 * bottom,
        l=x.third.l + tau,
        e=x.third.e + 2.0 * tau,
    )
    return Fields(x.h_d + 3.0 * bottom + tau, x.h_u + 3.0 * top, x.first, third)


@inlined
def vertex_sums(x: Fields) -> tuple[Any, Any, Any, Any]:
    """Sums over the three fields of the top, bottom, tau and muon Yukawa couplings."""
    return (
        x.h_u + x.third.q + x.third.u,
        x.h_d + x.third.q + x.third.d,
        x.h_d + x.third.l + x.third.e,
        x.h_d + x.first.l + x.first.e,
    )


@inlined
def _family_plus_square(x: Family, y: Family) -> Family:
    return Family(
        x.q + y.q + y.q * y.q,
        x.u + y.u + y.u * y.u,
        x.d + y.d + y.d * y.d,
        x.l + y.l + y.l * y.l,
        x.e + y.e + y.e * y.e,
    )


@inlined
def anomalous_dimensions(k: Strengths) -> tuple[Fields, Fields]:
    """gamma at one loop, and through two loops.

    The two-loop term is gamma^2 + 2 sum(b C g^4) - sum(n y^2 (gamma_i + gamma_j + gamma_k)).
    """
    one = plus_yukawa_sum(
        casimir_sum(-2.0 * k.g1, -2.0 * k.g2, -2.0 * k.g3), k.top, k.bottom, k.tau
    )
    top, bottom, tau, _ = vertex_sums(one)
    gauge = casimir_sum(
        2 * MSSM_B.u1 * k.g1 * k.g1, 2 * MSSM_B.su2 * k.g2 * k.g2, 2 * MSSM_B.su3 * k.g3 * k.g3
    )
    rest = plus_yukawa_sum(gauge, -1.0 * k.top * top, -1.0 * k.bottom * bottom, -1.0 * k.tau * tau)
    return one, Fields(
        rest.h_d + one.h_d + one.h_d * one.h_d,
        rest.h_u + one.h_u + one.h_u * one.h_u,
        _family_plus_square(rest.first, one.first),
        _family_plus_square(rest.third, one.third),
    )


@inlined
def gauge_rates(k: Strengths, b: Groups) -> tuple[Any, Any, Any]:
    """d ln g / d ln Q at two loops (Martin and Vaughn), for one-loop coefficients b."""
    u1 = 199 / 25 * k.g1 + 27 / 5 * k.g2 + 88 / 5 * k.g3
    u1 -= 26 / 5 * k.top + 14 / 5 * k.bottom + 18 / 5 * k.tau
    su2 = 9 / 5 * k.g1 + 25.0 * k.g2 + 24.0 * k.g3 - 6.0 * (k.top + k.bottom) - 2.0 * k.tau
    su3 = 11 / 5 * k.g1 + 9.0 * k.g2 + 14.0 * k.g3 - 4.0 * (k.top + k.bottom)
    return b.u1 * k.g1 + k.g1 * u1, b.su2 * k.g2 + k.g2 * su2, b.su3 * k.g3 + k.g3 * su3


@inlined
def strengths(c: Couplings) -> Strengths:
    return Strengths(
        KAPPA * c.g1 * c.g1,
        KAPPA * c.g2 * c.g2,
        KAPPA * c.g3 * c.g3,
        KAPPA * c.y_t * c.y_t,
        KAPPA * c.y_b * c.y_b,
        KAPPA * c.y_tau * c.y_tau,
    )


@kernel
def beta_couplings(c: Couplings, b: Groups) -> Couplings:
    """Gauge couplings, Yukawa couplings, as y (gamma_i + gamma_j + gamma_k), and the vevs."""
    k = strengths(c)
    _, gamma = anomalous_dimensions(k)
    g1, g2, g3 = gauge_rates(k, b)
    top, bottom, tau, _ = vertex_sums(gamma)
    # in Feynman gauge, v differs from its superfield at two loops (arXiv:1310.7629)
    doublet = 0.3 * k.g1 + 1.5 * k.g2
    gauge = 1.035 * k.g1 * k.g1 + 0.45 * k.g1 * k.g2 + 2.375 * k.g2 * k.g2
    return Couplings(
        c.g1 * g1,
        c.g2 * g2,
        c.g3 * g3,
        c.y_t * top,
        c.y_b * bottom,
        c.y_tau * tau,
        c.v_d * (gauge - gamma.h_d - doublet * (3 * k.bottom + k.tau)),
        c.v_u * (gauge - gamma.h_u - doublet * 3 * k.top),
    )


@inlined
def _gauge_spurion(strength: float, gaugino: float) -> Spurion:
    """g^2 (1 + M theta^2 + M thetabar^2 + 2 M^2 theta^2 thetabar^2)."""
    return strength * Spurion(1.0, gaugino, 2 * gaugino * gaugino)


@inlined
def _yukawa_spurion(strength: float, trilinear: float, scalars: float) -> Spurion:
    """y^2 (1 - A theta^2 - A thetabar^2 + (A^2 + the three m^2) theta^2 thetabar^2)."""
    return strength * Spurion(1.0, -1.0 * trilinear, trilinear * trilinear + scalars)


@inlined
def _d_components(x: Any) -> Family:
    return Family(x.q.d, x.u.d, x.d.d, x.l.d, x.e.d)


@inlined
def _hypercharge_trace(m2: Family, gamma: Any) -> Any:
    """A family's share of S + 2 S' (Martin and Vaughn, eqs. 4.27 and 4.28)."""
    return (
        m2.q * (1 - 2 * gamma.q.value)
        - 2 * m2.u * (1 - 2 * gamma.u.value)
        + m2.d * (1 - 2 * gamma.d.value)
        - m2.l * (1 - 2 * gamma.l.value)
        + m2.e * (1 - 2 * gamma.e.value)
    )


@inlined
def _trace_terms(k: Strengths, soft: Soft, gamma: Any) -> Fields:
    """What spurions do not give: the hypercharge D term, and the sigma terms of DR-bar'."""
    m2, gauginos = soft.scalars, soft.gauginos
    trace = (
        m2.h_u * (1 - 2 * gamma.h_u.value)
        - m2.h_d * (1 - 2 * gamma.h_d.value)
        + 2 * _hypercharge_trace(m2.first, gamma.first)
        + _hypercharge_trace(m2.third, gamma.third)
    )
    hypercharges = Family(1 / 6, -2 / 3, 1 / 3, -1 / 2, 1.0)
    d_term = 1.2 * k.g1 * trace * Fields(-0.5, 0.5, hypercharges, hypercharges)
    total, higgs = 2.0 * m2.first + m2.third, m2.h_d + m2.h_u
    sigma1 = 0.2 * (3 * higgs + total.q + 3 * total.l + 8 * total.u + 2 * total.d + 6 * total.e)
    sigma2 = higgs + 3 * total.q + total.l - 4 * gauginos.su2 * gauginos.su2
    sigma3 = 2 * total.q + total.u + total.d - 6 * gauginos.su3 * gauginos.su3
    return d_term + casimir_sum(
        4 * k.g1 * k.g1 * sigma1, 4 * k.g2 * k.g2 * sigma2, 4 * k.g3 * k.g3 * sigma3
    )


@kernel
def beta_all(p: Running, b: Groups) -> Running:
    """All parameters. The theta^2 components of the supersymmetric equations give those of gaugino
    masses, A terms and b, and the theta^2 thetabar^2 components those of squared masses.
    """
    k, gauginos, a = strengths(p.couplings), p.soft.gauginos, p.soft.trilinears
    top, bottom, tau, _ = vertex_sums(p.soft.scalars)
    spurions = Strengths(
        _gauge_spurion(k.g1, gauginos.u1),
        _gauge_spurion(k.g2, gauginos.su2),
        _gauge_spurion(k.g3, gauginos.su3),
        _yukawa_spurion(k.top, a.top, top),
        _yukawa_spurion(k.bottom, a.bottom, bottom),
        _yukawa_spurion(k.tau, a.tau, tau),
    )
    gamma: Any
    one_loop, gamma = anomalous_dimensions(spurions)
    g1, g2, g3 = gauge_rates(spurions, b)
    top, bottom, tau, muon = vertex_sums(gamma)
    scalars = Fields(
        gamma.h_d.d, gamma.h_u.d, _d_components(gamma.first), _d_components(gamma.third)
    )
    soft = Soft(
        2.0 * Groups(g1.f, g2.f, g3.f),
        -2.0 * Trilinears(top.f, bottom.f, tau.f, muon.f),
        2.0 * scalars + _trace_terms(k, p.soft, one_loop),
    )
    higgs = gamma.h_d + gamma.h_u
    return Running(
        beta_couplings(p.couplings, b),
        soft,
        p.mu * higgs.value,
        p.b * higgs.value - 2 * p.mu * higgs.f,
    )
