"""Two models under one measure: their joint space, and the rows that describe pairs of points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sutra.arrays import Arrays, Floats
from sutra.models.model import Model
from sutra.studies.discriminate.measures import Measure
from sutra.studies.points import value_names
from sutra.studies.refinement import Problem, Side

SIDES = ("a", "b")


@dataclass
class Pair:
    number: int  # from 1
    models: tuple[Model, Model]
    observables: list[str]
    measure: Measure

    @cached_property
    def sides(self) -> list[Side]:
        return [Side(model) for model in self.models]

    @cached_property
    def _columns(self) -> list[list[int]]:
        return [[side.names.index(name) for name in self.observables] for side in self.sides]

    def compared(self, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        """The compared observables, out of all values of each side."""
        return a[..., self._columns[0]], b[..., self._columns[1]]

    def problem(self, sides: list[Side] | None = None, tolerance: float = 1e-5) -> Problem:
        return Problem(
            sides or self.sides,
            lambda a, b: self.measure.residuals(*self.compared(a, b)),
            self.measure.norm,
            enough=1e-4 * self.measure.overlap,
            tolerance=tolerance,
        )

    def matrix(self, side: int, values: Arrays) -> Floats:
        """A side's values as a row for each point."""
        return np.column_stack([values[name] for name in value_names([self.models[side]])])

    def named(self, side: int, matrix: Floats) -> Arrays:
        return dict(zip(self.sides[side].names, matrix.T, strict=True))

    def cube(self, a: Floats, b: Floats) -> Floats:
        return np.hstack(
            [
                m.space.encode(self.named(i, x))
                for i, (m, x) in enumerate(zip(self.models, (a, b), strict=True))
            ]
        )
