"""Soft terms at the high scale: explicit, plus gauge-mediated, plus anomaly-mediated."""

from math import log1p

from sutra.numerics.jit import kernel
from sutra.numerics.lanes import some, where
from sutra.numerics.memory import read
from sutra.numerics.special import dilog
from sutra.physics.mssm.kernels.interface import Point
from sutra.physics.mssm.kernels.parameters import Couplings, Groups, Soft, Trilinears
from sutra.physics.mssm.kernels.running.rge import (
    anomalous_dimensions,
    casimir_sum,
    gauge_rates,
    plus_yukawa_sum,
    strengths,
    vertex_sums,
)


@kernel
def messenger_thresholds(x: float) -> tuple[float, float]:
    """g(x) and f(x) of Martin, hep-ph/9608224, for x = Lambda / m_mess < 1."""
    series = 1 + x**2 / 6 + x**4 / 15, 1 + x**2 / 36 - 11 * x**4 / 450
    g = f = 0.0
    for z in (x, -x):
        g += (1 + z) * log1p(z)
        f += (1 + z) * (log1p(z) - 2 * dilog(z / (1 + z)) + 0.5 * dilog(2 * z / (1 + z)))
    return where(x < 0.01, series, (g / x**2, f / x**2))


@kernel
def _gauge_mediated(c: Couplings, point: Point) -> Soft:
    """M_a = n5 k_a Lambda g and m^2 = 2 n5 Lambda^2 f sum(C_a k_a^2), for k_a = g_a^2/(16 pi^2).

    Martin, hep-ph/9608224.
    """
    k = strengths(c)
    g, f = messenger_thresholds(point.lambda_susy / point.m_mess)
    return Soft(
        point.n5 * point.lambda_susy * g * Groups(k.g1, k.g2, k.g3),
        Trilinears(0.0, 0.0, 0.0, 0.0),
        2 * point.n5 * point.lambda_susy**2 * f * casimir_sum(k.g1**2, k.g2**2, k.g3**2),
    )


@kernel
def _anomaly_mediated(c: Couplings, b: Groups, m32: float) -> Soft:
    """M_a = m32 dln(g_a)/dt, A = -m32 dln(y)/dt and m^2 = m32^2 dgamma/dt / 2, for t = ln Q.

    Gherghetta, Giudice and Wells, hep-ph/9904378. Couplings run at two loops, and gamma has one.
    """
    k = strengths(c)
    g1, g2, g3 = gauge_rates(k, b)
    top, bottom, tau, muon = vertex_sums(anomalous_dimensions(k)[1])
    gauge = -2.0 * casimir_sum(b.u1 * k.g1**2, b.su2 * k.g2**2, b.su3 * k.g3**2)
    return Soft(
        m32 * Groups(g1, g2, g3),
        -m32 * Trilinears(top, bottom, tau, muon),
        m32 * m32 * plus_yukawa_sum(gauge, k.top * top, k.bottom * bottom, k.tau * tau),
    )


@kernel
def soft_terms(c: Couplings, b: Groups, point: Point) -> Soft:
    soft = read(Soft, point.soft)
    if some(point.lambda_susy != 0):
        soft = where(point.lambda_susy != 0, soft + _gauge_mediated(c, point), soft)
    if some(point.m32 != 0):
        soft = where(point.m32 != 0, soft + _anomaly_mediated(c, b, point.m32), soft)
    return soft
