"""The fitness of many potentials, on the workers."""

from dataclasses import dataclass

import numpy as np

from sutra.arrays import Arrays, Floats, Integers
from sutra.physics.inflaton.model import InflatonModel
from sutra.runs.run import Run
from sutra.studies.counting import count_statuses
from sutra.tasks import Task


@dataclass(frozen=True)
class _Scorer:
    model: InflatonModel

    def __call__(self, task: Arrays) -> Arrays:
        scores, status = self.model.scores(self.model.space.decode(task["cube"]))
        return {
            "fitness": scores + 0.0,  # not -0
            "counts": np.bincount(status, minlength=len(self.model.statuses))[None],
        }


def count_scored(run: Run, model: InflatonModel, counts: Integers) -> None:
    """`counts` has the number of potentials with each status."""
    run.evaluations += int(counts.sum())
    count_statuses(run, model, counts)


def scoring(model: InflatonModel) -> Task:
    return Task.in_chunks(_Scorer(model), 2 * model.chunk)


def scores_of(run: Run, model: InflatonModel, cube: Floats) -> Floats:
    found = run.map(scoring(model), {"cube": cube})
    count_scored(run, model, found["counts"].sum(axis=0))
    return found["fitness"]
