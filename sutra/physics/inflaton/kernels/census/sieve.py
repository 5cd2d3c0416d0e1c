"""The census's sieve: which sextics of a lattice could have a viable pivot.

At a viable pivot, q = -V'' confines V and |V'| to narrow windows, and c1 plays no part in q. For
each tail (c3, ..., c6) and each cell of phi, q selects c2, the slope selects c1, and the height
above any possible vacuum is tested last. Every test is a necessary condition over the whole cell.
"""

from functools import cached_property
from math import inf, sqrt
from typing import Any, NamedTuple

import numpy as np

from sutra.arrays import Floats, Integers
from sutra.numerics.jit import entry_point, inlined
from sutra.physics.inflaton.kernels.census.pivot import (
    Coefficients,
    Interval,
    holds_pivot,
    tail_at,
    third_within,
)
from sutra.physics.inflaton.kernels.census.tables import (
    SLACK,
    Tables,
    Windows,
    bin_of,
    make_tables,
    octaves,
)

_HEIGHT, _SLOPE = 0, 1


class Cells(NamedTuple):
    step: float
    each_side: int  # of phi = 0
    vacuum_each_side: int  # those that may hold the vacuum
    half_width: float  # 0 on the grid, where a pivot is a cell's centre


class Tail(NamedTuple):
    """W = c3 phi^3 + ... + c6 phi^6 at each cell's centre, and a bound on |W'''| within a step."""

    phi: Any
    w: Any
    slope: Any
    curvature: Any
    third: Any


class Memo(NamedTuple):
    """The levels of the vacuum, by the rungs of c2 and c1."""

    tail: Any  # the one for which the next two hold
    low: Any
    high: Any


@inlined
def _window_of(tail: Tail, cells: Cells) -> Tail:
    own = slice(
        cells.each_side - cells.vacuum_each_side, cells.each_side + cells.vacuum_each_side + 1
    )
    return Tail(tail.phi[own], tail.w[own], tail.slope[own], tail.curvature[own], tail.third[own])


@inlined
def _possible_heights(tail: Tail, j: int, window: Tail, cells: Cells, windows: Windows) -> int:
    """The octaves of V at a pivot in cell j that some vacuum allows, whatever c1 and c2 are.

    A distance d from the pivot, V(1 + s d - e d^2/2) + R(d) and its derivative must vanish, where
    s and e are small, and the Taylor remainder R depends on the tail alone.
    """
    x, w, slope, curvature = tail.phi[j], tail.w[j], tail.slope[j], tail.curvature[j]
    half, reach = cells.half_width, cells.half_width or cells.step
    e, spread = windows.a_high, half * tail.third[j]
    mask = 0
    for k in range(len(window.phi)):
        d = window.phi[k] - x
        far = abs(d) + half
        steepest = window.curvature[k] - curvature + reach * window.third[k] + spread
        tilt = abs(window.slope[k] - slope - curvature * d) - reach * steepest - spread * far
        depth = w + d * (slope + 0.5 * curvature * d) - window.w[k]
        doubt = 0.5 * (half * half * steepest + spread * far * far) + SLACK * abs(depth)
        s = sqrt(2 * windows.epsilon_max)
        for _ in range(2):  # a low pivot has a gentle slope, which bounds it more tightly
            factor = 1 - far * (s + 0.5 * e * far)
            high = (depth + doubt) / factor if factor > 0 else inf
            s = min(s, sqrt(abs(2 * high / windows.m4_low)))
        low = max(tilt / (s + e * far), (depth - doubt) / (1 + s * far), 0.0)
        low = max(low, (depth + doubt) / factor if factor < 0 else 0.0)
        mask |= octaves(low, high) if steepest >= 0 else 0
    return mask


@inlined
def _vacuum_levels(window: Tail, cells: Cells, c1: float, c2: float) -> Interval:
    """Bounds on V in the vacuum, from the points of the window that may be next to a minimum."""
    reach = (cells.half_width or cells.step) * (1 + SLACK)
    first, last = 1 << 30, -1
    for k in range(len(window.phi)):
        steepest = 2 * c2 + window.curvature[k] + reach * window.third[k]
        is_near = abs(c1 + 2 * c2 * window.phi[k] + window.slope[k]) <= reach * steepest
        first, last = min(first, k if is_near else 1 << 30), max(last, k if is_near else -1)
    low, high, certain = inf, -inf, inf
    for k in range(first, last + 1):
        curvature = 2 * c2 + window.curvature[k]
        steepest = curvature + reach * window.third[k]
        signed = c1 + 2 * c2 * window.phi[k] + window.slope[k]
        slope, lower = abs(signed), min(max(k + (1 if signed < 0 else -1), 0), len(window.phi) - 1)
        if slope <= reach * steepest:
            v = window.phi[k] * (c1 + c2 * window.phi[k]) + window.w[k]
            low, high = min(low, v - 0.5 * cells.half_width**2 * steepest), max(high, v)
            if slope < 0.5 * cells.step * (curvature - cells.step * window.third[k]):
                certain = min(certain, v)  # both neighbours are higher
            beyond = c1 + 2 * c2 * window.phi[lower] + window.slope[lower]
            if cells.half_width and signed * beyond < 0:
                certain = min(certain, v)  # a true minimum lies before the next node downhill
    return low, min(high, certain)


