"""One pass of the iteration: from M_Z up to the high scale, and down by way of Q."""

from math import exp, log, sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import every, some, where
from sutra.numerics.loops import KAPPA
from sutra.numerics.matrices import Vec2
from sutra.numerics.memory import read, write
from sutra.physics.mssm.kernels import interface
from sutra.physics.mssm.kernels.ewsb import conditions
from sutra.physics.mssm.kernels.ewsb.two_loop import TwoLoopTerms
from sutra.physics.mssm.kernels.interface import AtScale, Point, Status
from sutra.physics.mssm.kernels.matching.couplings import matched_couplings, set_spectrum_at_mz
from sutra.physics.mssm.kernels.parameters import Couplings, Running
from sutra.physics.mssm.kernels.running import integration
from sutra.physics.mssm.kernels.running.boundary import soft_terms
from sutra.physics.mssm.kernels.running.integration import Route, couplings_at, route_of, running_at
from sutra.physics.mssm.kernels.tree.masses import running_m_a2, set_sfermions
from sutra.physics.mssm.kernels.tree.particles import TOP, Tree
from sutra.physics.mssm.kernels.unknowns import Unknowns
from sutra.physics.mssm.kernels.workspace import Workspace


class Pass:
    """What a pass starts from, and then what it finds."""

    guess: Unknowns
    number: float  # from 1
    renews: float  # KEPT, TADPOLES or ALL_TERMS
    m_b: float  # at M_Z, before the MSSM's thresholds
    m_tau: float
    two_loop: TwoLoopTerms
    status: float
    image: Unknowns  # the better unknowns
    at_mz: AtScale
    at_ewsb: AtScale
    at_high: AtScale


@kernel
def _record(at: AtScale, p: Running, ln_scale: float) -> None:
    at.scale = exp(ln_scale)
    write(at.values, p)


@kernel
def _ln_q(t: Tree, point: Point) -> float:
    """For Q = scale_factor sqrt(m_stop1 m_stop2), with tree-level masses, and at least M_Z."""
    stops = t.flavours[TOP].sfermions
    return log(point.scale_factor * max(sqrt(stops[0].mass.m * stops[1].mass.m), point.sm.m_z))


@kernel
def _higgs_masses_at_high(high: Running, reached: Running, wanted: Running, span: float) -> Vec2:
    """A Newton step towards the mHd2 and mHu2 that run down to the `wanted` ones.

    Half of a change survives the running, and the other half decays as exp(-12 kappa y^2 span).
    """
    a, b, start = high.couplings, wanted.couplings, high.soft.scalars
    miss = wanted.soft.scalars - reached.soft.scalars
    kept_d = 0.5 + 0.5 * exp(-12 * KAPPA * a.y_b * b.y_b * span)
    kept_u = 0.5 + 0.5 * exp(-12 * KAPPA * a.y_t * b.y_t * span)
    return start.h_d + miss.h_d / kept_d, start.h_u + miss.h_u / kept_u


@kernel
def _ln_scale_of(choice: float, point: Point, ln_high: float, ln_q: float) -> float:
    """ln of the scale at which an input is given, for a choice in GeV, HIGH or STOPS."""
    is_high = (choice == interface.HIGH) | (point.high_scale == interface.STOPS)
    return where(choice > 0, log(choice), where(is_high, ln_high, ln_q - log(point.scale_factor)))


@inlined
def _verdict(
    point: Point, t: Tree, high: Running, ln_high: float, p: Running, mu_sq: float
) -> float:
    """The status. Each cause overrides those before it."""
    is_within = (ln_high > integration.LOWEST_UNIFICATION) & (
        ln_high < integration.HIGHEST_UNIFICATION
    )
    is_lost = (point.high_scale == interface.UNIFICATION) & ~is_within
    status = where(is_lost, Status.NO_CONVERGENCE.value, Status.OK.value)
    is_a_tachyonic = (running_m_a2(p) < 0) & (point.higgs_inputs != interface.POLE_MASS)
    status = where((t.least_sq < 0) | is_a_tachyonic, Status.TACHYON.value, status)
    status = where(mu_sq < 0, Status.NO_EWSB.value, status)
    return where(integration.is_perturbative(high.couplings), status, Status.NON_PERTURBATIVE.value)


