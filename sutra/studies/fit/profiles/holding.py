"""Minimising chi^2 while some quantities are held.

A quantity is held by a stiff spring, which is one more term of chi^2. It then ends near its target
and not on it, but the point that is found is exactly on the profile, at the value that it has.
That works for an observable as it does for a parameter, and shows where a wall is in the way.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sutra.arrays import Arrays, Floats
from sutra.models.parameters import Range
from sutra.search.local.descent import descend
from sutra.search.local.landscape import Sample, Search, size
from sutra.studies.fit.objective import Objective

_STIFFNESS = 20  # missing the target by a whole step costs the square of this
_GOOD_TO = 2e-4  # in chi^2, which moves the end of an interval by 1e-4 of an error


class Spot(NamedTuple):
    """One allowed point."""

    cube: Floats
    values: Floats  # its parameters and observables
    chi2: float


class Spots(NamedTuple):
    """Many of them, as rows."""

    cube: Floats
    values: Floats
    chi2: Floats

    @classmethod
    def of(cls, goal: Objective, values: Arrays) -> Spots:
        matrix = np.column_stack([values[name] for name in goal.side.names])
        return cls(goal.model.space.encode(values), matrix, goal(values))

    def joined(self, more: Sequence[Spot]) -> Spots:
        return (
            Spots._make(map(np.concatenate, zip(self, zip(*more, strict=True), strict=True)))
            if more
            else self
        )

    def take(self, rows: object) -> Spots:
        return Spots._make(column[rows] for column in self)  # type: ignore[call-overload]

    def spot(self, row: int | np.integer) -> Spot:
        return Spot(self.cube[row], self.values[row], float(self.chi2[row]))


class Coordinate:
    """A profiled quantity, on the scale along which it is stepped."""

    def __init__(self, goal: Objective, name: str, sampled: Spots) -> None:
        axes = goal.model.space.axes
        self.name, self.column, self.parameter = name, goal.side.names.index(name), axes.get(name)
        self.axis = list(axes).index(name) if name in axes else None
        self.levels = self.parameter.levels if self.parameter else 0
        ranged = self.parameter if isinstance(self.parameter, Range) else None
        self.is_log = bool(ranged and ranged.scale == "log")
        self.has_moving_ends = bool(ranged and (ranged.low.names or ranged.high.names))
        self._sign = float(np.sign(sampled.values[0, self.column])) if self.is_log else 1.0
        places = self.of(sampled.cube, sampled.values)
        low, high = np.quantile(places, [0.02, 0.98])
        self.span = 1.0 if self.levels else float(high - low or abs(high) or 1.0)
        self.least_step = 1 / self.levels if self.levels else 0.0

    def of(self, cube: Floats, values: Floats) -> Floats:
        if self.levels:
            return cube[..., self.axis]
        own = values[..., self.column]
        return self._sign * np.log(np.abs(own)) if self.is_log else own

    def at(self, spot: Spot) -> float:
        return float(self.of(spot.cube, spot.values))

    def values(self, places: Floats) -> Floats:
        """The inverse of `of`."""
        if self.parameter and self.levels:
            return self.parameter.decode(places, {})
        return self._sign * np.exp(self._sign * places) if self.is_log else places


class Holder:
    """Makes the searches, and keeps every point that they find."""

    def __init__(self, goal: Objective) -> None:
        self.goal, self.problem = goal, goal.problem()
        self.landscape = replace(self.problem.landscape, good_to=_GOOD_TO)
        self.found: list[Spot] = []

    def _pulled(self, sample: Sample, springs: Sequence[tuple[Coordinate, float, float]]) -> Sample:
        (values,), norm = self.problem.predictions(sample.details), self.problem.landscape.norm
        residuals = sample.residuals
        for coordinate, target, step in springs:
            pull = (coordinate.of(sample.points, values)[:, None] - target) * (_STIFFNESS / step)
            residuals = residuals + pull**2 if norm == "value" else np.hstack([residuals, pull])
        value = size(residuals, norm)
        return sample._replace(
            residuals=residuals, value=np.where(np.isfinite(value), value, np.inf)
        )

    def lowest(
        self, start: Floats, springs: Sequence[tuple[Coordinate, float, float]] = ()
    ) -> Search[Spot | None]:
        """Each spring is a coordinate, its target, and the step that it must resolve."""
        search = descend(self.landscape, start, radius=0.1)
        request = next(search)
        while True:
            sample = yield request
            try:
                request = search.send(self._pulled(sample, springs))
            except StopIteration as stop:
                best = stop.value.best
                break
        if best.violation[0] or not np.isfinite(best.value[0]):
            return None
        (values,) = self.problem.predictions(best.details)
        self.found.append(
            Spot(best.points[0], values[0], float(self.goal(self.goal.side.named(values))[0]))
        )
        return self.found[-1]
