"""The census's sieve: which sextics of a lattice could have a viable pivot.

With q = -V'', a = (1 - n_s)/2 and M = m_*^4, a pivot has q = V (a - 3 epsilon), V = M epsilon and
V'^2 = 2 epsilon V^2. So q, in which c1 plays no part, confines V and |V'| to narrow windows. For
each
(c3, ..., c6) and each cell of phi, q selects c2, the slope selects c1, and the height above any
possible vacuum is tested last. Every test is a necessary condition over the whole cell.
"""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from sutra.arrays import Floats, Integers
from sutra.physics.jit import entry_point, inlined, kernel

_BIN_SHIFT = 46  # a float's sign, exponent and six more bits name its bin
_SLACK = 1e-6


class Windows(NamedTuple):
    """What the criteria allow at a pivot."""

    a_low: float
    a_high: float
    m4_low: float
    m4_high: float
    epsilon_max: float


class Cells(NamedTuple):
    step: float
    count: int  # on each side of 0
    vacuum_count: int  # likewise, for those that may hold the vacuum
    half_width: float  # 0 on the grid, where a pivot is a cell's centre


class Tail(NamedTuple):
    """W = c3 phi^3 + ... + c6 phi^6 at each cell's centre, and a bound on |W'''| within a step of
    it."""

    phi: Any
    w: Any
    slope: Any
    curvature: Any
    third: Any


def _bounds_by_bin(windows: Windows) -> tuple[float, Floats]:
    """The largest q, and for each bin of q up to it: the least and the greatest |V'|."""
    a_low, a_high, m4_low, m4_high, epsilon_max = windows
    epsilon = min(epsilon_max, a_high / 6)
    q_max = m4_high * epsilon * (a_high - 3 * epsilon) * (1 + _SLACK)
    count = (np.float64(q_max).view(np.int64) >> _BIN_SHIFT) + 1
    edges = (np.arange(count + 1) << _BIN_SHIFT).view(np.float64)
    v_low, v_high = edges[:-1] / a_high, np.full(count, m4_high * epsilon_max)
    with np.errstate(under="ignore"):
        for _ in range(30):
            v_low = edges[:-1] / (a_high - 3 * np.minimum(v_low / m4_high, epsilon_max))
            v_high = np.minimum(
                v_high, edges[1:] / (a_low - 3 * np.minimum(v_high / m4_low, epsilon_max))
            )
        slope_low = v_low * np.sqrt(2 * v_low / m4_high)
        slope_high = v_high * np.sqrt(2 * np.minimum(v_high / m4_low, epsilon_max))
    return q_max, np.column_stack([slope_low * (1 - _SLACK), slope_high * (1 + _SLACK)])


def _rungs_by_bin(rungs: Floats) -> Any:
    """For each bin of floats, how many rungs lie below all of it."""
    bins = np.arange(1 << (64 - _BIN_SHIFT), dtype=np.uint64)
    is_negative = bins >> np.uint64(63 - _BIN_SHIFT)
    lowest = (((bins + is_negative) << np.uint64(_BIN_SHIFT)) - is_negative).view(np.float64)
    return np.searchsorted(rungs, lowest).astype(np.int32)


@inlined
def _bin(x: float) -> Any:
    return np.float64(x).view(np.uint64) >> np.uint64(_BIN_SHIFT)


@kernel
def _set_tail(tail: Tail, c: Any, step: float) -> None:
    c3, c4, c5, c6 = c
    for j in range(len(tail.phi)):
        x = tail.phi[j]
        tail.w[j] = x * x * x * (c3 + x * (c4 + x * (c5 + x * c6)))
        tail.slope[j] = x * x * (3 * c3 + x * (4 * c4 + x * (5 * c5 + x * 6 * c6)))
        tail.curvature[j] = x * (6 * c3 + x * (12 * c4 + x * (20 * c5 + x * 30 * c6)))
        third = 6 * c3 + x * (24 * c4 + x * (60 * c5 + x * 120 * c6))
        fourth, fifth = 24 * c4 + x * (120 * c5 + x * 360 * c6), 120 * c5 + x * 720 * c6
        tail.third[j] = abs(third) + step * (
            abs(fourth) + step * (abs(fifth) + step * 120 * abs(c6))
        )


@kernel
def _vacuum_levels(tail: Tail, cells: Cells, c1: float, c2: float) -> tuple[float, float]:
    """The least and the greatest V at a point of the vacuum window that may be next to a
    minimum."""
    reach, first = cells.half_width or cells.step, cells.count - cells.vacuum_count
    phi, slopes, curvatures, thirds = (
        tail.phi[first:],
        tail.slope[first:],
        tail.curvature[first:],
        tail.third[first:],
    )
    lowest, highest = 2 * cells.vacuum_count + 1, -1
    for j in range(lowest):
        steepest = 2 * c2 + curvatures[j] + reach * thirds[j]
        is_near = abs(c1 + 2 * c2 * phi[j] + slopes[j]) <= reach * steepest * (1 + _SLACK)
        lowest, highest = min(lowest, j if is_near else 1 << 30), max(highest, j if is_near else -1)
    low, high = inf, -inf
    for j in range(lowest, highest + 1):
        steepest = 2 * c2 + curvatures[j] + reach * thirds[j]
        if abs(c1 + 2 * c2 * phi[j] + slopes[j]) <= reach * steepest * (1 + _SLACK):
            v = phi[j] * (c1 + c2 * phi[j]) + tail.w[first + j]
            low, high = min(low, v - 0.5 * cells.half_width**2 * steepest), max(high, v)
    return low, high


