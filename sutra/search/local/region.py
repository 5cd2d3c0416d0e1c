"""The allowed region, as conditions on single margins that are joined by `and` and `or`."""

from functools import cached_property, reduce

import numpy as np
from numpy.random import Generator

from sutra.arrays import Floats


class Region:
    """Each part is the column of a margin that must be positive, or a region itself."""

    def __init__(self, parts: list[int | Region], needs_all: bool = True) -> None:
        self.needs_all = needs_all
        self.columns = [part for part in parts if isinstance(part, int)]
        self.regions: list[Region] = []
        for part in parts:
            if isinstance(part, Region) and part.needs_all == needs_all:
                self.columns += part.columns
                self.regions += part.regions
            elif isinstance(part, Region):
                self.regions.append(part)

    @cached_property
    def has_alternatives(self) -> bool:
        return not self.needs_all or any(region.has_alternatives for region in self.regions)

    def shifted(self, by: int) -> Region:
        """The same region, when `by` other margins stand before its own."""
        regions = (region.shifted(by) for region in self.regions)
        return Region([*(column + by for column in self.columns), *regions], self.needs_all)

    def violation(self, shortfalls: Floats) -> Floats:
        """For each row of the amounts by which the single conditions fail."""
        inner = (region.violation(shortfalls) for region in self.regions)
        if self.needs_all:
            return reduce(np.add, inner, shortfalls[:, self.columns].sum(axis=1))
        return reduce(np.minimum, inner, shortfalls[:, self.columns].min(axis=1, initial=np.inf))

    def nearest(self, distances: Floats) -> list[int]:
        """The margins of the alternative that a point is deepest in, or else nearest to."""
        options = self._options([region.nearest(distances) for region in self.regions])
        return max(options, key=lambda columns: distances[columns].min(initial=np.inf))

    def drawn(self, rng: Generator) -> list[int]:
        """The margins of an alternative that is chosen at random."""
        options = self._options([region.drawn(rng) for region in self.regions])
        return options[rng.integers(len(options))]

    def _options(self, inner: list[list[int]]) -> list[list[int]]:
        if self.needs_all:
            return [self.columns + [column for columns in inner for column in columns]]
        return [[column] for column in self.columns] + inner
