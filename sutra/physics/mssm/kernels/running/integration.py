"""Integration of the renormalisation group equations in t = ln(Q/GeV).

Several points run side by side, each in its own lane and with its own steps.
"""

from collections.abc import Callable
from math import copysign, inf, log, nan
from typing import Annotated, Any

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.compiler.lanes import WIDTH, gather, scatter, unless_zero
from sutra.numerics.ode import dormand_prince
from sutra.numerics.records import Vector, components, vector
from sutra.numerics.compiler.vectors import reader, write
from sutra.physics.mssm.kernels.interface import Point
from sutra.physics.mssm.kernels.parameters import Couplings, Groups, Running
from sutra.physics.mssm.kernels.running.rge import MSSM_B, beta_all, beta_couplings, strengths

LARGEST_COUPLING = 3.0  # the limit of perturbation theory, as SOFTSUSY has it
LOWEST_UNIFICATION, HIGHEST_UNIFICATION = log(1e4), log(5e17)  # where g1 = g2 is looked for
_LANDAU_RATE = 3.0  # far past that limit; it also bounds the number of steps


@vector
class Route(Vector):
    """What a point's running depends on, besides its parameters."""

    threshold: float  # the t above which there is extra matter
    b_above: Groups
    stride: float


@vector
class _Step(Vector):
    h: float
    b: Groups


class Trip:
    t: float
    end: float
    route: Route


class Runs:
    """A trip for each lane. When it is over, its parameters are in `values`."""

    trips: Annotated[list[Trip], WIDTH]
    values: Annotated[list[Annotated[list[float], len(components(Running))]], WIDTH]
    steps: Annotated[list[Annotated[list[float], len(components(_Step))]], WIDTH]


_STANDSTILL = _Step(0.0, MSSM_B)
_read_couplings, _read_running, _read_route = reader(Couplings), reader(Running), reader(Route)


@inlined
def route_of(point: Point) -> Route:
    extra = Groups(point.extra_b1, point.extra_b2, point.extra_b3)
    has_extra = extra.u1 != 0 or extra.su2 != 0 or extra.su3 != 0
    threshold = log(point.extra_above) if has_extra else inf
    return Route(threshold, MSSM_B + extra, 1.5 * point.tolerance**0.2)


@inlined
def gauge_coefficients(route: Route, t: float) -> Groups:
    return route.b_above if t > route.threshold else MSSM_B


@inlined
def is_perturbative(c: Couplings) -> bool:
    """False for NaN as well."""
    return c.g1 < LARGEST_COUPLING and max(c.g2, c.g3, c.y_t, c.y_b, c.y_tau) < LARGEST_COUPLING


@kernel
def _rate(c: Couplings, b: Groups) -> float:
    """How fast things run. Steps follow it continuously, so masses are continuous in the inputs."""
    k = strengths(c)
    gauge = 0.8 * (abs(b.u1) * k.g1 + abs(b.su2) * k.g2) + (1 + abs(b.su3)) * k.g3
    return float(gauge + 6 * (k.top + k.bottom) + 4 * k.tau)


@kernel
def _plan_step(trip: Trip, c: Couplings) -> _Step:
    """Moves the trip on by a step. Past a Landau pole the step is NaN, and so all else will be."""
    t, end, route = trip.t, trip.end, _read_route(trip.route)
    goal = route.threshold if min(t, end) < route.threshold < max(t, end) else end
    b = gauge_coefficients(route, 0.5 * (t + goal))
    rate = _rate(c, b)
    if not (rate < _LANDAU_RATE and abs(t) + abs(end) < 200):  # also catches NaN
        trip.t = trip.end = 0.0
        return _Step(nan, b)
    h = route.stride / rate
    trip.t = goal if h >= abs(goal - t) else t + copysign(h, goal - t)
    return _Step(trip.t - t, b)


@kernel
def _plan_steps(runs: Runs) -> bool:
    """Whether any lane has a step to take."""
    is_moving = False
    for lane in range(WIDTH):
        trip, step = runs.trips[lane], _STANDSTILL
        if trip.t != trip.end:
            is_moving, step = True, _plan_step(trip, _read_couplings(runs.values[lane]))
        write(runs.steps[lane], step)
    return is_moving


def _integrator(beta: Callable[[Any, Groups], Any], read: Callable[[Any], Any]) -> Any:
    advance = dormand_prince(beta)

    @kernel
    def run(runs: Runs) -> None:
        while _plan_steps(runs):
            y, step = gather(runs.values, read(runs.values[0])), gather(runs.steps, _STANDSTILL)
            scatter(runs.values, unless_zero(step.h, advance(y, step.h, step.b), y))

    return run


# These end every trip: the first for `Couplings` alone, and the second for a whole `Running`.
run_couplings: Callable[[Runs], None] = _integrator(beta_couplings, _read_couplings)
run_all: Callable[[Runs], None] = _integrator(beta_all, _read_running)


@inlined
def depart(runs: Runs, lane: int, values: Any, t: float, end: float, route: Route) -> None:
    write(runs.values[lane], values)
    runs.trips[lane].t, runs.trips[lane].end = t, end
    write(runs.trips[lane].route, route)


@inlined
def arrived(runs: Runs, lane: int) -> Running:
    p: Running = _read_running(runs.values[lane])
    return p


@kernel
def couplings_at(spare: Runs, c: Couplings, t: float, end: float, route: Route) -> Couplings:
    """For one point, on its own."""
    depart(spare, 0, c, t, end, route)
    run_couplings(spare)
    return arrived(spare, 0).couplings


@kernel
def running_at(spare: Runs, p: Running, t: float, end: float, route: Route) -> Running:
    """For one point, on its own."""
    depart(spare, 0, p, t, end, route)
    run_all(spare)
    return arrived(spare, 0)


@kernel
def unified(spare: Runs, c: Couplings, t: float, route: Route) -> tuple[Couplings, float]:
    """A Newton step towards g1 = g2, in 1/g^2, which is nearly linear in t."""
    rate = beta_couplings(c, gauge_coefficients(route, t))
    step = (1 / c.g1**2 - 1 / c.g2**2) / (2 * rate.g1 / c.g1**3 - 2 * rate.g2 / c.g2**3)
    end = max(LOWEST_UNIFICATION, min(HIGHEST_UNIFICATION, t + step))
    if abs(end - t) < 1:  # the step vanishes as the iteration settles, and its error faster still
        return c + (end - t) * rate, end
    return couplings_at(spare, c, t, end, route), end
