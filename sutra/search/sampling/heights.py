"""One number that ranks all points: hits by ln(importance), and the rest by their violation.

A hit is an allowed point whose importance is above zero.
"""

import numpy as np

from sutra.arrays import Flags, Floats

_LOWEST_HIT = -1e100
MISS = -1e200  # the height of an allowed point that is no hit


def heights_of(log_importance: Floats, violation: Floats) -> Floats:
    with np.errstate(over="ignore"):
        misses = MISS * (1 + violation)
    return np.where(log_importance > -np.inf, log_importance.clip(_LOWEST_HIT, 1e100), misses)


def is_hit(heights: Floats) -> Flags:
    return heights > MISS


def is_above(heights: Floats | float, others: Floats, by: float) -> Flags:
    """By this much in ln(importance), or by a far smaller share of the violation."""
    finite = np.maximum(others, -1e300)
    # A limit that is missed by far, or is not yet known, adds nearly 1 to the violation. Only the
    # distance from a whole number says how much there is to gain.
    violation = finite / MISS
    scale = -MISS * (0.03 * np.abs(violation - np.round(violation)) + 1e-13)
    return heights > finite + by * np.where(is_hit(others), 1, scale)
