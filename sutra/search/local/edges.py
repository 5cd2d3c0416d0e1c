"""The edge of the region with predictions, which has no margin to follow.

Near one point it is taken as the plane that best separates the points on its two sides (a support
vector machine). Each step that falls off then tilts the plane, and a descent can slide along it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from sutra.arrays import Flags, Floats
from sutra.search.local.subproblem import Bowl

_KEPT = 60  # the latest points on each side
_NEAR = 3.0  # trust radii within which the edge is taken to be flat


class Plane(NamedTuple):
    """The inside is where normal·move > floor."""

    normal: Floats
    floor: float


class Edge:
    def __init__(self) -> None:
        self.inside: list[Floats] = []
        self.outside: list[Floats] = []

    def note(self, points: Floats, is_outside: Flags) -> None:
        for point, outside in zip(points, is_outside.tolist(), strict=True):
            (self.outside if outside else self.inside).append(point)

    def plane(self, point: Floats, free: Flags, radius: float) -> Plane | None:
        """For moves from `point` along the free axes, if any point nearby was outside."""
        if not self.outside:
            return None
        inside, outside = (
            (np.array(x[-_KEPT:]) - point) / radius for x in (self.inside, self.outside)
        )
        for reach in (_NEAR, 1.0, 1 / _NEAR):  # where the edge curves, no plane separates them all
            near = [x[np.abs(x).max(axis=1) <= reach][:, free] for x in (inside, outside)]
            if not len(near[1]):
                return None
            if plane := _separating(np.concatenate([near[0], 0 * near[1][:1]]), near[1]):
                return Plane(plane.normal, plane.floor * radius)
        return None


@cache
def _narrowness(count: int) -> Bowl:
    """|w|^2, and a little of b^2, which makes the answer unique."""
    return Bowl(np.diag([1.0] * count + [1e-3]), 0.0)


def _separating(inside: Floats, outside: Floats) -> Plane | None:
    """Halfway between two sets of points, with the widest gap. The unknowns are w and b in
    w·x + b >= 1 inside, and <= -1 outside."""
    count = inside.shape[1]
    rows = np.column_stack([np.concatenate([inside, outside]), np.ones(len(inside) + len(outside))])
    rows[len(inside) :] *= -1
    no_bound = np.full(count + 1, np.inf)
    found = _narrowness(count).lowest(
        np.zeros(count + 1), -no_bound, no_bound, rows, np.ones(len(rows))
    )
    if found is None or not (length := float(np.linalg.norm(found.step[:-1]))) > 0:
        return None
    return Plane(found.step[:-1] / length, -found.step[-1] / length)
