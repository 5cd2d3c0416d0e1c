"""The Higgs mass with its logarithms of sparticle masses resummed.

At Q, the quartic coupling of the Standard Model is chosen so that its Higgs boson has the same
pole mass as the MSSM's along the vev (Athron and others, arXiv:1609.00371). Both sides use the
Standard Model's couplings, so that the logarithms of light masses cancel, while terms of order
v^2/Q^2 stay. The coupling then runs down to the top quark's mass.
"""

from math import log, log1p, pi, sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import where
from sutra.numerics.loops import KAPPA, Mass, b0, set_squared_mass
from sutra.numerics.matrices import Symmetric, Vec2, along
from sutra.physics.mssm.kernels.ewsb.tadpoles import one_loop_tadpoles
from sutra.physics.mssm.kernels.ewsb.two_loop import set_gaugeless, two_loop_curvature
from sutra.physics.mssm.kernels.interface import Measured
from sutra.physics.mssm.kernels.matching.fermion_masses import heavy_shift
from sutra.physics.mssm.kernels.matching.vector_bosons import z_new_loops
from sutra.physics.mssm.kernels.parameters import Couplings, Running
from sutra.physics.mssm.kernels.poles.higgs_self_energies import even_self_energy
from sutra.physics.mssm.kernels.running import standard_model
from sutra.physics.mssm.kernels.running.standard_model import Electroweakinos, Squares
from sutra.physics.mssm.kernels.tree import masses
from sutra.physics.mssm.kernels.tree.particles import BOTTOM, TAU, THIRD_FAMILY, TOP, Flavour, Tree
from sutra.physics.mssm.kernels.workspace import Workspace


@kernel
def _rescale_yukawa(t: Tree, k: int, y: float) -> None:
    f = t.flavours[k]
    masses.set_flavour(t, f, y, f.a / f.y, (f.soft_left, f.soft_right))


@kernel
def _set_spectra(work: Workspace, p: Running, c: Squares, v: float, m_a2: float) -> None:
    """`at_mz` and `gaugeless` become the MSSM at Q with the Standard Model's couplings.

    Those of b and tau get their thresholds, which tan(beta) can make large, to all orders.
    """
    t, gaugeless, (cos_b, sin_b) = work.at_mz, work.gaugeless, masses.vev_direction(work.at_q)
    y_t, y_b, y_tau = sqrt(c.top) / sin_b, sqrt(c.bottom) / cos_b, sqrt(c.tau) / cos_b
    g1, g2, g3 = sqrt(c.hypercharge / 0.6), sqrt(c.weak), sqrt(c.strong)
    couplings = Couplings(g1, g2, g3, y_t, y_b, y_tau, v * cos_b, v * sin_b)
    masses.set_tree(t, Running(couplings, p.soft, p.mu, p.b), m_a2, 0.5 * work.at_q.ln_q2)
    set_gaugeless(gaugeless, t, m_a2)
    for k in range(THIRD_FAMILY):
        masses.set_flavour_masses(gaugeless, gaugeless.flavours[k])
    for k in (BOTTOM, TAU):
        for _ in range(3):
            _rescale_yukawa(gaugeless, k, t.flavours[k].y / (1 - heavy_shift(gaugeless, k)))
        _rescale_yukawa(t, k, gaugeless.flavours[k].y)


@kernel
def _vector_loops(s: float, vector: Mass) -> float:
    """A vector boson, its Goldstone boson and its ghosts in the Standard Model's self-energy."""
    x = vector.sq
    return (s * s - 4 * s * x + 12 * x * x) * b0(s, vector, vector) - 8 * x * x


@kernel
def _standard_one_loop(t: Tree, higgs: Mass) -> float:
    """What the Standard Model's loops and tadpoles add to the squared Higgs mass, in MS-bar."""
    s = higgs.sq
    total = 4.5 * s * s * b0(s, higgs, higgs) + _vector_loops(s, t.w) + _vector_loops(s, t.z) / 2
    for k in (TOP, BOTTOM, TAU):
        f = t.flavours[k].fermion
        total += 2 * t.flavours[k].colours * f.sq * (s - 4 * f.sq) * b0(s, f, f)
    return -KAPPA * total / (t.v_d**2 + t.v_u**2)


@kernel
def _one_loop_threshold(t: Tree, spare: Mass) -> float:
    """The MSSM's squared pole mass along the vev, less the loops of the Standard Model."""
    vev, tadpoles = masses.vev_direction(t), one_loop_tadpoles(t)
    cos_sq_2beta = (vev[0] ** 2 - vev[1] ** 2) ** 2
    set_squared_mass(spare, t.z.sq * cos_sq_2beta, t.ln_q2)
    # both theories have the same pole mass of the Z; the last term is the change of scheme
    z_sq = t.z.sq + z_new_loops(t, t.z.sq) + 2 / 3 * KAPPA * t.g**2 * t.w.sq
    loops = Symmetric(tadpoles.d, 0.0, tadpoles.u) + KAPPA * even_self_energy(t, spare.sq)
    return z_sq * cos_sq_2beta - along(loops, vev) - _standard_one_loop(t, spare)


