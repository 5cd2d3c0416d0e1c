"""Two models under one measure: their joint space, and the rows that describe pairs of points."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sutra.arrays import Arrays, Floats, Integers
from sutra.models.model import Model
from sutra.studies.discriminate.measures import Measure
from sutra.studies.minimising.problem import Problem, Side

SIDES = ("a", "b")


class Matches(NamedTuple):
    """Points of one model, each matched with a point of the other."""

    a: Floats  # a column for each parameter and observable
    b: Floats
    delta: Floats
    run: Integers  # the independent run that led to each

    def best_of_each_run(self) -> Matches:
        """Best first."""
        order = np.lexsort((self.run, self.delta))
        rows = order[np.sort(np.unique(self.run[order], return_index=True)[1])]
        return Matches._make(column[rows] for column in self)

    def improved_by(self, others: Matches) -> Matches:
        return Matches._make(map(np.concatenate, zip(self, others, strict=True))).best_of_each_run()


@dataclass
class Pair:
    """Two models that are compared."""

    number: int  # from 1
    models: tuple[Model, Model]
    observables: list[str]
    measure: Measure
    reach: Mapping[str, float]  # the largest value of an observable that can be measured
    left_out: list[str]  # observables that only one of the two has

    @property
    def precision(self) -> float:
        """The relative numerical error of the difference between two predictions."""
        return sum(model.precision for model in self.models)

    @property
    def is_fixed(self) -> list[bool]:
        """For each side: whether it is a single point."""
        return [not model.space.axes for model in self.models]

    @cached_property
    def sides(self) -> list[Side]:
        return [Side(model) for model in self.models]

    @cached_property
    def _columns(self) -> list[list[int]]:
        return [[side.names.index(name) for name in self.observables] for side in self.sides]

    @cached_property
    def _ceilings(self) -> Floats:
        return np.array([self.reach.get(name, np.inf) for name in self.observables])

    def compared(self, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        """The compared observables, out of all values of each side, as far as they can be seen."""
        a, b = a[..., self._columns[0]], b[..., self._columns[1]]
        return np.minimum(a, self._ceilings), np.minimum(b, self._ceilings)

    def matches(self, a: Floats, b: Floats, run: Integers | int = 0) -> Matches:
        return Matches(a, b, self.measure(*self.compared(a, b)), np.broadcast_to(run, len(a)))

    def problem(
        self, sides: list[Side] | None = None, tolerance: float = 1e-5, enough: float = 0.0
    ) -> Problem:
        return Problem(
            sides or self.sides,
            lambda a, b: self.measure.residuals(*self.compared(a, b)),
            self.measure.norm,
            enough=enough or self.measure.negligible(self.precision),
            tolerance=tolerance,
        )

    def matrix(self, side: int, values: Arrays) -> Floats:
        """A side's values as a row for each point."""
        return np.column_stack([values[name] for name in self.sides[side].names])

    def cube(self, a: Floats, b: Floats) -> Floats:
        sides = zip(self.sides, (a, b), strict=True)
        return np.hstack([side.model.space.encode(side.named(values)) for side, values in sides])
