"""The two-scale iteration: conditions at M_Z, at Q and at the high scale must hold together.

The scheme is that of Allanach, hep-ph/0104145. Points make their passes side by side, in lanes.
A pass costs what its dearest lane needs, so points wait in a pool until enough need the same.
"""

from typing import Annotated, Any

from sutra.numerics.jit import entry_point, kernel
from sutra.numerics.lanes import WIDTH
from sutra.numerics.memory import enter_lane, leave_lane, read, room_for, write
from sutra.physics.mssm.kernels.convergence import Progress, goes_on, start
from sutra.physics.mssm.kernels.ewsb.two_loop import TwoLoopTerms
from sutra.physics.mssm.kernels.interface import Spectrum, Status
from sutra.physics.mssm.kernels.passes import Pass, make_pass
from sutra.physics.mssm.kernels.workspace import new_point, new_workspace, prepare

_NEEDS = 4  # a first pass, or a later one that renews no two-loop terms, the tadpoles, or all
_PLACES, _FREE = _NEEDS * WIDTH, -1


class _Pool:
    points: Annotated[list[int], _PLACES]  # the index of the point in each place, or _FREE
    states: Annotated[list[Progress], _PLACES]
    admitted: int  # of the points
    chosen: Annotated[list[int], WIDTH]  # the places that are in the lanes
    needing: Annotated[list[int], _NEEDS]


_new_pool, _new_pass = room_for(_Pool), room_for(Pass, in_lanes=True)


@kernel
def _admit(pool: _Pool, points: Any, spectra: Any) -> None:
    for place in range(_PLACES):
        while pool.points[place] == _FREE and pool.admitted < len(points):
            if spectra[pool.admitted].status == Status.OK.value:
                pool.points[place] = pool.admitted
                start(points[pool.admitted], pool.states[place])
            pool.admitted += 1


@kernel
def _need(now: Pass) -> int:
    return 0 if now.number == 1 else 1 + int(now.renews)


@kernel
def _choose(pool: _Pool) -> int:
    """Points with the commonest need, and others if lanes are left. Returns how many."""
    for need in range(_NEEDS):
        pool.needing[need] = 0
    commonest = count = 0
    for place in range(_PLACES):
        if pool.points[place] != _FREE:
            need = _need(pool.states[place].now)
            pool.needing[need] += 1
            commonest = need if pool.needing[need] > pool.needing[commonest] else commonest
    for turn in range(_NEEDS):
        for place in range(_PLACES):
            is_due = _need(pool.states[place].now) == (commonest + turn) % _NEEDS
            if count < WIDTH and pool.points[place] != _FREE and is_due:
                pool.chosen[count], count = place, count + 1
    return count


@kernel
def _finish(last: Pass, out: Spectrum) -> None:
    out.status, out.passes = int(last.status), int(last.number)
    out.at_mz, out.at_ewsb, out.at_high = last.at_mz, last.at_ewsb, last.at_high
    write(out.two_loop, read(TwoLoopTerms, last.two_loop))


@entry_point("the MSSM calculator")
def iterate(points: Any, spectra: Any) -> None:
    """Leaves a status and the running parameters in each spectrum whose status is still OK."""
    pool, point, now, work = _new_pool(), new_point(), _new_pass(), new_workspace()
    prepare(work)
    for place in range(_PLACES):
        pool.points[place] = _FREE
    while True:
        _admit(pool, points, spectra)
        count = _choose(pool)
        if not count:
            return
        for lane in range(WIDTH):  # spare lanes repeat a point, so that they add no case
            place = pool.chosen[min(lane, count - 1)]
            enter_lane(point, lane, points[pool.points[place]])
            enter_lane(now, lane, pool.states[place].now)
        make_pass(point, now, work)
        for lane in range(count):
            place = pool.chosen[lane]
            i, state = pool.points[place], pool.states[place]
            leave_lane(now, lane, state.now)
            if not goes_on(points[i], state):
                _finish(state.now, spectra[i])
                pool.points[place] = _FREE
