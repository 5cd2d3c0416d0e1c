"""The largest two-loop sparticle terms of the muon's (g - 2)/2.

`t` is the on-shell spectrum, whose electron stands for the muon, and `at_q` the running one.
"""

from math import atan2, log, sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import where
from sutra.numerics.loops import KAPPA
from sutra.numerics.matrices import Vec2, along
from sutra.numerics.special import clausen, dilog
from sutra.physics.mssm.kernels.interface import Masses
from sutra.physics.mssm.kernels.observables.muon_one_loop import (
    M_MUON,
    chargino_functions,
    neutralino_functions,
)
from sutra.physics.mssm.kernels.tree import particles
from sutra.physics.mssm.kernels.tree.particles import BOTTOM, ELECTRON, TAU, TOP, Tree, direction
from sutra.physics.mssm.kernels.tree.vertices import (
    ROOT2,
    chargino_neutral,
    even_sfermion,
    hypercharges,
)


@kernel
def pseudoscalar_loop(z: float) -> float:
    """f_PS(z) = z times the integral of ln(x (1 - x)/z)/(x (1 - x) - z) from 0 to 1."""
    y = max(sqrt(abs(1 - 4 * z)), 1e-7)
    above = 2 * clausen(atan2(y, 2 * z - 1))
    below = dilog(1 - 2 / (1 + y)) - dilog(1 - (1 + y) / (2 * z))
    return 2 * z / y * where(z > 0.25, above, below)


@kernel
def barr_zee(t: Tree, at_q: Tree, m: Masses) -> float:
    """A chargino or sfermion loop between a photon and a neutral Higgs boson.

    Stockinger, hep-ph/0609168, eqs. 63 and 64, with each coupling as d(ln m)/d(Higgs field).
    """
    total = 0.0
    for i in range(3):  # h, H and A
        higgs = direction(t.even[i] if i < 2 else t.odd[particles.PHYSICAL])
        higgs_sq, loops = (m.m_h, m.m_hh, m.m_a)[i] ** 2, 0.0
        for j in range(2):
            c = t.charginos[j]
            z = c.mass.sq / higgs_sq
            f = pseudoscalar_loop(z)
            coupling = chargino_neutral(t, higgs, particles.minus(c), particles.plus(c)) / c.mass.m
            loops += coupling * ((2 * z - 1) * f - 2 * z * (2 + log(z)) if i < 2 else -f)
        for k in (TOP, BOTTOM, TAU):
            flavour = at_q.flavours[k]
            for j in range(2 if i < 2 else 0):
                sf = flavour.sfermions[j]
                z = sf.mass.sq / higgs_sq
                cubic = along(even_sfermion(at_q, flavour, higgs), particles.chirality(sf))
                loop = 0.5 * z * (2 + log(z) - pseudoscalar_loop(z))
                loops += flavour.colours * flavour.charge**2 * cubic / sf.mass.sq * loop
        total += t.flavours[ELECTRON].y * higgs[0] / ROOT2 * loops
    return 8 * KAPPA**2 * t.g**2 * t.sin2_w * M_MUON * total


@kernel
def _insertions(x: float, y: float) -> Vec2:
    """F_a and F_b: the slopes of -F2^C/3 and -F2^N/6 between x and y, held 2 % apart or more."""
    x, y = max(min(x, y), 1e-30), max(x, y, 1e-30)
    x, y = where(y < 1.02 * x, ((x + y) / 2.02, 1.02 * (x + y) / 2.02), (x, y))
    return (
        (chargino_functions(x)[1] - chargino_functions(y)[1]) / (3 * (y - x)),
        (neutralino_functions(x)[1] - neutralino_functions(y)[1]) / (6 * (y - x)),
    )


@inlined
def _logarithms(at_q: Tree, k: int, ln_light: float) -> Vec2:
    """ln(m/m_light) for the left- and right-handed soft masses, taken as at least M_Z."""
    f, least = at_q.flavours[k], at_q.z.sq
    left, right = max(f.soft_left, least), max(f.soft_right, least)
    return 0.5 * log(left) - ln_light, 0.5 * log(right) - ln_light


@kernel
def _gauge_logarithms(at_q: Tree, ln_light: float) -> Vec2:
    """Delta_g1 and Delta_g2 (eqs. 6.6a and b), over g'^2 and g^2."""
    bino = wino = 0.0
    for k in range(particles.FLAVOURS):
        f = at_q.flavours[k]
        (left, right), (y_left, y_right) = _logarithms(at_q, k, ln_light), hypercharges(f)
        bino += f.copies * (y_left**2 * left + y_right**2 * right)
        wino += f.copies * f.isospin**2 * left
    return 4 / 3 * KAPPA * bino, 4 / 3 * KAPPA * wino


@kernel
def sfermion_logarithms(t: Tree, at_q: Tree, m_t: float) -> float:
    """Fermion-sfermion loops, which part the couplings of gauginos and higgsinos from the bosons'.

    Fargnoli and others, arXiv:1311.1775: each of the five mass-insertion terms (eq. 6.2) gets a
    constant and its logarithms (eqs. 6.5 and 6.6).
    """
    muon = t.flavours[ELECTRON]
    left, right = muon.sfermions[0].mass.sq, muon.sfermions[1].mass.sq
    sneutrino = t.flavours[particles.NEUTRINO].sfermions[0].mass.sq
    m1_sq, m2_sq, mu_sq = max(t.m1**2, 1e-6), t.m2**2, t.mu**2
    ln_light = 0.5 * log(max(min(m1_sq, m2_sq, mu_sq, left, right), 0.25 * t.z.sq))
    top, bottom, tau = (
        2 * (m_t / t.v_u) ** 2,
        at_q.flavours[BOTTOM].y ** 2,
        at_q.flavours[TAU].y ** 2,
    )
    (q, u), (_, d) = _logarithms(at_q, TOP, ln_light), _logarithms(at_q, BOTTOM, ln_light)
    staus = _logarithms(at_q, TAU, ln_light)
    higgsino = KAPPA / 2 * (3 * top * (q + u) + 3 * bottom * (q + d) + tau * (staus[0] + staus[1]))
    tan_beta = KAPPA * (tau - 3 * top + 3 * bottom) * (0.5 * at_q.ln_q2 - ln_light)
    bino, wino = _gauge_logarithms(at_q, ln_light)
    bino, wino = t.g_prime**2 * bino + tan_beta, t.g**2 * wino + tan_beta
    bino_higgsino = bino + higgsino + KAPPA * top * (2 * q - 8 * u)
    wino_higgsino = wino + higgsino - 6 * KAPPA * top * q

    winos = 2 * _insertions(m2_sq / sneutrino, mu_sq / sneutrino)[0] / sneutrino**2
    winos -= _insertions(m2_sq / left, mu_sq / left)[1] / left**2
    binos = (0.015 + bino_higgsino) * _insertions(m1_sq / left, mu_sq / left)[1] / left**2
    binos -= 2 * (0.04 + bino_higgsino) * _insertions(m1_sq / right, mu_sq / right)[1] / right**2
    binos += 2 * (0.03 + bino) * _insertions(left / m1_sq, right / m1_sq)[1] / m1_sq**2
    total = t.g**2 * t.m2 * (0.015 + wino_higgsino) * winos + t.g_prime**2 * t.m1 * binos
    return KAPPA * M_MUON * muon.y * t.v_u / ROOT2 * t.mu * total