@inlined
def _fits(
    windows: Windows, v: tuple[float, float], slope: tuple[float, float], q: tuple[float, float]
) -> bool:
    """Whether V, |V'| and q, each known as an interval, can meet the windows together."""
    v_low, v_high = (
        max(v[0], q[0] / windows.a_high),
        min(v[1], windows.m4_high * windows.epsilon_max),
    )
    if not 0 <= v_low * (1 - _SLACK) < v_high:
        return False
    least = max(0.5 * (slope[0] / v_high) ** 2, v_low / windows.m4_high)
    most = min(
        0.5 * (slope[1] / (v_low + 1e-300)) ** 2, v_high / windows.m4_low, windows.epsilon_max
    )
    least, most = (
        max(least, (windows.a_low - q[1] / (v_low + 1e-300)) / 3),
        min(most, (windows.a_high - q[0] / v_high) / 3),
    )
    return least <= most * (1 + _SLACK) + 1e-12


class Lattice(NamedTuple):
    """Sorted values, each list ending in infinity, with their tables from `_rungs_by_bin`."""

    c1: Any
    c2: Any
    c1_by_bin: Any
    c2_by_bin: Any


class Memo(NamedTuple):
    """By (c1, c2), for the tail in hand."""

    stamp: Any  # the tail for which the next two hold
    low: Any
    high: Any


@kernel
def _sift_cell(
    tail: Tail,
    j: int,
    cells: Cells,
    windows: Windows,
    q_max: float,
    slopes: Any,
    lattice: Lattice,
    memo: Memo,
    stamp: int,
    passed: Any,
) -> None:
    x, half, spread = tail.phi[j], cells.half_width, cells.half_width * tail.third[j]
    k2 = lattice.c2_by_bin[_bin(-0.5 * (q_max + spread + tail.curvature[j]))]
    while -2 * lattice.c2[k2] - tail.curvature[j] > -spread:
        q = -2 * lattice.c2[k2] - tail.curvature[j]
        c2, q_range = lattice.c2[k2], (max(q - spread, 0.0), min(q + spread, q_max))
        if q_range[0] < q_max:
            drift, offset = half * (abs(q) + spread), 2 * c2 * x + tail.slope[j]
            least, most = slopes[_bin(q_range[0]), 0] - drift, slopes[_bin(q_range[1]), 1] + drift
            k1 = lattice.c1_by_bin[_bin(-most - offset)]
            while lattice.c1[k1] + offset <= most:
                c1, slope = lattice.c1[k1], abs(lattice.c1[k1] + offset)
                if least <= slope <= most:
                    if memo.stamp[k1, k2] != stamp:
                        memo.stamp[k1, k2] = stamp
                        memo.low[k1, k2], memo.high[k1, k2] = _vacuum_levels(tail, cells, c1, c2)
                    v, sway = x * (c1 + c2 * x) + tail.w[j], half * (slope + drift)
                    heights = v - sway - memo.high[k1, k2], v + sway - memo.low[k1, k2]
                    if _fits(windows, heights, (max(slope - drift, 0.0), slope + drift), q_range):
                        passed[k1, k2] = True
                k1 += 1
        k2 += 1


@entry_point("the census")
def _sift(
    tails: Any,
    cells: Cells,
    windows: Windows,
    q_max: float,
    slopes: Any,
    lattice: Lattice,
    tail: Tail,
    memo: Memo,
    passed: Any,
) -> None:
    for i in range(len(tails)):
        _set_tail(tail, tails[i], cells.step)
        least, most = 2 * lattice.c2[0], 2 * lattice.c2[-2]
        for j in range(len(tail.phi)):
            spread = cells.half_width * tail.third[j]
            if least - spread <= -tail.curvature[j] <= most + q_max + spread:
                _sift_cell(tail, j, cells, windows, q_max, slopes, lattice, memo, i, passed[i])


class Sieve:
    def __init__(self, c1: Floats, c2: Floats, cells: Cells, windows: Windows) -> None:
        """`c1` and `c2` are sorted."""
        self.cells, self.windows, self.shape = cells, windows, (len(c1), len(c2))
        self.bounds = _bounds_by_bin(windows)
        self.lattice = Lattice(
            np.append(c1, inf), np.append(c2, inf), _rungs_by_bin(c1), _rungs_by_bin(c2)
        )

    def __call__(self, tails: Floats) -> tuple[Integers, ...]:
        """For rows of (c3, ..., c6): the row, and the rungs of c1 and c2, of each candidate."""
        phi = np.arange(-self.cells.count, self.cells.count + 1) * self.cells.step
        tail = Tail(phi, *np.empty((4, len(phi))))
        memo = Memo(np.full(self.shape, -1), *np.empty((2, *self.shape)))
        passed = np.zeros((len(tails), *self.shape), dtype=bool)
        _sift(tails, self.cells, self.windows, *self.bounds, self.lattice, tail, memo, passed)
        return np.unravel_index(np.flatnonzero(passed), passed.shape)
