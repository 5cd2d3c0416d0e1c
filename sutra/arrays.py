"""Names for the kinds of array that the layers hand to each other."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]
type Flags = NDArray[np.bool_]
# Named plain arrays: a state, the result of a task, or, with equal lengths, a table.
type Arrays = dict[str, NDArray[Any]]


def count_of(table: Arrays) -> int:
    """Its rows. A model without parameters has one point."""
    return len(next(iter(table.values()))) if table else 1


def rows_of(table: Arrays, rows: Any) -> Arrays:
    return {name: column[rows] for name, column in table.items()}


def stacked(tables: list[Arrays]) -> Arrays:
    if len(tables) == 1:
        return tables[0]
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def spans_of(widths: Iterable[int]) -> list[slice]:
    """Where pieces of these widths lie, once they are joined."""
    return [slice(*ends) for ends in pairwise([0, *accumulate(widths)])]


def prefixed(prefix: str, table: Arrays) -> Arrays:
    return {prefix + name: column for name, column in table.items()}


def unprefixed(prefix: str, table: Arrays) -> Arrays:
    return {k.removeprefix(prefix): v for k, v in table.items() if k.startswith(prefix)}
