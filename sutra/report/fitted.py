"""One model's part of a run of `fit`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sutra.config.document import Table
from sutra.config.measurements import Measured, Measurement, measurement_of
from sutra.runs.record import Record


class Pull(NamedTuple):
    name: str
    given: Measurement
    error: float  # on the side of the prediction, and with the theory error
    fitted: float
    pull: float


@dataclass
class Fitted:
    record: Record
    name: str
    suffix: str  # of its tables

    @property
    def settings(self) -> Table:
        return self.record.config["fit"]

    @property
    def model(self) -> Table:
        return self.record.models[self.name]

    @property
    def result(self) -> Table:
        result = self.record.result
        return result.get("models", {}).get(self.name, {}) if self.suffix else result

    @property
    def column(self) -> str:
        return "objective" if "minimise" in self.settings else "chi2"

    def has(self, table: str) -> bool:
        return table + self.suffix in self.record.tables

    def rows(self, table: str) -> list[dict[str, Any]]:
        return self.record.table(table + self.suffix).to_pylist() if self.has(table) else []

    @cached_property
    def best(self) -> dict[str, Any] | None:
        """So far, if the run is not complete."""
        table, column = "results" if self.record.is_concluded else "points", self.column
        pieces = self.record.pieces(table + self.suffix) if self.has(table) else ()
        usable = (x.filter(x["allowed"].to_numpy() & ~np.isnan(x[column])) for x in pieces)
        rows = [row for x in usable for row in x.sort_by(column).slice(0, 1).to_pylist()]
        return min(rows, key=lambda row: row[column], default=None)

    def pulls(self) -> list[Pull]:
        if not self.best:
            return []
        values = {name: np.array([value]) for name, value in self.best.items()}
        entries = self.settings.get("measurements", {}) | self.settings.get("nuisances", {})
        measured = [
            Measured(name, measurement_of(entry), values) for name, entry in entries.items()
        ]
        return [
            Pull(
                x.name, x.given, np.ravel(x.error(values))[0], values[x.name][0], x.pull(values)[0]
            )
            for x in measured
        ]


def fitted_models(record: Record) -> list[Fitted]:
    """In the order of their ranking, once there is one."""
    settings = record.config["fit"]
    if "models" not in settings:
        return [Fitted(record, settings["model"], "")]
    names = record.result.get("ranking", settings["models"])
    return [Fitted(record, name, f"_{settings['models'].index(name) + 1}") for name in names]
