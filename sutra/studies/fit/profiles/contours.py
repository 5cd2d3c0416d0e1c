"""The profile over a grid in two quantities, filled outward from the points that are known."""

from collections.abc import Iterator

import numpy as np

from sutra.arrays import Arrays, Floats
from sutra.search.local.landscape import Search
from sutra.studies.fit.profiles.holding import Coordinate, Holder, Spot, Spots

NODES = 25  # along each side
_HIGHEST = 8.0  # the grid is filled beyond the 95 % contour, which is at 5.99
_SHEARED = 0.8  # from this correlation on, the grid follows it, so as to resolve a thin ellipse
_TRIES = 3  # for each node

type Node = tuple[int, int]


class Grid:
    def __init__(self, x: Coordinate, y: Coordinate, spots: Spots, floor: float) -> None:
        self.x, self.y, self.floor = x, y, floor
        near = spots.take(spots.chi2 < floor + _HIGHEST + 2)
        u, v = x.of(near.cube, near.values), y.of(near.cube, near.values)
        du, dv = u - u.mean(), v - v.mean()
        is_sheared = (du @ dv) ** 2 > _SHEARED**2 * (du @ du) * (dv @ dv)
        self.slope = float(du @ dv / (du @ du)) if is_sheared else 0.0
        across = v - self.slope * u
        self.u = np.linspace(u.min(), u.min() + (np.ptp(u) or x.span / 100), NODES)
        # The walks ran along a thin ellipse and not across it, so that way there is room to grow.
        room, width = (
            (np.arange(-2 * NODES, 3 * NODES), np.ptp(across) * 1.5)
            if is_sheared
            else (np.arange(NODES), np.ptp(across))
        )
        self.v = across.min() + room * (width or y.span / 100) / (NODES - 1)
        self.steps = self.u[1] - self.u[0], self.v[1] - self.v[0]
        self.chi2 = np.full((NODES, len(self.v)), np.inf)
        self.tries = np.zeros(self.chi2.shape, dtype=int)
        self.starts: dict[Node, Spot] = {}  # for the next wave
        self.spots: dict[Node, Spot] = {}
        for row in np.argsort(-near.chi2, kind="stable"):  # the lowest in each cell comes last
            i, j = (
                round((w[row] - z[0]) / (z[1] - z[0])) for w, z in ((u, self.u), (across, self.v))
            )
            self.starts[i, j] = near.spot(row)

    def _place(self, node: Node) -> tuple[float, float]:
        return self.u[node[0]], self.v[node[1]] + self.slope * self.u[node[0]]

    def _visit(self, holder: Holder, node: Node, start: Spot) -> Search[None]:
        u, v = self._place(node)
        width = min(self.steps[0], self.steps[1] / abs(self.slope)) if self.slope else self.steps[0]
        found = yield from holder.lowest(
            start.cube, [(self.x, u, width / 2), (self.y, v, self.steps[1] / 2)]
        )
        if found is None or found.chi2 > self.chi2[node] - 0.02:
            return
        if abs(self.x.at(found) - u) < width / 3 and abs(self.y.at(found) - v) < self.steps[1] / 3:
            self.chi2[node], self.spots[node] = found.chi2, found
            if found.chi2 < self.floor + _HIGHEST:
                self._offer(node, found)

    def _offer(self, node: Node, spot: Spot) -> None:
        """As a start for each neighbour that is new, or that is higher and in another valley."""
        for other in ((node[0] + i, node[1] + j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j):
            is_on_grid = 0 <= other[0] < NODES and 0 <= other[1] < len(self.v)
            if is_on_grid and self.tries[other] < _TRIES:
                there = self.spots.get(other)
                is_apart = (
                    there and there.chi2 > spot.chi2 and np.abs(there.cube - spot.cube).max() > 0.3
                )
                is_better = other not in self.starts or spot.chi2 < self.starts[other].chi2
                if is_better and (is_apart or not self.tries[other]):
                    self.starts[other] = spot

    def wave(self, holder: Holder) -> Iterator[Search[None]]:
        starts, self.starts = self.starts, {}
        for node in starts:
            self.tries[node] += 1
        return (self._visit(holder, node, start) for node, start in sorted(starts.items()))

    def rows(self, floor: float) -> Arrays:
        """Infinite at a node that is out of reach, and NaN at one beyond those that were tried."""
        used = np.flatnonzero(self.tries.any(axis=0))
        i, j = np.indices((NODES, max(int(np.ptp(used)), 1) + 1)).reshape(2, -1)
        nodes = i, np.minimum(j + used[0], len(self.v) - 1)
        places: tuple[Floats, Floats] = self.u[i], self.v[nodes[1]] + self.slope * self.u[i]
        rows = {
            "x_name": np.full(len(i), self.x.name),
            "y_name": np.full(len(i), self.y.name),
            "i": i,
            "j": j,
        }
        rows |= {"x": self.x.values(places[0]), "y": self.y.values(places[1])}
        return rows | {"delta_chi2": np.where(self.tries > 0, self.chi2 - floor, np.nan)[nodes]}
