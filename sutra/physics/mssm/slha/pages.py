"""SLHA files for many points at once."""

from collections.abc import Iterable
from typing import Any

import numpy as np

# indices, a value or one for each point, a comment
type Row = tuple[int | tuple[int, ...], Any, str]


class Pages:
    """One template for all points, so that each text costs a single format operation."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._columns: list[Any] = []

    def line(self, text: str, *values: Any) -> None:
        """`text` has a field in the style of printf for each of the values."""
        self._lines.append(text)
        self._columns += values

    def block(self, name: str, rows: Iterable[Row], scale: Any = None) -> None:
        if scale is None:
            self.line(f"BLOCK {name}")
        else:
            self.line(f"BLOCK {name} Q= %.8e", scale)
        for key, value, comment in rows:
            indices = "".join(f" {i:2d}" for i in key) if isinstance(key, tuple) else f" {key:9d}"
            self.line(f"{indices}   % .8e   # {comment}", value)

    def texts(self, count: int) -> list[str]:
        template, numbers = "\n".join(self._lines) + "\n", np.empty((len(self._columns), count))
        for i, column in enumerate(self._columns):
            numbers[i] = column
        return [template % tuple(row) for row in numbers.T.tolist()]
