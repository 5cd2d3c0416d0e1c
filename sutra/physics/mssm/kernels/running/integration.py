"""The renormalisation group equations, integrated in t = ln(Q/GeV) with each lane's own steps."""

from collections.abc import Callable
from math import copysign, inf, log, nan
from typing import Any, NamedTuple

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import Mask, some, where
from sutra.numerics.ode import dormand_prince
from sutra.physics.mssm.kernels.interface import Point
from sutra.physics.mssm.kernels.parameters import Couplings, Groups, Running
from sutra.physics.mssm.kernels.running.rge import MSSM_B, beta_all, beta_couplings, strengths

LARGEST_COUPLING = 3.0  # the limit of perturbation theory, as SOFTSUSY has it
LOWEST_UNIFICATION, HIGHEST_UNIFICATION = log(1e4), log(5e17)  # where g1 = g2 is looked for
_LANDAU_RATE = 3.0  # far past that limit; it also bounds the number of steps


class Route(NamedTuple):
    """What a point's running depends on, besides its parameters."""

    threshold: float  # the t above which there is extra matter
    b_above: Groups
    stride: float


@kernel
def route_of(point: Point) -> Route:
    extra = Groups(point.extra_b1, point.extra_b2, point.extra_b3)
    has_extra = (extra.u1 != 0) | (extra.su2 != 0) | (extra.su3 != 0)
    threshold = where(has_extra, log(point.extra_above), inf)
    return Route(threshold, MSSM_B + extra, 1.5 * point.tolerance**0.2)


@inlined
def gauge_coefficients(route: Route, t: float) -> Groups:
    return where(t > route.threshold, route.b_above, MSSM_B)


@inlined
def is_perturbative(c: Couplings) -> Mask:
    """False for NaN as well."""
    return max(c.g1, c.g2, c.g3, c.y_t, c.y_b, c.y_tau) < LARGEST_COUPLING


@kernel
def _rate(c: Couplings, b: Groups) -> float:
    """How fast things run. Steps follow it continuously, so masses are continuous in the inputs."""
    k = strengths(c)
    gauge = 0.8 * (abs(b.u1) * k.g1 + abs(b.su2) * k.g2) + (1 + abs(b.su3)) * k.g3
    return gauge + 6 * (k.top + k.bottom) + 4 * k.tau


@kernel
def _next_stop(c: Couplings, t: float, end: float, route: Route) -> tuple[float, Groups]:
    """Where the next step ends, and its gauge coefficients. Past a Landau pole it ends at NaN."""
    crosses = (min(t, end) < route.threshold) & (route.threshold < max(t, end))
    goal = where(crosses, route.threshold, end)
    b = gauge_coefficients(route, 0.5 * (t + goal))
    rate = _rate(c, b)
    h = route.stride / rate
    stop = where(h >= abs(goal - t), goal, t + copysign(h, goal - t))
    return where((rate < _LANDAU_RATE) & (abs(t) + abs(end) < 200), stop, nan), b


def _integrator(beta: Callable[[Any, Groups], Any], couplings_of: Callable[[Any], Any]) -> Any:
    advance = dormand_prince(beta)

    @kernel
    def run(y: Any, t: float, end: float, route: Route) -> Any:
        is_moving = t != end
        while some(is_moving):
            stop, b = _next_stop(couplings_of(y), t, end, route)
            y = where(is_moving, advance(y, stop - t, b), y)
            t, is_moving = stop, is_moving & (abs(end - stop) > 0)
        return y

    return run


# These take parameters from t to `end`. Past a Landau pole, all of them are NaN.
couplings_at: Callable[[Couplings, float, float, Route], Couplings]
running_at: Callable[[Running, float, float, Route], Running]
couplings_at = _integrator(beta_couplings, inlined(lambda c: c))
running_at = _integrator(beta_all, inlined(lambda p: p.couplings))


@kernel
def unified(c: Couplings, t: float, route: Route) -> tuple[Couplings, float]:
    """A Newton step towards g1 = g2, in 1/g^2, which is nearly linear in t."""
    rate = beta_couplings(c, gauge_coefficients(route, t))
    step = (1 / c.g1**2 - 1 / c.g2**2) / (2 * rate.g1 / c.g1**3 - 2 * rate.g2 / c.g2**3)
    end = max(LOWEST_UNIFICATION, min(HIGHEST_UNIFICATION, t + step))
    # the step vanishes as the iteration settles, and the error of a straight line faster still
    is_short = abs(end - t) < 1
    far = couplings_at(c, t, where(is_short, t, end), route)
    return where(is_short, c + (end - t) * rate, far), end