@kernel
def _stop_loops(stop: Flavour, m: float, x_t: float) -> float:
    """The one-loop term of top and stops in the squared mass, over 12 kappa/v^2, for m_t = m.

    It is m^4 [ln(m1^2 m2^2/m^4) + 2 x l + x^2 (2 - l/u)], with l = ln(m2^2/m1^2),
    x = X_t^2/(m2^2 - m1^2) and u = (m2^2 - m1^2)/(m2^2 + m1^2), arranged to hold as u vanishes.
    """
    total = stop.soft_left + stop.soft_right + 2 * m * m
    u_sq = ((stop.soft_left - stop.soft_right) ** 2 + (2 * m * x_t) ** 2) / total**2
    u = sqrt(u_sq)
    excess = where(u_sq > 1e-4, (log1p(2 * u / (1 - u)) / (2 * u) - 1) / u_sq, 1 / 3 + u_sq / 5)
    mixing = x_t**2 / total
    logarithm = log(0.25 * total**2 * (1 - u_sq) / m**4)
    return m**4 * (logarithm + 4 * mixing * (1 + u_sq * excess) - 2 * mixing**2 * excess)


@kernel
def _two_loop_threshold(gaugeless: Tree, c: Squares) -> float:
    """The same difference at two loops, without electroweak gauge couplings.

    For heavy sparticles it gives the thresholds of arXiv:1407.4081, 1504.05200 and 1703.08166.
    """
    stop, v_sq = gaugeless.flavours[TOP], gaugeless.v_d**2 + gaugeless.v_u**2
    m, ln = stop.fermion.m, stop.fermion.ln
    standard = 32 * c.strong * (3 * ln**2 + ln) - 6 * c.top * (3 * ln**2 - 7 * ln + 2 + pi**2 / 3)
    curvature, step = two_loop_curvature(gaugeless)
    # the error that the finite difference makes in those logarithms, so that it cancels too
    standard += step**2 / 12 * (32 * c.strong * (5 - 6 * ln) - 6 * c.top * (13 - 6 * ln))
    # the one-loop term has the Standard Model's top mass, where it should have the MSSM's
    x_t = stop.a / stop.y - gaugeless.mu * gaugeless.v_d / gaugeless.v_u
    slope = (_stop_loops(stop, 1.0001 * m, x_t) - _stop_loops(stop, 0.9999 * m, x_t)) / 0.0002
    top_shift = heavy_shift(gaugeless, TOP) * 12 * KAPPA / v_sq * slope
    return curvature - KAPPA**2 * c.top * m * m * standard + top_shift


@inlined
def _with_quartic(c: Squares, quartic: float) -> Squares:
    return Squares(c.hypercharge, c.weak, c.strong, c.top, c.bottom, c.tau, quartic)


@kernel
def resummed_mass(work: Workspace, sm: Measured, p: Running, m_a: float) -> Vec2:
    """The pole mass of the boson along the vev, and its error, for the parameters `p` at Q."""
    (cos_b, sin_b), ln_q = masses.vev_direction(work.at_q), 0.5 * work.at_q.ln_q2
    sin_sq_2beta, v = (2 * sin_b * cos_b) ** 2, standard_model.fermi_vev(sm)
    ln_inos = min(ln_q, log(max(abs(p.mu), abs(p.soft.gauginos.su2), sm.m_t)))
    lower, upper = ln_inos - log(sm.m_t), ln_q - ln_inos
    without, with_inos = Electroweakinos(0.0, sin_sq_2beta), Electroweakinos(1.0, sin_sq_2beta)
    c = standard_model.run_standard_model(standard_model.couplings_at_top_mass(sm), lower, without)
    c = standard_model.run_standard_model(c, upper, with_inos)

    _set_spectra(work, p, c, v, m_a**2)
    one_loop = _one_loop_threshold(work.at_mz, work.spare)
    two_loop = _two_loop_threshold(work.gaugeless, c)
    # the threshold has the electroweakinos' logarithm, which the running must not count again
    tree = 0.25 * (c.hypercharge + c.weak) * (1 - sin_sq_2beta)
    inos = standard_model.electroweakino_term(c, tree, sin_sq_2beta)
    inos -= (1 - sin_sq_2beta) * (c.weak**2 + c.hypercharge**2 / 3)

    c = _with_quartic(c, (one_loop + two_loop) / v**2 + KAPPA * upper * inos)
    c = standard_model.run_standard_model(c, -upper, with_inos)
    c = standard_model.run_standard_model(c, -lower, without)
    mass = standard_model.higgs_pole_mass(sm, c.quartic)
    return mass, 0.5 + abs(two_loop) / (4 * mass)  # an empirical rule
