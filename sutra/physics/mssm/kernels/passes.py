"""One pass of the iteration: what happens to a point at the high scale, at Q and at M_Z.

Each stage takes the parameters that have run to its scale, and fills in its part of the better
unknowns, `state.image`. The first two return the parameters that are to run on.
"""

from math import exp, log, sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.loops import KAPPA
from sutra.numerics.matrices import Vec2
from sutra.numerics.compiler.vectors import write
from sutra.physics.mssm.kernels import interface
from sutra.physics.mssm.kernels.ewsb import conditions
from sutra.physics.mssm.kernels.ewsb.two_loop import read_terms
from sutra.physics.mssm.kernels.interface import AtScale, Point, Spectrum, Status
from sutra.physics.mssm.kernels.matching.couplings import matched_couplings, set_spectrum_at_mz
from sutra.physics.mssm.kernels.parameters import Couplings, Running
from sutra.physics.mssm.kernels.running import integration
from sutra.physics.mssm.kernels.running.boundary import soft_terms
from sutra.physics.mssm.kernels.running.integration import couplings_at, route_of, running_at
from sutra.physics.mssm.kernels.tree.masses import running_m_a2, set_sfermions
from sutra.physics.mssm.kernels.tree.particles import TOP, Tree, read_running
from sutra.physics.mssm.kernels.unknowns import Progress, Unknowns, read_unknowns
from sutra.physics.mssm.kernels.workspace import Workspace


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


@inlined
def _ln_scale_of(choice: float, point: Point, ln_high: float, ln_q: float) -> float:
    """ln of the scale at which an input is given, for a choice in GeV, HIGH or STOPS."""
    if choice > 0:
        return log(choice)
    is_high = choice == interface.HIGH or point.high_scale == interface.STOPS
    return ln_high if is_high else ln_q - log(point.scale_factor)


@inlined
def _verdict(point: Point, t: Tree, high: Running, p: Running, mu_sq: float) -> Status:
    if not integration.is_perturbative(high.couplings):
        return Status.NON_PERTURBATIVE
    if mu_sq < 0:
        return Status.NO_EWSB
    if t.tachyonic or (running_m_a2(p) < 0 and point.higgs_inputs != interface.POLE_MASS):
        return Status.TACHYON
    return Status.OK


@kernel
def at_high_scale(
    c: Couplings, point: Point, state: Progress, work: Workspace, out: Spectrum
) -> Running:
    """The couplings get the model's soft terms, where g1 = g2 if the model asks for that."""
    x, route = read_unknowns(state.mixer.guess), route_of(point)
    ln_high = x.ln_high
    if point.high_scale == interface.UNIFICATION and c.g1 > 0:
        c, ln_high = integration.unified(work.spare_runs, c, ln_high, route)
    soft = soft_terms(c, integration.gauge_coefficients(route, ln_high), point)
    if point.higgs_inputs != interface.SOFT_MASSES:
        soft = conditions.with_higgs_masses(soft, x.h_d, x.h_u)
    state.image.ln_high, high = ln_high, Running(c, soft, 0.0, 0.0)
    _record(out.at_high, high, ln_high)
    return high


@kernel
def _update_scales(
    point: Point, state: Progress, work: Workspace, high: Running, mu: float
) -> None:
    """If the inputs are at the stop scale, the masses that fix it are those at that scale."""
    image = state.image
    if point.high_scale == interface.STOPS:
        set_sfermions(work.at_mz, Running(high.couplings, high.soft, mu, 0.0), image.ln_high)
        image.ln_q = _ln_q(work.at_mz, point)
        image.ln_high = image.ln_q - log(point.scale_factor)
    else:
        image.ln_q = _ln_q(work.at_q, point)


@kernel
def at_q(
    reached: Running, point: Point, state: Progress, work: Workspace, out: Spectrum
) -> Running:
    """The electroweak symmetry breaks. This also gives the pass its status."""
    x, image, route = read_unknowns(state.mixer.guess), state.image, route_of(point)
    ln_high, ln_q, shifts = image.ln_high, x.ln_q, (x.mu_shift, x.m_a_shift)
    if out.passes == 1 and point.high_scale != interface.STOPS:
        set_sfermions(work.at_q, reached, ln_q)  # Q is a guess, and tadpoles there would mislead
        ln_q = _ln_q(work.at_q, point)
        reached = running_at(work.spare_runs, reached, x.ln_q, ln_q, route)
    conditions.set_spectrum_at_q(work, point, reached, shifts, ln_q)
    if state.renews_two_loop:
        in_full = out.passes > 2 or point.higgs_inputs == interface.POLE_MASS
        write(out.two_loop, conditions.two_loop_terms_at_q(work, in_full))
    high, second = read_running(out.at_high.values), read_terms(out.two_loop)
    if point.higgs_inputs == interface.SOFT_MASSES:
        p, mu_sq, shifts = conditions.minimum_from_soft_masses(work, point, reached, second)
    else:
        ln_mu = _ln_scale_of(point.mu_scale, point, ln_high, ln_q)
        p, mu_sq, shifts = conditions.minimum_from_mu(work, point, reached, second, shifts, ln_mu)
        image.h_d, image.h_u = _higgs_masses_at_high(high, reached, p, ln_high - ln_q)
    image.mu_shift, image.m_a_shift = shifts
    _record(out.at_ewsb, p, ln_q)
    out.status = _verdict(point, work.at_q, high, p, mu_sq).value
    is_within = integration.LOWEST_UNIFICATION < ln_high < integration.HIGHEST_UNIFICATION
    if point.high_scale == interface.UNIFICATION and not is_within:
        out.status = out.status or Status.NO_CONVERGENCE.value
    state.ln_q, state.tan_beta = ln_q, point.tan_beta
    if point.tan_beta_scale != interface.Z_MASS:  # its running is nearly a fixed factor
        ln_input = _ln_scale_of(point.tan_beta_scale, point, ln_high, ln_q)
        there = couplings_at(work.spare_runs, p.couplings, ln_q, ln_input, route)
        state.tan_beta *= (x.low.v_u / x.low.v_d) / (there.v_u / there.v_d)
    _update_scales(point, state, work, high, p.mu)
    return p


@kernel
def at_mz(down: Running, point: Point, state: Progress, work: Workspace, out: Spectrum) -> Unknowns:
    """The couplings are matched to the Standard Model. Returns all the better unknowns."""
    x, y = read_unknowns(state.mixer.guess), state.image
    down = Running(x.low, down.soft, down.mu, down.b)
    _record(out.at_mz, down, log(point.sm.m_z))
    set_spectrum_at_mz(work, point, down, out.at_ewsb)
    low, m_w = matched_couplings(work, point, (state.m_b, state.m_tau), x.m_w, state.tan_beta)
    return Unknowns(low, m_w, y.ln_high, y.ln_q, y.mu_shift, y.m_a_shift, y.h_d, y.h_u)
