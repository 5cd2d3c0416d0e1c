"""The sieve's last test: whether one sextic may have a viable pivot in one cell of phi."""

from math import copysign

from sutra.numerics.jit import inlined, kernel
from sutra.physics.inflaton.kernels.census.tables import SLACK, Windows

type Interval = tuple[float, float]
type Coefficients = tuple[float, float, float, float]  # c3 to c6
_HALVINGS = 12
_PLACED = 1.5  # e-folds: a part of a cell is halved until it reaches no further than this


@inlined
def tail_at(c: Coefficients, x: float) -> tuple[float, float, float]:
    c3, c4, c5, c6 = c
    return (
        x * x * x * (c3 + x * (c4 + x * (c5 + x * c6))),
        x * x * (3 * c3 + x * (4 * c4 + x * (5 * c5 + x * 6 * c6))),
        x * (6 * c3 + x * (12 * c4 + x * (20 * c5 + x * 30 * c6))),
    )


@inlined
def third_within(c: Coefficients, x: float, radius: float) -> float:
    c3, c4, c5, c6 = c
    third = 6 * c3 + x * (24 * c4 + x * (60 * c5 + x * 120 * c6))
    fourth, fifth = 24 * c4 + x * (120 * c5 + x * 360 * c6), 60 * c5 + x * 360 * c6
    return abs(third) + radius * (abs(fourth) + radius * (abs(fifth) + radius * 120 * abs(c6)))


@inlined
def _fits(windows: Windows, v: Interval, slope: Interval, q: Interval) -> bool:
    """Whether V, |V'| and q, each known as an interval, can meet the windows together."""
    v_low = max(v[0], q[0] / windows.a_high, 1e-300)
    v_high = min(v[1], windows.m4_high * windows.epsilon_max)
    if not v_low * (1 - SLACK) < v_high or v_low * (windows.a_low - 3 * windows.epsilon_max) > q[1]:
        return False
    if slope[0] ** 2 * windows.m4_low > 2 * (1 + SLACK) * v_high**3:  # most end here, undivided
        return False
    # the least and the greatest epsilon
    least = max(
        0.5 * (slope[0] / v_high) ** 2, v_low / windows.m4_high, (windows.a_low - q[1] / v_low) / 3
    )
    most = min(
        0.5 * (slope[1] / v_low) ** 2, v_high / windows.m4_low, (windows.a_high - q[0] / v_high) / 3
    )
    return least <= min(most, windows.epsilon_max) * (1 + SLACK)


@kernel
def _may_last(
    c1: float, c2: float, c: Coefficients, x: float, level: float, windows: Windows
) -> bool:
    """Whether the e-folds from x to the end of inflation could be those of a pivot.

    The field is never faster than the steepest V'/V that it has met, which bounds them from
    below. Unless it brakes, it lags behind slow roll by only a few, which bounds them from above.
    """
    w, w_slope, _ = tail_at(c, x)
    slope = c1 + 2 * c2 * x + w_slope
    downhill, rate = -copysign(1.0, slope), (x * (c1 + c2 * x) + w - level) / abs(slope)
    step, efolds, has_braked = 4 / rate, 0.0, False  # `rate` is the least dN/dphi so far
    for _ in range(200):
        x += downhill * step
        w, w_slope, _ = tail_at(c, x)
        own = -downhill * (x * (c1 + c2 * x) + w - level) / (c1 + 2 * c2 * x + w_slope)
        if not own > 0.7:  # epsilon > 1, or past a minimum
            is_sudden = rate * step > 3
            if is_sudden and step > 1e-6:
                x, step = x - downhill * step, 0.25 * step
                continue
            return has_braked or efolds > windows.efolds_low
        has_braked |= own > rate
        own = min(own, rate)
        efolds += step * 2 * own * rate / (own + rate)
        if efolds > windows.efolds_high:
            return False
        rate, step = own, 1.3 * step
    return True


@kernel
def holds_pivot(
    c1: float,
    c2: float,
    c: Coefficients,
    centre: float,
    half_width: float,
    vacuum: Interval,
    windows: Windows,
) -> bool:
    """Halves the cell, depth first, while a part of it still fits."""
    depth = part = 0
    while True:
        half = half_width / (1 << depth) if depth else half_width
        x = centre - half_width + (2 * part + 1) * half
        w, w_slope, w_curvature = tail_at(c, x)
        q, slope = -2 * c2 - w_curvature, abs(c1 + 2 * c2 * x + w_slope)
        spread = half * third_within(c, x, half)
        drift = half * (abs(q) + spread)
        v, sway = x * (c1 + c2 * x) + w, half * (slope + drift)
        heights = v - sway - vacuum[1], v + sway - vacuum[0]
        slopes = max(slope - drift, 0.0), slope + drift
        if q + spread > 0 and _fits(windows, heights, slopes, (max(q - spread, 0.0), q + spread)):
            if half == 0 or depth == _HALVINGS:
                return True
            if half * heights[1] > _PLACED * slopes[0]:
                depth, part = depth + 1, 2 * part
                continue
            is_vague = vacuum[1] - vacuum[0] > 0.05 * heights[0]
            if is_vague or _may_last(c1, c2, c, x, 0.5 * (vacuum[0] + vacuum[1]), windows):
                return True
        while part & 1:
            depth, part = depth - 1, part >> 1
        if depth == 0:
            return False
        part += 1
