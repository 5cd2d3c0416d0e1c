"""The plan of a global search: which searches to run next, given how the earlier ones ended."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from sutra.arrays import Floats
from sutra.search.local.ends import Ends, distinct_minima, resolution
from sutra.search.local.errands import Errand, Kind
from sutra.search.local.evolution import least_population, reflected
from sutra.search.local.landscape import Landscape
from sutra.search.local.sweep import POINTS_PER_AXIS

_FIRST_WAVE, _WAVE = 16, 96  # the most searches that run side by side
_REMAINDER = 0.05  # of the budget: a wave so small would take much time, and add little
_GOOD_MINIMA = 8  # that hops start from
_USUAL_EFFORT = 5000  # evaluations; even the quickest descents get so many, in a large budget
_SURVEY = 20_000  # the most points in one
_CHOICES = 12  # that are tried around one minimum
_CONFIRMATIONS = 5  # starts that must lead to the best minimum before the search may end early
_UNSEEN = 0.05  # and the chance that one more would find a new minimum must be under this


class Plan:
    """It keeps nothing but its arguments, so that a run can go on from its table of ends."""

    def __init__(self, landscape: Landscape, starts: Floats, most: float, budget: float) -> None:
        """`starts` are points of the cube, most promising first. After them come random ones."""
        self.landscape, self.starts, self.most, self.budget = landscape, starts, most, budget
        self.count = len(landscape.levels)

    def wave(self, ends: Ends, left: float, rng: Generator) -> list[Errand]:
        """The next searches to run side by side; none once the answer has settled."""
        if len(ends) and self.landscape.is_least(ends.value.min()):
            return []
        good = distinct_minima(self.landscape, ends, _GOOD_MINIMA)
        errands = list(self._follow_ups(ends, good.best, rng)) if good.starts else []
        # on a plateau, all agree and nothing is known
        if self._has_settled(ends, good.as_low) and good.best.matters[0].any():
            return errands or self._survey(ends, good.best, left)
        if self.landscape.is_smooth and left < _REMAINDER * self.budget:
            return errands
        begun, shares = int(ends.start.max(initial=-1)) + 1, self._shares(ends)
        spent = np.bincount(ends.kind, ends.cost, len(Kind)).astype(float)
        # Waves grow, so that the plan can still change while the batches stay full. One of
        # descents alone takes about as many batches whatever its size, so those grow faster.
        growth = 1.0 if self.landscape.is_smooth else 0.5
        room = growth * max(0.2 * self.budget, spent.sum())
        planned = sum(self._cost(errand, ends) for errand in errands)
        most = growth * _WAVE if len(ends) else _FIRST_WAVE
        while shares and planned < room and len(errands) < most and begun < self.most:
            kind = min(shares, key=lambda kind: spent[kind] / shares[kind])
            if kind in (Kind.DESCENT, Kind.EVOLUTION):
                errand = self._new_start(kind, begun, ends, errands, left - planned, rng)
            else:
                errand = self._going_on(kind, ends, good.best, errands, rng)
            if errand is None or (begun and planned + self._cost(errand, ends) > left):
                del shares[kind]
                continue
            errands.append(errand)
            begun, cost = max(begun, errand.start + 1), self._cost(errand, ends)
            spent[kind], planned = spent[kind] + cost, planned + cost
        return errands

    def _survey(self, ends: Ends, good: Ends, left: float) -> list[Errand]:
        """Some of what is left goes to unexplored ground, where a narrow well may hide."""
        count = int(min(left / 3, _SURVEY))
        if self.landscape.is_smooth or Kind.SURVEY in ends.kind or not count:
            return []
        return [Errand(Kind.SURVEY, good.start[0], good.point[0], good.value[0], None, count)]

    def _shares(self, ends: Ends) -> dict[Kind, float]:
        """Of the budget. Descents get more where they work, and any kind where it set a record."""
        if not len(ends):
            return {Kind.DESCENT: 1.0}
        shares = {Kind.DESCENT: 1.0, Kind.HOP: 0.2}
        if not self.landscape.is_smooth:
            regular = float(ends.is_regular[ends.kind == Kind.DESCENT].mean())
            regular *= 1 - float(self.landscape.is_discrete.mean())
            shares = {Kind.DESCENT: 0.3 + regular, Kind.EVOLUTION: 2.0}
            shares |= {Kind.HOP: 0.1 + 0.5 * regular, Kind.SWEEP: 0.1}
        if np.isfinite(ends.value).any():
            before = np.minimum.accumulate(ends.value)[:-1]
            is_record = ends.value[1:] < before - resolution(self.landscape, ends)
            for kind in set(ends.kind[1:][is_record][-3:].tolist()) & set(shares):
                shares[Kind(kind)] *= 2
        return shares

    @property
    def _generations(self) -> int:
        """That an evolution typically takes to find its basin."""
        return 40 + 10 * self.count

    def _cost(self, errand: Errand, ends: Ends) -> float:
        """About how many evaluations it will take."""
        if errand.population:
            return errand.population * self._generations
        costs = ends.cost[ends.kind == errand.kind]
        descent = (50 if self.landscape.norm == "value" else 16) * (self.count + 2)
        guess = descent + POINTS_PER_AXIS * self.count * (errand.kind == Kind.SWEEP)
        return max(float(costs.mean()), 1.0) if len(costs) else guess

    def _new_start(
        self, kind: Kind, start: int, ends: Ends, planned: list[Errand], left: float, rng: Generator
    ) -> Errand | None:
        point = self.starts[start] if start < len(self.starts) else rng.random(self.count)
        if kind == Kind.DESCENT:
            region = self.landscape.region
            columns = region.drawn(rng) if region.has_alternatives and start % 2 else None
            return Errand(kind, start, point, columns=columns)
        # populations double, as larger ones see past larger hills, and then begin again
        earlier = np.count_nonzero(ends.kind == kind) + sum(x.kind == kind for x in planned)
        least = least_population(self.count)
        first = min(max(self.budget / (80 * self.count), least), 16 * least)
        population = int(min(first * 2 ** (earlier % 4), left / self._generations))
        return Errand(kind, start, point, population=population) if population >= least else None

    def _going_on(
        self, kind: Kind, ends: Ends, good: Ends, planned: list[Errand], rng: Generator
    ) -> Errand | None:
        if not len(good):
            return None
        if kind == Kind.HOP:
            row = min(rng.geometric(0.4), len(good)) - 1
            return Errand(
                kind, good.start[row], self._kicked(good.point[row], rng), good.value[row]
            )
        swept = [*ends.start[ends.kind == kind], *(x.start for x in planned if x.kind == kind)]
        values = np.where(np.isin(ends.start, swept), np.inf, ends.value)
        row = int(values.argmin())
        errand = Errand(kind, ends.start[row], ends.point[row], values[row])
        return errand if values[row] < np.inf else None

    def _kicked(self, point: Floats, rng: Generator) -> Floats:
        """Moved along a few axes or along all, by a little or by much."""
        moved = rng.permutation(self.count) < rng.choice([1, 2, self.count])
        kick = rng.standard_normal(self.count) * 10 ** rng.uniform(-1.5, -0.4)
        kick += np.sign(kick) * self.landscape.spacing * (moved.sum() <= 2)
        return reflected(point + moved * kick)

    def _follow_ups(self, ends: Ends, good: Ends, rng: Generator) -> Iterator[Errand]:
        """What has yet to be tried around the best minima."""
        landscape, least = self.landscape, resolution(self.landscape, ends)

        def tried(value: float) -> set[int]:
            return set(ends.kind[np.abs(ends.first_value - value) <= least].tolist())

        for row in range(min(len(good), 3 if landscape.is_smooth else 1)):
            if Kind.CHOICE not in tried(good.value[row]):
                yield from self._choices(good.start[row], good.point[row], good.value[row], rng)
        start, point, value = good.start[0], good.point[0], good.value[0]
        is_as_low = ends.value <= value + least
        found_by = set(ends.kind[is_as_low].tolist())
        sweeps_pay = Kind.SWEEP in found_by or Kind.SWEEP not in ends.kind
        if sweeps_pay and not landscape.is_smooth and Kind.SWEEP not in tried(value):
            yield Errand(Kind.SWEEP, start, point, value)
        # an expression can have kinks where the predictions have none
        is_sure = (landscape.is_smooth and landscape.norm != "value") or ends.is_regular[
            is_as_low
        ].any()
        if not is_sure and not {Kind.CLOSE_LOOK, Kind.EVOLUTION} & (tried(value) | found_by):
            yield Errand(Kind.CLOSE_LOOK, start, point, value, None, least_population(self.count))

    def _choices(self, start: int, point: Floats, value: float, rng: Generator) -> Iterator[Errand]:
        """With one discrete axis at another choice or the next level, or in another alternative."""
        landscape, others = self.landscape, []
        for axis in np.flatnonzero(landscape.is_discrete):
            levels = landscape.levels[axis]
            level = int(point[axis] * levels)
            for other in (level - 1, level + 1) if landscape.has_slope[axis] else range(levels):
                if other != level and 0 <= other < levels:
                    others.append(point.copy())
                    others[-1][axis] = (other + 0.5) / levels
        for i in rng.permutation(len(others))[:_CHOICES]:
            yield Errand(Kind.CHOICE, start, others[i], value)
        if landscape.region.has_alternatives:
            for columns in sorted({tuple(landscape.region.drawn(rng)) for _ in range(_CHOICES)}):
                yield Errand(Kind.CHOICE, start, point, value, list(columns))

    def _has_settled(self, ends: Ends, as_low: int) -> bool:
        """Whether more starts would most likely only find again what is known.

        A larger budget asks for more starts before that is believed.
        """
        begun = ends.start.max(initial=-1) + 1
        if as_low < _CONFIRMATIONS or begun < 0.13 * math.sqrt(self.budget):
            return False
        if ends.cost.sum() < min(0.15 * self.budget, _USUAL_EFFORT):
            return False
        if self.landscape.is_smooth and as_low >= begun / 3:
            return True
        # by Good and Turing, the share of the values found only once is the chance of a new one
        values = np.sort(ends.best_of_each_start().value)
        gaps = np.diff(values[np.isfinite(values)], prepend=-np.inf, append=np.inf)
        is_apart = gaps > resolution(self.landscape, ends)
        return bool((is_apart[1:] & is_apart[:-1]).mean() < _UNSEEN)
