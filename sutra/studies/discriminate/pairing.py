"""Cross-pairing: N points of each model make N^2 pairs, and the closest of them are found."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sutra.arrays import Floats, Integers
from sutra.search.local.basins import distinct_starts, interleaved, thinned, worth_of_violating
from sutra.search.local.landscape import Norm
from sutra.studies.discriminate.pair import Matches, Pair

_NEIGHBOURS = 3  # the distance in the embedding is only close to the measure, so a few are tried
_EXACT_UP_TO = 10_000_000  # pairs
_FEW = 2_000_000  # pairs; trying all of them is quicker than importing the tree
_OUTSIDE = 2000  # allowed points that are tried as partners of those that are not
_PIECE = 20_000


class Footprint(NamedTuple):
    """The sampled points of one side. Row i of the two sides was drawn together."""

    values: Floats
    allowed: Integers  # rows
    predicted: Integers  # rows with a prediction, allowed or not
    run: Integers


class Candidates(NamedTuple):
    """Pairs of rows of two footprints, closest first."""

    a: Integers
    b: Integers
    delta: Floats

    def take(self, rows: Integers | slice) -> Candidates:
        return Candidates(self.a[rows], self.b[rows], self.delta[rows])


def _ordered(a: Integers, b: Integers, delta: Floats) -> Candidates:
    _, once = np.unique(a * (b.max(initial=0) + 1) + b, return_index=True)
    return Candidates(a, b, delta).take(once[np.argsort(delta[once], kind="stable")])


def _finder(known: Floats, norm: Norm, queries: int) -> Callable[[Floats, float], Integers]:
    """It gives the nearest few rows of `known` for each point, or nearly so if it has leeway."""
    count = min(_NEIGHBOURS, len(known))
    if norm == "euclidean" and queries * len(known) <= _FEW:
        middle = known.mean(axis=0)  # far from the origin, the expanded square would cancel
        moved = known - middle
        squares, twice = (moved * moved).sum(axis=1), 2 * moved.T
        return lambda x, _: np.argpartition(squares - (x - middle) @ twice, count - 1)[:, :count]
    from scipy.spatial import KDTree

    tree, ranks = KDTree(known, balanced_tree=False), list(range(1, count + 1))
    power = 2 if norm == "euclidean" else np.inf
    return lambda x, leeway: tree.query(x, ranks, leeway, power)[1].clip(max=len(known) - 1)


def _partners(pair: Pair, own: Floats, other: Floats) -> tuple[Integers, Floats]:
    """For each row of `own`, the closest row of `other`, and the distance."""
    measure = pair.measure
    # equal points would all share one leaf of the tree, and be tried one by one
    distinct = np.unique(other @ np.cos(np.arange(other.shape[1])), return_index=True)[1]
    other = other[distinct]
    find = _finder(measure.embedded(other), measure.norm, len(own))

    def nearest(points: Floats, leeway: float) -> tuple[Integers, Floats]:
        near = find(measure.embedded(points), leeway)
        delta = measure(points[:, None], other[near])
        return near[np.arange(len(points)), delta.argmin(axis=1)], delta.min(axis=1)

    # An exact search can visit every leaf. With many points, all look only in their own leaf,
    # and the closest of them then look properly.
    is_large = len(own) * len(other) > _EXACT_UP_TO
    pieces = [nearest(x, 1e9 * is_large) for x in np.split(own, range(_PIECE, len(own), _PIECE))]
    partners, distances = map(np.concatenate, zip(*pieces, strict=True))
    if is_large:
        closest = np.argsort(distances, kind="stable")[: max(100, _EXACT_UP_TO // len(other))]
        partners[closest], distances[closest] = nearest(own[closest], 0.0)
    return distinct[partners], distances


def candidates(
    pair: Pair, footprints: list[Footprint], rows: list[Integers], cross_pair: bool
) -> Candidates:
    """Among these rows: each point with its closest partner, or with the one it was drawn with."""
    a, b = pair.compared(footprints[0].values, footprints[1].values)
    rows_a, rows_b = rows
    if not ((cross_pair or any(pair.is_fixed)) and len(rows_a) and len(rows_b)):
        both = np.intersect1d(rows_a, rows_b)
        return _ordered(both, both, pair.measure(a[both], b[both]))
    to_b, from_a = _partners(pair, a[rows_a], b[rows_b])
    to_a, from_b = _partners(pair, b[rows_b], a[rows_a])
    return _ordered(np.r_[rows_a, rows_a[to_a]], np.r_[rows_b[to_b], rows_b], np.r_[from_a, from_b])


def allowed_candidates(pair: Pair, footprints: list[Footprint], cross_pair: bool) -> Candidates:
    return candidates(pair, footprints, [x.allowed for x in footprints], cross_pair)


def _runs(pair: Pair, footprints: list[Footprint], found: Candidates) -> Integers:
    return footprints[1].run[found.b] if pair.is_fixed[0] else footprints[0].run[found.a]


def closest_of_each_run(pair: Pair, footprints: list[Footprint], found: Candidates) -> Matches:
    runs, first = np.unique(_runs(pair, footprints, found), return_index=True)
    a, b = footprints
    return pair.matches(a.values[found.a[first]], b.values[found.b[first]], runs)


def _outside(pair: Pair, footprints: list[Footprint], cross_pair: bool, best: float) -> Candidates:
    """Pairs that would be the closest if they were allowed, most promising first."""
    violations, rows = [], []
    for side, footprint in zip(pair.sides, footprints, strict=True):
        violation = np.zeros(len(footprint.values))
        outside = np.setdiff1d(footprint.predicted, footprint.allowed, assume_unique=True)
        violation[outside] = side.violation(footprint.values[outside]) + 1e-300
        violations.append(violation)
        outside = outside[np.argsort(violation[outside], kind="stable")[thinned(len(outside))]]
        rows.append(np.concatenate([footprint.allowed[:_OUTSIDE], outside]))
    if not any(violation.any() for violation in violations):
        return Candidates(rows[0][:0], rows[1][:0], np.zeros(0))
    compared = pair.compared(*(x.values[own] for x, own in zip(footprints, rows, strict=True)))
    known = [own[np.isfinite(x).all(axis=1)] for own, x in zip(rows, compared, strict=True)]
    if all(map(len, known)):
        found = candidates(pair, footprints, known, cross_pair)
    else:  # no point got as far as predicting them, so only the margins can guide
        count = min(map(len, rows))
        found = Candidates(rows[0][:count], rows[1][:count], np.full(count, np.nan))
    violation = violations[0][found.a] + violations[1][found.b]
    return found.take(worth_of_violating(violation, found.delta, best))


def _cubes(pair: Pair, footprints: list[Footprint], found: Candidates) -> Floats:
    return pair.cube(footprints[0].values[found.a], footprints[1].values[found.b])


def _distinct(pair: Pair, footprints: list[Footprint], found: Candidates) -> Candidates:
    found = found.take(thinned(len(found.a)))
    return found.take(distinct_starts(_cubes(pair, footprints, found)))


def distinct_cubes(pair: Pair, footprints: list[Footprint], found: Candidates) -> Floats:
    """As points of the joint unit cube, one from each basin before a second."""
    return _cubes(pair, footprints, _distinct(pair, footprints, found))


def _independent(pair: Pair, found: Candidates) -> Candidates:
    """With each point in one pair only, as starts that share one cannot confirm each other."""
    used: set[tuple[int, int]] = set()
    kept, sides = [], [i for i in range(2) if not pair.is_fixed[i]]
    for number, rows in enumerate(zip(found.a.tolist(), found.b.tolist(), strict=True)):
        if used.isdisjoint(points := [(i, rows[i]) for i in sides]):
            used.update(points)
            kept.append(number)
    return found.take(np.array(kept, dtype=np.int64))


def starts_from(
    pair: Pair, footprints: list[Footprint], allowed: Candidates, cross_pair: bool
) -> tuple[Floats, Integers]:
    """Starts in the joint unit cube, most promising first, and the run that sampled each."""
    outside = _outside(pair, footprints, cross_pair, allowed.delta.min(initial=np.inf))
    inside, outside = (_distinct(pair, footprints, found) for found in (allowed, outside))
    found = Candidates._make(map(np.concatenate, zip(inside, outside, strict=True)))
    found = _independent(pair, found.take(interleaved(len(inside.a), len(outside.a))))
    return _cubes(pair, footprints, found), _runs(pair, footprints, found)
