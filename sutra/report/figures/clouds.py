"""Any number of points as counts in cells, so that memory is fixed and a lone point still shows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.ticker import MaxNLocator

from sutra.arrays import Arrays, Floats
from sutra.expressions import Expression
from sutra.runs.record import Record
from sutra.runs.tables import as_arrays

_DECADES = 12  # that a log axis shows, down from its top


def allowed_values(
    record: Record, table: str, model: dict[str, Any], texts: Iterable[str]
) -> Iterator[Arrays]:
    """These expressions at the allowed points of a table, a piece at a time."""
    stored = next(record.pieces(table)).column_names
    definitions: dict[str, Expression] = {}
    for name, text in model["definitions"].items():
        definitions[name] = Expression(text, [*stored, *definitions])
    # a column may have a name that no expression can spell
    expressions = {
        text: Expression(text, [*stored, *definitions]) for text in texts if text not in stored
    }
    needed = set(texts).union(*(expression.names for expression in expressions.values()))
    for name, definition in reversed(definitions.items()):
        needed |= definition.names if name in needed else set()
    for piece in record.pieces(
        table, ["allowed", *(name for name in stored if name in needed - {"allowed"})]
    ):
        values = as_arrays(
            piece if piece["allowed"].to_numpy().all() else piece.filter(piece["allowed"])
        )
        count = len(values["allowed"])
        for name, definition in definitions.items():
            if name in needed:
                values[name] = definition(values, count)
        yield {
            text: values[text] if text in stored else expressions[text](values, count)
            for text in texts
        }


@dataclass
class Extent:
    low: float = np.inf
    high: float = -np.inf
    least_positive: float = np.inf

    def include(self, values: Floats) -> None:
        values = values[np.abs(values) < 1e300]
        self.low = min(self.low, values.min(initial=np.inf))
        self.high = max(self.high, values.max(initial=-np.inf))
        self.least_positive = min(self.least_positive, values.min(initial=np.inf, where=values > 0))


class Scale:
    def __init__(self, extent: Extent, is_log: bool, cells: int) -> None:
        self.is_log, self.cells = is_log and extent.high > 0, cells
        low, high = (extent.low, extent.high) if extent.low <= extent.high else (0.0, 1.0)
        if self.is_log:
            high = np.log10(high)
            low = max(np.log10(extent.least_positive), high - _DECADES)
        margin = 0.02 * (high - low) if high - low > 1e-12 * abs(high) else 0.5 * abs(high) or 0.5
        self.low, self.high = low - margin, high + margin

    @property
    def edges(self) -> Floats:
        edges = np.linspace(self.low, self.high, self.cells + 1)
        return 10**edges if self.is_log else edges

    def cells_of(self, values: Floats) -> Any:
        """One past the last for what the axis cannot show."""
        with np.errstate(all="ignore"):
            place = ((np.log10(values) if self.is_log else values) - self.low) * (
                self.cells / (self.high - self.low)
            )
            return np.where((place >= 0) & (place < self.cells), place, self.cells).astype(np.intp)

    def apply(self, axes: Any, which: str) -> None:
        axes.set(
            **{
                f"{which}scale": "log" if self.is_log else "linear",
                f"{which}lim": self.edges[[0, -1]],
            }
        )
        if not self.is_log:
            getattr(axes, f"{which}axis").set_major_locator(
                MaxNLocator(5, steps=[1, 2, 2.5, 5, 10])
            )


class Cloud:
    """The count in each cell or, given heights, the highest."""

    def __init__(self, x: Scale, y: Scale) -> None:
        self.x, self.y = x, y
        self._cells = np.full((y.cells + 1) * (x.cells + 1), np.nan)

    def add(self, x_cells: Any, y_cells: Any, heights: Floats | None = None) -> None:
        cells = y_cells * (self.x.cells + 1) + x_cells
        if heights is None:
            counts = np.bincount(cells, minlength=len(self._cells))
            self._cells = np.where(counts > 0, np.nan_to_num(self._cells) + counts, self._cells)
        else:
            highest = np.full(len(self._cells), -np.inf)
            np.maximum.at(highest, cells, np.nan_to_num(heights, nan=-np.inf))
            self._cells = np.fmax(self._cells, np.where(highest > -1e300, highest, np.nan))

    @property
    def image(self) -> Floats:
        return self._cells.reshape(self.y.cells + 1, -1)[:-1, :-1]

    def draw(self, axes: Any, norm: Any) -> Any:
        self.x.apply(axes, "x")
        self.y.apply(axes, "y")
        return axes.pcolormesh(self.x.edges, self.y.edges, self.image, norm=norm, rasterized=True)


def count_norm(clouds: Iterable[Cloud]) -> LogNorm:
    return LogNorm(1, max(10, *(np.nan_to_num(cloud.image).max() for cloud in clouds)))


def is_log_range(model: dict[str, Any], name: str) -> bool:
    return model["parameters"].get(name, "").endswith(", log")
