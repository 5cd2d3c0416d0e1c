"""What `log`, `log1p` and `atan2` are in lanes, where the C library has none.

Each is good to a few units in the last place. A logarithm that would not be finite is NaN.
"""

import math
from math import copysign, inf, nan, pi, tan

from sutra.numerics.jit import inlined
from sutra.numerics.lanes import near_one, where
from sutra.numerics.special import polynomial

_LN2 = math.log(2)
_ATAN = tuple((-1) ** n / (2 * n + 1) for n in range(1, 11))  # of x^3, x^5 and so on
_ATANH = tuple(map(abs, _ATAN))
_TAN_1, _TAN_2, _TAN_3 = (tan(n * pi / 16) for n in (1, 2, 3))


@inlined
def _logarithm(x: float, less_one: float) -> float:
    """ln(m 2^n) = n ln 2 + 2 atanh((m - 1)/(m + 1)). Near 1, `less_one` has more digits than x."""
    m, n = near_one(x)
    excess = where(n == 0, less_one, m - 1)
    u = excess / (2 + excess)
    value = n * _LN2 + 2 * (u + u * u * u * polynomial(_ATANH, u * u))
    return where((x > 0) & (x < inf), value, nan)


@inlined
def log(x: float) -> float:
    return _logarithm(x, x - 1)


@inlined
def log1p(x: float) -> float:
    return _logarithm(1 + x, x)


@inlined
def atan2(y: float, x: float) -> float:
    """In the first octant, it is the nearest of 0, pi/8 and pi/4, plus a small arc tangent."""
    is_steep = abs(y) > abs(x)
    rise, run = where(is_steep, (abs(x), abs(y)), (abs(y), abs(x)))
    near, slope = where(rise > _TAN_3 * run, (pi / 4, 1.0), (pi / 8, _TAN_2))
    near, slope = where(rise > _TAN_1 * run, (near, slope), (0.0, 0.0))
    u = (rise - slope * run) / max(run + slope * rise, 1e-300)
    angle = near + (u + u * u * u * polynomial(_ATAN, u * u))
    angle = where(is_steep, pi / 2 - angle, angle)
    return copysign(where(x < 0, pi - angle, angle), y)


IN_LANES = {math.log: log, math.log1p: log1p, math.atan2: atan2}
