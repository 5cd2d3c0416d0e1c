"""Which observables to measure: the k whose largest relative difference cannot be made small.

Every allowed pair that has been seen is a witness: it bounds the worth of every set from above.
The set with the highest bound is minimised afresh, which adds witnesses, until the leader is a
set that has been minimised already.
"""

from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np
import pyarrow as pa

from sutra.arrays import Arrays, Floats, Integers, stacked
from sutra.runs.run import Run
from sutra.search.local.ends import Ends
from sutra.studies.discriminate.measures import Largest, relative_difference
from sutra.studies.discriminate.pair import Pair
from sutra.studies.discriminate.pairing import Footprint, allowed_candidates, distinct_cubes
from sutra.studies.minimising.stages import descend_all

_ALL_SETS_UP_TO = 60_000  # past it, sets are grown from the best smaller ones
_BEAM = 3000
_GLANCE, _THOROUGH = 4, 32  # starts for a new leader, and for one that survives those


def _witnesses(pair: Pair, found: Ends) -> Arrays:
    a, b = pair.problem().predictions(found.details)
    return {"point": found.point, "values0": a, "values1": b}


class _Contest:
    def __init__(self, run: Run, pair: Pair, footprints: list[Footprint], state: Arrays) -> None:
        self.run, self.pair, self.footprints, self.state = run, pair, footprints, state
        self.count = len(pair.observables)

    def differences(self) -> Floats:
        return np.abs(
            relative_difference(*self.pair.compared(self.state["values0"], self.state["values1"]))
        )

    def sets(self, k: int, smaller: Integers) -> Integers:
        if comb(self.count, k) <= _ALL_SETS_UP_TO:
            return np.array(list(combinations(range(self.count), k)))
        grown = np.column_stack(
            [smaller.repeat(self.count, axis=0), np.tile(np.arange(self.count), len(smaller))]
        )
        grown.sort(axis=1)
        return np.unique(grown[(np.diff(grown, axis=1) > 0).all(axis=1)], axis=0)

    def tighten(self, bounds: Floats, sets: Integers, first_witness: int) -> Floats:
        members = np.ascontiguousarray(sets.T)  # numpy is slow to reduce short rows
        for witness in self.differences()[first_witness:]:
            bounds = np.minimum(bounds, witness.take(members).max(axis=0))
        return bounds

    def visits(self, chosen: Integers) -> int:
        return int(
            (self.state["tried"] == np.isin(np.arange(self.count), chosen)).all(axis=1).sum()
        )

    def minimise(self, chosen: Integers, budget: float) -> None:
        names = [self.pair.observables[i] for i in chosen]
        pair = replace(self.pair, observables=names, measure=Largest())
        count = _THOROUGH if self.visits(chosen) else _GLANCE
        nearest = np.argsort(self.differences()[:, chosen].max(axis=1), kind="stable")[
            : 1 + count // 4
        ]
        closest = allowed_candidates(pair, self.footprints, True).take(slice(60 * count))
        sampled = distinct_cubes(pair, self.footprints, closest)
        starts = np.concatenate([self.state["point"][nearest], sampled])[:count]
        problem = pair.problem(tolerance=2e-3, enough=0.3 * pair.precision)
        before = self.run.evaluations
        found = descend_all(self.run, [(problem, start) for start in starts], budget)
        new = _witnesses(pair, found.take(np.isfinite(found.value)))
        new["tried"] = np.isin(np.arange(self.count), chosen)[None]
        new["spent"] = np.array([self.run.evaluations - before])
        self.state = self.state | stacked([{name: self.state[name] for name in new}, new])


def which_masses(
    run: Run, pair: Pair, footprints: list[Footprint], minima: Ends, largest: int, budget: int
) -> pa.Table:
    """A row for each k. A set is `settled` if it was minimised afresh and no other can beat it."""
    stage, count = f"which {pair.number}", len(pair.observables)
    largest = min(largest, count)
    first = _witnesses(pair, minima)
    first |= {
        "tried": np.zeros((0, count), dtype=bool),
        "spent": np.zeros(0, dtype=int),
        "k": np.array(1),
    }
    contest = _Contest(
        run, pair, footprints, run.state(stage) or first | {"smaller": np.zeros((1, 0), dtype=int)}
    )
    run.progress.stage("Choosing observables")
    while (k := int(contest.state["k"])) <= largest:
        sets = contest.sets(k, contest.state["smaller"])
        bounds, seen = np.full(len(sets), np.inf), 0
        while True:
            bounds, seen = contest.tighten(bounds, sets, seen), len(contest.state["point"])
            leader = int(bounds.argmax())
            spent = contest.state["spent"].sum()
            # later sizes keep a share of the budget
            left = budget * (1 - 0.5 * (largest - k) / largest) - spent
            if bounds[leader] <= pair.precision or contest.visits(sets[leader]) >= 2 or left < 200:
                break
            contest.minimise(sets[leader], left)
            run.commit(stage, contest.state)
            run.progress.update(max((k - 1) / largest, spent / budget), f"sets of {k}")
        best = sets[np.argsort(-bounds, kind="stable")[:_BEAM]]
        contest.state = contest.state | {
            "k": np.array(k + 1),
            "smaller": best,
            f"best{k}": best[:200],
        }
        run.commit(stage, contest.state)
    return pa.Table.from_pylist([_row(contest, k) for k in range(1, largest + 1)])


def _row(contest: _Contest, k: int) -> dict[str, object]:
    sets = contest.state[f"best{k}"]
    bounds = contest.tighten(
        np.full(len(sets), np.inf), sets, 0
    )  # larger sets have added witnesses
    chosen, difference = sets[bounds.argmax()], float(bounds.max())
    overlap = difference <= contest.pair.precision
    return {
        "pair": contest.pair.number,
        "k": k,
        "observables": "" if overlap else " ".join(contest.pair.observables[i] for i in chosen),
        "difference": difference,
        "overlap": overlap,
        "settled": overlap or contest.visits(chosen) >= 2,
    }
