"""Viable potentials from an engine, and from a walk outward from its finds."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from sutra.arrays import count_of
from sutra.config.document import Document, Table
from sutra.config.schema import Settings
from sutra.errors import InputError
from sutra.runs.run import Run
from sutra.studies.exploration import Job
from sutra.studies.inflate.finds import distinct_finds, observe
from sutra.studies.inflate.results import describe, publish_families
from sutra.studies.inflate.scoring import scoring
from sutra.studies.inflate.study import NO_WALK, InflatonStudy
from sutra.studies.inflate.walk import can_walk, walk
from sutra.tasks import Task

_DEFAULT_RUNS = 1000


class Inflate(InflatonStudy):
    default_method = "ga-binary"
    has_positive_scores = False
    refused = ("samples",)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        if self.settings.walk is None:
            is_default = "method" not in document.tables.get("search", {})
            self.resolve(walk=is_default and can_walk(self.model))
        elif self.settings.walk and not can_walk(self.model):
            raise InputError(NO_WALK, self.command, "walk")
        budget = self.search.max_evaluations
        engine = self.engine([self.model], budget and budget // (1 + bool(self.settings.walk)))
        self.jobs = [Job(engine, partial(observe, self.model))]

    def search_settings(self, table: Any) -> Settings:
        settings: Any = super().search_settings(table)
        if settings.method == "ga-binary" and "runs" not in table:
            affordable = (settings.max_evaluations or np.inf) / (
                2 * settings.population * settings.generations
            )
            return settings.model_copy(update={"runs": int(np.clip(affordable, 1, _DEFAULT_RUNS))})
        return settings

    def planned_evaluations(self) -> int:
        return self.search.max_evaluations or self.jobs[0].engine.planned() + self._walk_budget(0)

    def shortcut(self) -> Task:
        return scoring(self.model)

    def _walk_budget(self, spent: int) -> int:
        left = (self.search.max_evaluations or np.inf) - spent
        return int(min(self.settings.walk_evaluations, left)) if self.settings.walk else 0

    def conclude(self, run: Run) -> Table:
        finds, visited = distinct_finds(run, self.model)
        if (budget := self._walk_budget(visited)) > 0 and count_of(finds):
            finds, visited = walk(run, self.model, finds, visited, budget)
        describe(run, self.model, finds)
        counts = publish_families(run, self.model, self.settings.family_tolerance)
        at = np.unique(np.linspace(0, visited, 501).astype(np.int64))
        distinct = np.searchsorted(np.sort(finds["visited"]), at, side="right")
        run.publish("saturation", [pa.table({"visited": at, "distinct": distinct})])
        return counts | {"visited": visited, "sample": "search"}
