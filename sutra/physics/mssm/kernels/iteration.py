"""The two-scale iteration: conditions at M_Z, at Q and at the high scale must hold together.

The scheme is that of Allanach, hep-ph/0104145. Several points are solved at once, so that they can
run between the scales side by side. A point that is done gives its lane to the next.
"""

from math import inf, log
from typing import Annotated, Any

from sutra.numerics.anderson import advance, mismatch
from sutra.numerics.jit import kernel
from sutra.numerics.compiler.lanes import WIDTH
from sutra.numerics.compiler.vectors import write
from sutra.physics.mssm.kernels import passes, unknowns
from sutra.physics.mssm.kernels.ewsb.two_loop import NO_TERMS
from sutra.physics.mssm.kernels.interface import SOFT_MASSES, STOPS, Point, Spectrum, Status
from sutra.physics.mssm.kernels.matching.light_fermions import masses_at_mz
from sutra.physics.mssm.kernels.running import integration
from sutra.physics.mssm.kernels.running.integration import Runs, arrived, depart, route_of
from sutra.physics.mssm.kernels.tree.particles import read_running
from sutra.physics.mssm.kernels.unknowns import Progress, Unknowns, read_unknowns
from sutra.physics.mssm.kernels.workspace import Workspace

MAX_PASSES = 60
_LEAVING_MZ, _AT_HIGH_SCALE, _AT_Q, _AT_MZ = range(4)  # the stages of a pass


class Lanes:
    progress: Annotated[list[Progress], WIDTH]
    runs: Runs


@kernel
def _start(point: Point, state: Progress, out: Spectrum) -> None:
    light_masses = masses_at_mz(point.sm)
    x = unknowns.first_guess(point, light_masses)
    write(state.mixer.guess, x)
    write(state.image, x)
    write(out.two_loop, NO_TERMS)
    state.m_b, state.m_tau = light_masses
    state.mixer.count = state.renews_two_loop = state.retreats = out.passes = 0
    state.distance = state.staleness = inf


@kernel
def _are_two_loop_terms_fresh(state: Progress, distance: float, limit: float, passes: int) -> bool:
    """Whether they come from unknowns within `limit` of the solution. Also plans their renewal.

    They are dear and small, so most points compute them twice: in the second pass, and again
    once the next pass is expected to start within the limit.
    """
    if state.renews_two_loop:
        state.staleness = distance if passes > 2 else max(distance, 1e-2)
    is_stale = state.staleness >= min(limit, 1e-2)
    is_worthwhile = distance < max(10 * limit, 0.01 * state.staleness)
    state.renews_two_loop = passes == 1 or (is_stale and is_worthwhile)
    return not is_stale


@kernel
def _is_done(image: Unknowns, point: Point, state: Progress, out: Spectrum) -> bool:
    """After a pass: whether it was the last. If not, this chooses where the next starts."""
    mixer, is_ok = state.mixer, out.status == Status.OK.value
    if not read_running(out.at_high.values).couplings.g1 > 0:
        # A Landau pole may be the guess's fault: step back from it, and see if it returns.
        out.status, mixer.count = Status.NON_PERTURBATIVE.value, 0
        state.retreats += 1
        shrink = 1 - 0.03 * state.retreats
        write(mixer.guess, unknowns.further_from_landau_pole(read_unknowns(mixer.guess), shrink))
        return state.retreats > 4
    if mixer.count == 0:
        write(mixer.weight, unknowns.weights(image, point, read_running(out.at_ewsb.values)))
    write(mixer.image, image)
    distance = mismatch(mixer)
    goal = 0.2 * point.tolerance if is_ok else 1e-4
    if point.high_scale == STOPS and point.higgs_inputs != SOFT_MASSES:
        # With all inputs at Q, the two-loop terms reach the couplings only at three loops. So they
        # wait for one last pass.
        if state.renews_two_loop or (distance < goal and not is_ok):
            return True
        state.renews_two_loop = out.passes > 1 and is_ok and distance < 5 * goal
    elif _are_two_loop_terms_fresh(state, distance, 50 * goal, out.passes) and distance < goal:
        return True
    if not distance < inf or out.passes >= (MAX_PASSES if is_ok else MAX_PASSES // 2):
        out.status = out.status or Status.NO_CONVERGENCE.value
        return True
    if distance > state.distance:  # the history misleads, so start it again
        mixer.count = 0
    state.distance = distance
    advance(mixer)
    if out.passes == 1:  # the first pass leaves out the two-loop terms, so it would mislead
        mixer.count = 0
    return False


@kernel
def _advance(
    stage: int, lane: int, lanes: Lanes, point: Point, work: Workspace, out: Spectrum
) -> None:
    """Takes the point in this lane through a stage, and sends it on to the next."""
    state, runs, route = lanes.progress[lane], lanes.runs, route_of(point)
    x, p, ln_mz = read_unknowns(state.mixer.guess), arrived(runs, lane), log(point.sm.m_z)
    if stage == _LEAVING_MZ:
        out.passes += 1
        depart(runs, lane, x.low, ln_mz, x.ln_high, route)
    elif stage == _AT_HIGH_SCALE:
        p = passes.at_high_scale(p.couplings, point, state, work, out)
        depart(runs, lane, p, state.image.ln_high, x.ln_q, route)
    elif stage == _AT_Q:
        p = passes.at_q(p, point, state, work, out)
        depart(runs, lane, p, state.ln_q, ln_mz, route)
    elif _is_done(passes.at_mz(p, point, state, work, out), point, state, out):
        state.index = -1


@kernel
def solve(points: Any, lanes: Lanes, work: Workspace, spectra: Any) -> None:
    """Leaves a status and the running parameters in each spectrum whose status is still OK."""
    waiting = 0
    for lane in range(WIDTH):
        lanes.progress[lane].index = -1
    while True:
        busy = 0
        for lane in range(WIDTH):
            state = lanes.progress[lane]
            while state.index < 0 and waiting < len(points):
                if spectra[waiting].status == Status.OK.value:
                    state.index = waiting
                    _start(points[waiting], state, spectra[waiting])
                waiting += 1
            busy += state.index >= 0
        if not busy:
            return
        for stage in range(_AT_MZ + 1):
            for lane in range(WIDTH):
                i = lanes.progress[lane].index
                if i >= 0:
                    _advance(stage, lane, lanes, points[i], work, spectra[i])
            if stage == _LEAVING_MZ:
                integration.run_couplings(lanes.runs)
            else:
                integration.run_all(lanes.runs)
