"""What a search knows of its problem, and how it asks for points of the unit cube.

Each search is a coroutine, so that many can share each batch of evaluations. It yields a
`Request`, and is sent a `Sample`.
"""

from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from sutra.arrays import Flags, Floats, Integers
from sutra.search.local.region import Region

# What is minimised: the Euclidean norm of the residuals, their largest size, or the only one.
type Norm = Literal["euclidean", "largest", "value"]

ROUNDING = float(np.finfo(float).eps)
_ORDERED = 5  # a discrete axis with this many levels has slopes; one with fewer is a choice


def size(residuals: Floats, norm: Norm) -> Any:
    if norm == "value":
        return residuals[..., 0]
    return np.linalg.norm(residuals, ord=2 if norm == "euclidean" else np.inf, axis=-1)


@dataclass(frozen=True)
class Landscape:
    levels: Integers  # of each axis; 0 if it is continuous
    norm: Norm
    region: Region  # which margins must be positive
    precision: float  # the relative numerical error of a prediction
    is_smooth: bool  # its models say so, and descents alone will do
    enough: float = -np.inf  # no value below this is any better
    tolerance: float = 1e-5  # the relative gain at which a descent ends
    good_to: float = 0.0  # an absolute one at which it ends, where the last digits are not wanted
    alike: float = 0.0  # values this near are the same, if the objective has a scale of its own

    @cached_property
    def is_discrete(self) -> Flags:
        return self.levels > 0

    @cached_property
    def has_slope(self) -> Flags:
        return (self.levels == 0) | (self.levels >= _ORDERED)

    @cached_property
    def spacing(self) -> Floats:
        """Of the levels of each axis; 0 if it is continuous."""
        return self.is_discrete / np.maximum(self.levels, 1)

    @property
    def is_exact(self) -> bool:
        """Whether predictions are good nearly to rounding, as those of a formula are."""
        return self.precision < 1e-9

    def is_least(self, value: float) -> bool:
        """Whether no further search is needed. Noise can keep a descent just above `enough`."""
        return bool(value <= 10 * self.enough)

    def snapped(self, points: Floats) -> Floats:
        """Into the cube, and to the middle of a level on each discrete axis."""
        points = np.minimum(np.maximum(points, 0), 1)
        if not self.is_discrete.any():
            return points
        level = np.minimum(np.floor(points * self.levels), self.levels - 1)
        return np.where(self.is_discrete, (level + 0.5) * self.spacing, points)


class Sample(NamedTuple):
    """Evaluated points, as rows."""

    points: Floats
    value: Floats  # the norm of the residuals; infinite if they are not known
    violation: Floats  # 0 if allowed, infinite if there is no prediction
    residuals: Floats
    margins: Floats  # positive where a condition holds, NaN where that is not known
    details: Floats  # whatever the caller wants back about each point

    def take(self, rows: Any) -> Sample:
        return Sample._make([column[rows] for column in self])

    def order(self) -> Integers:
        """Allowed points by value, then the others by how near they are to being allowed."""
        return np.lexsort((self.value, self.violation))

    def best(self) -> Sample:
        return self.take(self.order()[:1])

    @property
    def rank(self) -> tuple[float, float]:
        """Of its first point; the lower, the better."""
        return self.violation[0], self.value[0]


def joined(samples: list[Sample]) -> Sample:
    return Sample._make(map(np.concatenate, zip(*samples, strict=True)))


class Request(NamedTuple):
    points: Floats
    around: Sample | None = None  # one known point: what the new ones share with it is not redone


class OutOfBudget(Exception):
    """Thrown into a search in place of an answer: it is to end with what it has."""


class Outcome(NamedTuple):
    best: Sample  # one point; an allowed one, if the search met any
    matters: Flags  # the axes on which anything depends there
    converged: bool = False  # it ended because it could find nothing lower nearby
    is_regular: bool = False  # and its slopes say so too: it is at no kink, step or edge
    at_edge: bool = False  # it was stopped by points without a prediction


type Search[Result] = Generator[Request, Sample, Result]
