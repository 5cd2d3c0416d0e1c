"""One point's way through the iteration: where each pass starts, and which is the last."""

from math import inf

from sutra.numerics.anderson import Mixer, advance, mismatch
from sutra.numerics.jit import kernel
from sutra.numerics.memory import read, write
from sutra.physics.mssm.kernels import unknowns
from sutra.physics.mssm.kernels.ewsb.conditions import ALL_TERMS, KEPT, TADPOLES
from sutra.physics.mssm.kernels.ewsb.two_loop import NO_TERMS
from sutra.physics.mssm.kernels.interface import POLE_MASS, SOFT_MASSES, STOPS, Point, Status
from sutra.physics.mssm.kernels.matching.light_fermions import masses_at_mz
from sutra.physics.mssm.kernels.parameters import Running
from sutra.physics.mssm.kernels.passes import Pass
from sutra.physics.mssm.kernels.unknowns import Unknowns

MAX_PASSES = 60


class Progress:
    now: Pass  # the one that is to be made, or has just been
    mixer: Mixer
    staleness: float  # the distance in the last pass that renewed the two-loop terms
    distance: float  # between the unknowns and their image, in the last pass
    retreats: int  # from a Landau pole


@kernel
def start(point: Point, state: Progress) -> None:
    now, light_masses = state.now, masses_at_mz(point.sm)
    x = unknowns.first_guess(point, light_masses)
    write(state.mixer.guess, x)
    write(now.guess, x)
    write(now.image, x)
    write(now.two_loop, NO_TERMS)
    now.m_b, now.m_tau = light_masses
    now.number, now.renews = 1, KEPT
    state.mixer.count = state.retreats = 0
    state.distance = state.staleness = inf


@kernel
def _retreats_in_vain(state: Progress) -> bool:
    """A Landau pole may be the guess's fault: step back from it, and see if it returns."""
    state.now.status, state.mixer.count = Status.NON_PERTURBATIVE.value, 0
    state.retreats += 1
    x, shrink = read(Unknowns, state.mixer.guess), 1 - 0.03 * state.retreats
    write(state.mixer.guess, unknowns.further_from_landau_pole(x, shrink))
    return state.retreats > 4


@kernel
def _are_two_loop_terms_fresh(state: Progress, distance: float, limit: float) -> bool:
    """Whether they come from unknowns within `limit` of the solution. Also plans their renewal.

    They are dear and small, so most points compute them twice: the tadpoles in the second pass,
    and all terms once the next pass is expected to start within the limit.
    """
    now = state.now
    if now.renews != KEPT:
        state.staleness = distance if now.number > 2 else max(distance, 1e-2)
    is_stale = state.staleness >= min(limit, 1e-2)
    is_worthwhile = distance < max(10 * limit, 0.01 * state.staleness)
    now.renews = TADPOLES if now.number == 1 else ALL_TERMS if is_stale and is_worthwhile else KEPT
    return not is_stale


@kernel
def _has_converged(point: Point, state: Progress, distance: float) -> bool:
    """If it has not, this plans the two-loop terms of the next pass."""
    now, is_ok = state.now, state.now.status == Status.OK.value
    goal = 0.2 * point.tolerance if is_ok else 1e-4
    if point.high_scale == STOPS and point.higgs_inputs != SOFT_MASSES:
        # With all inputs at Q, the two-loop terms reach the couplings only at three loops. So they
        # wait for one last pass.
        was_last = now.renews != KEPT
        now.renews = ALL_TERMS if now.number > 1 and is_ok and distance < 5 * goal else KEPT
        return was_last or (distance < goal and not is_ok)
    are_fresh = _are_two_loop_terms_fresh(state, distance, 50 * goal)
    if now.renews == TADPOLES and point.higgs_inputs == POLE_MASS:  # m_A needs the matrix too
        now.renews = ALL_TERMS
    return are_fresh and distance < goal


@kernel
def _was_last(point: Point, state: Progress) -> bool:
    """If the pass was not, this leaves the next one's unknowns in the mixer."""
    mixer, now, image = state.mixer, state.now, read(Unknowns, state.now.image)
    if not read(Running, now.at_high.values).couplings.g1 > 0:
        return _retreats_in_vain(state)
    if mixer.count == 0:
        write(mixer.weight, unknowns.weights(image, point, read(Running, now.at_ewsb.values)))
    write(mixer.image, image)
    distance, is_ok = mismatch(mixer), now.status == Status.OK.value
    if _has_converged(point, state, distance):
        return True
    if not distance < inf or now.number >= (MAX_PASSES if is_ok else MAX_PASSES // 2):
        now.status = now.status or Status.NO_CONVERGENCE.value
        return True
    if distance > state.distance:  # the history misleads, so start it again
        mixer.count = 0
    state.distance = distance
    advance(mixer)
    if now.number == 1:  # the first pass leaves out the two-loop terms, so it would mislead
        mixer.count = 0
    return False


@kernel
def goes_on(point: Point, state: Progress) -> bool:
    """After a pass: whether another is needed, which `state.now` is then ready for."""
    if _was_last(point, state):
        return False
    write(state.now.guess, read(Unknowns, state.mixer.guess))
    state.now.number += 1
    return True