@inlined
def _at_high_scale(point: Point, x: Unknowns, route: Route) -> tuple[Running, float]:
    """The couplings get the model's soft terms, where g1 = g2 if the model asks for that."""
    c, ln_high = couplings_at(x.low, log(point.sm.m_z), x.ln_high, route), x.ln_high
    if every(point.high_scale == interface.UNIFICATION):
        c, ln_high = integration.unified(c, ln_high, route)
    soft = soft_terms(c, integration.gauge_coefficients(route, ln_high), point)
    if point.higgs_inputs != interface.SOFT_MASSES:
        soft = conditions.with_higgs_masses(soft, x.h_d, x.h_u)
    return Running(c, soft, 0.0, 0.0), ln_high


@inlined
def _update_scales(
    point: Point, image: Unknowns, work: Workspace, high: Running, mu: float
) -> None:
    """If the inputs are at the stop scale, the masses that fix it are those at that scale."""
    if every(point.high_scale == interface.STOPS):
        set_sfermions(work.at_mz, Running(high.couplings, high.soft, mu, 0.0), image.ln_high)
        image.ln_q = _ln_q(work.at_mz, point)
        image.ln_high = image.ln_q - log(point.scale_factor)
    else:
        image.ln_q = _ln_q(work.at_q, point)


@inlined
def _at_q(
    point: Point, now: Pass, work: Workspace, high: Running, ln_high: float, route: Route
) -> tuple[Running, float]:
    """The electroweak symmetry breaks. This also gives the pass its status."""
    x, image = read(Unknowns, now.guess), now.image
    ln_q, shifts = x.ln_q, (x.mu_shift, x.m_a_shift)
    reached = running_at(high, ln_high, ln_q, route)
    # at first Q is a mere guess, and tadpoles there would mislead
    is_guessed = (now.number == 1) & (point.high_scale != interface.STOPS)
    if some(is_guessed):
        set_sfermions(work.at_q, reached, ln_q)
        ln_q = where(is_guessed, _ln_q(work.at_q, point), ln_q)
        reached = running_at(reached, where(is_guessed, x.ln_q, ln_q), ln_q, route)
    conditions.set_spectrum_at_q(work, point, reached, shifts, ln_q)
    second = read(TwoLoopTerms, now.two_loop)
    if some(now.renews != conditions.KEPT):
        second = conditions.two_loop_terms_at_q(work, now.renews, second)
        write(now.two_loop, second)
    if point.higgs_inputs == interface.SOFT_MASSES:
        p, mu_sq, shifts = conditions.minimum_from_soft_masses(work, point, reached, second)
    else:
        ln_mu = _ln_scale_of(point.mu_scale, point, ln_high, ln_q)
        p, mu_sq, shifts = conditions.minimum_from_mu(work, point, reached, second, shifts, ln_mu)
        image.h_d, image.h_u = _higgs_masses_at_high(high, reached, p, ln_high - ln_q)
    image.mu_shift, image.m_a_shift = shifts
    now.status, image.ln_high = _verdict(point, work.at_q, high, ln_high, p, mu_sq), ln_high
    _update_scales(point, image, work, high, p.mu)
    return p, ln_q


@inlined
def _tan_beta_at_mz(
    point: Point, low: Couplings, at_q: Couplings, ln_high: float, ln_q: float, route: Route
) -> float:
    """If it is given at another scale, its running from there is nearly a fixed factor."""
    if every(point.tan_beta_scale == interface.Z_MASS):
        return point.tan_beta
    there = couplings_at(
        at_q, ln_q, _ln_scale_of(point.tan_beta_scale, point, ln_high, ln_q), route
    )
    return point.tan_beta * (low.v_u / low.v_d) / (there.v_u / there.v_d)


@kernel
def make_pass(point: Point, now: Pass, work: Workspace) -> None:
    """Back at M_Z, the couplings are matched to the Standard Model."""
    x, route, ln_mz = read(Unknowns, now.guess), route_of(point), log(point.sm.m_z)
    high, ln_high = _at_high_scale(point, x, route)
    _record(now.at_high, high, ln_high)
    p, ln_q = _at_q(point, now, work, high, ln_high, route)
    _record(now.at_ewsb, p, ln_q)
    down = running_at(p, ln_q, ln_mz, route)
    down = Running(x.low, down.soft, down.mu, down.b)
    _record(now.at_mz, down, ln_mz)
    set_spectrum_at_mz(work, point, down, now.at_ewsb)
    tan_beta = _tan_beta_at_mz(point, x.low, p.couplings, ln_high, ln_q, route)
    low, m_w = matched_couplings(work, point, (now.m_b, now.m_tau), x.m_w, tan_beta)
    y = now.image
    write(y, Unknowns(low, m_w, y.ln_high, y.ln_q, y.mu_shift, y.m_a_shift, y.h_d, y.h_u))
