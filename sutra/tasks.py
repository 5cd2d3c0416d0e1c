"""Work on the rows of a table, which can be shared out without changing its result."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from sutra.arrays import Arrays, count_of, rows_of, stacked


class Done(NamedTuple):
    found: Arrays
    rows: int  # how many of those that were given, from the first
    seconds: float


@dataclass(frozen=True)
class Task:
    """Rows are parted only at multiples of `grain`.

    With a grain of one `chunk`, `function` always meets the same pieces. A finer one is for a
    function whose result for a row cannot depend on the others.
    """

    function: Callable[[Arrays], Arrays]  # its results for successive pieces are stacked
    chunk: int  # the most rows that it takes at once
    grain: int
    cannot_hang: bool = False  # so whoever waits for it may as well do it

    @classmethod
    def in_chunks(cls, function: Callable[[Arrays], Arrays], chunk: int) -> Task:
        return cls(function, chunk, chunk)

    def __call__(self, table: Arrays, patience: float = inf) -> Done:
        """After `patience` seconds it begins no further chunk."""
        start, count, found = time.perf_counter(), count_of(table), list[Arrays]()
        for first in range(0, max(count, 1), self.chunk):
            found.append(self.function(rows_of(table, slice(first, first + self.chunk))))
            if (seconds := time.perf_counter() - start) > patience:
                break
        return Done(stacked(found), min(first + self.chunk, count), seconds)


type Mapper = Callable[[Task, Arrays], Arrays]


def in_this_thread(task: Task, table: Arrays) -> Arrays:
    return task(table).found
