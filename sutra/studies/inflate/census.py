"""Every viable potential of a lattice of sextics."""

from typing import Any

import numpy as np
import pyarrow as pa

from sutra.config.document import Document, Table
from sutra.config.schema import Settings
from sutra.physics.inflaton.census import Sextics
from sutra.runs.run import Run
from sutra.runs.tables import as_arrays
from sutra.studies.inflate.results import describe, publish_families
from sutra.studies.inflate.scoring import count_scored
from sutra.studies.inflate.settings import CensusSettings
from sutra.studies.inflate.study import InflatonStudy
from sutra.tasks import Task

_STAGE = "census"
_TASKS = 256  # in one step


class Census(InflatonStudy):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sextics = Sextics(self.model)

    def search_settings(self, table: Any) -> Settings:
        return CensusSettings.read(table)

    @property
    def units(self) -> int:
        return self.sextics.units

    def planned_evaluations(self) -> None:
        return None

    def explore(self, run: Run) -> None:
        units = run.share(self.units)
        run.progress.stage("Taking the census")
        for first in range(int(run.state(_STAGE).get("next", units.start)), units.stop, _TASKS):
            end = min(first + _TASKS, units.stop)
            found = run.map(Task.in_chunks(self.sextics.sift, 1), {"unit": np.arange(first, end)})
            count_scored(run, self.model, found.pop("").sum(axis=0))
            run.commit(_STAGE, {"next": np.array(end)}, {"finds": pa.table(found)})
            run.progress.update((end - units.start) / len(units))

    def conclude(self, run: Run) -> Table:
        describe(run, self.model, as_arrays(run.read("finds")))
        counts = publish_families(run, self.model, self.settings.family_tolerance)
        history = {"generation": [1], "evaluated": [run.evaluations], "viable": [counts["viable"]]}
        run.publish("history", [pa.table(history)])
        return counts | {"visited": self.sextics.size, "sample": "census"}
