"""Where searches ended, and which of them ended in the same minimum."""

from typing import Any, NamedTuple

import numpy as np

from sutra.arrays import Arrays, Flags, Floats, Integers, rows_of
from sutra.search.local.landscape import ROUNDING, Landscape

# In the unit cube. Where predictions are less exact, so is the place of a shallow minimum.
_SAME_PLACE, _ABOUT_THE_SAME_PLACE = 0.02, 0.1


class Ends:
    """A row for each search. Without an allowed point, `value` is infinite."""

    def __init__(self, columns: Arrays) -> None:
        self.columns = columns

        def column(name: str, kind: type) -> Any:
            return columns.get(name, np.zeros(0, dtype=kind))

        self.value: Floats = column("value", float)
        self.point: Floats = column("point", float)
        self.details: Floats = column("details", float)
        self.matters: Flags = column("matters", bool)  # these four are as in `Outcome`
        self.converged: Flags = column("converged", bool)
        self.is_regular: Flags = column("is_regular", bool)
        self.at_edge: Flags = column("at_edge", bool)
        # The independent start that it goes back to. Searches that go on from where another
        # ended have that one's start, and so cannot confirm it.
        self.start: Integers = column("start", int)
        self.first_value: Floats = column("first_value", float)  # where it began
        self.kind: Integers = column("kind", int)
        self.cost: Integers = column("cost", int)  # in evaluations
        self.evaluations: Integers = column("evaluations", int)  # the run's, at its end

    def __len__(self) -> int:
        return len(self.value)

    def take(self, rows: Any) -> Ends:
        return Ends(rows_of(self.columns, rows))

    def best_of_each_start(self) -> Ends:
        order = np.lexsort((self.value, self.start))
        return self.take(order[np.unique(self.start[order], return_index=True)[1]])


def resolution(landscape: Landscape, ends: Ends) -> float:
    """The least difference between two values that counts.

    It is a share of how far the searches came down, so no scale or offset changes what agrees.
    """
    best, firsts = ends.value.min(), ends.first_value[np.isfinite(ends.first_value)][:16]
    drop = np.quantile(np.abs(firsts - best), 0.5, method="lower") if len(firsts) else 0.0
    least = (1e-6 if landscape.is_exact else 1e-4) * drop
    if landscape.norm != "value":  # a norm has a true zero, so its ratios mean something too
        least = min((1e-4 if landscape.is_exact else 1e-3) * drop, 1e-3 * best)
    return float(max(least + 64 * ROUNDING * abs(best), landscape.enough, landscape.alike))


class Minima(NamedTuple):
    """Distinct minima, best first."""

    best: Ends  # the search that got lowest in each
    starts: list[int]  # how many independent starts led to each
    as_low: int  # the starts that led to the best value, in any place


def distinct_minima(landscape: Landscape, ends: Ends, most: int = 100) -> Minima:
    """Two searches found the same one if they have the same value in the same place."""
    if not np.isfinite(ends.value).any():
        return Minima(ends.take(slice(0)), [], 0)
    least = resolution(landscape, ends)
    left = np.argsort(ends.value, kind="stable")[: np.isfinite(ends.value).sum()]
    near_enough = _SAME_PLACE if landscape.is_exact else _ABOUT_THE_SAME_PLACE
    reach = np.where(landscape.is_discrete, landscape.spacing / 2, near_enough)
    rows, counts = list[int](), list[int]()
    while len(left) and len(rows) < most:
        first = left[0]
        near = left[: np.searchsorted(ends.value[left], ends.value[first] + least, "right")]
        # on a plateau nothing matters, and no search confirms another
        axes = ends.matters[first] | ~ends.matters[first].any()
        is_same = (np.abs(ends.point[near] - ends.point[first]) < reach)[:, axes].all(axis=1)
        same = near[is_same]
        if not rows or ends.converged[same].any():
            rows.append(first)
            counts.append(len(set(ends.start[same].tolist())))
        left = np.concatenate([near[~is_same], left[len(near) :]])
    as_low = set(ends.start[ends.value <= ends.value.min() + least].tolist())
    return Minima(ends.take(np.array(rows, dtype=np.int64)), counts, len(as_low))