@inlined
def _sift_cell(
    c: Coefficients,
    tail: Tail,
    j: int,
    window: Tail,
    cells: Cells,
    windows: Windows,
    t: Tables,
    memo: Memo,
    number: int,
    passed: Any,
) -> None:
    x, half, spread = tail.phi[j], cells.half_width, cells.half_width * tail.third[j]
    k2 = np.int64(t.c2_below[bin_of(-0.5 * (t.q_max + spread + tail.curvature[j]))]) - 1
    # V' V_3/V^2, which is half the running, is bounded; with V'^2 = 2 V^3/M, so is V from below
    third = max(2 * abs(third_within(c, x, 0.0)) - tail.third[j], 0.0)
    floor = 2 * (third / windows.xi2_max) ** 2 / windows.m4_high
    q_min, possible = floor * (windows.a_low - 3 * windows.epsilon_max) + 1e-300, -1
    if q_min > t.q_max:
        return
    while -2 * t.c2[k2 + 1] - tail.curvature[j] > q_min - spread:
        k2 += 1
        c2, q = t.c2[k2], -2 * t.c2[k2] - tail.curvature[j]
        if q - spread >= t.q_max:
            continue
        least = t.least[bin_of(max(q - spread, q_min))]
        most = t.most[bin_of(min(q + spread, t.q_max))]
        if possible == -1:
            possible = _possible_heights(tail, j, window, cells, windows) & octaves(floor, inf)
            if not possible:
                return
        if not possible & octaves(least[_HEIGHT], most[_HEIGHT]):
            continue
        drift, offset = half * (abs(q) + spread), 2 * c2 * x + tail.slope[j]
        gentlest, steepest = max(least[_SLOPE] - drift, 0.0), most[_SLOPE] + drift
        lowest, highest = least[_HEIGHT] - half * steepest, most[_HEIGHT] + half * steepest
        for low, high in ((-steepest, -gentlest), (gentlest, steepest)):
            for k1 in range(t.c1_below[bin_of(low - offset)], len(t.c1)):
                c1 = t.c1[k1]
                if c1 + offset > high:
                    break
                if memo.tail[k2, k1] != number:
                    memo.tail[k2, k1] = number
                    memo.low[k2, k1], memo.high[k2, k1] = _vacuum_levels(window, cells, c1, c2)
                vacuum, v = (memo.low[k2, k1], memo.high[k2, k1]), x * (c1 + c2 * x) + tail.w[j]
                if (v - vacuum[0] >= lowest) & (v - vacuum[1] <= highest) and not passed[k2, k1]:
                    passed[k2, k1] = holds_pivot(c1, c2, c, x, half, vacuum, windows)


@entry_point("the census")
def _sift(
    tails: Any, cells: Cells, windows: Windows, t: Tables, tail: Tail, memo: Memo, passed: Any
) -> None:
    window = _window_of(tail, cells)
    for i in range(len(tails)):
        c = tails[i, 0], tails[i, 1], tails[i, 2], tails[i, 3]
        for j in range(len(tail.phi)):
            tail.w[j], tail.slope[j], tail.curvature[j] = tail_at(c, tail.phi[j])
        for j in range(len(tail.phi)):
            tail.third[j] = third_within(c, tail.phi[j], cells.step)
        for j in range(len(tail.phi)):
            spread = cells.half_width * tail.third[j]
            if 2 * t.c2[0] - spread <= -tail.curvature[j] <= 2 * t.c2[-2] + t.q_max + spread:
                _sift_cell(c, tail, j, window, cells, windows, t, memo, i, passed[i])


class Sieve:
    def __init__(self, c1: Floats, c2: Floats, cells: Cells, windows: Windows) -> None:
        """`c1` and `c2` are sorted."""
        self.cells, self.windows, self.c1, self.c2 = cells, windows, c1, c2
        self.shape = len(c2), len(c1)

    @cached_property
    def _tables(self) -> Tables:
        """Made where they are used, as they are too large to send to each rank with each task."""
        return make_tables(self.windows, self.c1, self.c2)

    def __call__(self, tails: Floats) -> tuple[Integers, ...]:
        """For rows of (c3, ..., c6): the row, and the rungs of c2 and c1, of each candidate."""
        phi = np.arange(-self.cells.each_side, self.cells.each_side + 1) * self.cells.step
        tail = Tail(phi, *np.empty((4, len(phi))))
        memo = Memo(np.full(self.shape, -1), *np.empty((2, *self.shape)))
        passed = np.zeros((len(tails), *self.shape), dtype=bool)
        _sift(tails, self.cells, self.windows, self._tables, tail, memo, passed)
        return np.unravel_index(np.flatnonzero(passed), passed.shape)
