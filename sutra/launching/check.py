"""A trial of a study's models, and the time that the study should take."""

import time
from collections import Counter
from contextlib import closing

import numpy as np

from sutra.config.document import Table
from sutra.models.model import Model
from sutra.runs.workers import Workers
from sutra.studies.study import Study
from sutra.tasks import Task

_SECONDS = 0.3  # the sample grows until it takes this long
_MOST = 100_000


def _trial(model: Model, workers: Workers, shortcut: Task | None) -> Table:
    rng, count = np.random.default_rng(0), 2 * workers.count
    with closing(model):
        # the first batch loads kernels and starts processes
        model.evaluate(model.space.decode(rng.random((count, len(model.space.axes)))), workers.map)
        while True:
            start = time.perf_counter()
            cube = rng.random((count, len(model.space.axes)))
            points = model.evaluate(model.space.decode(cube), workers.map)
            seconds = time.perf_counter() - start
            if seconds > _SECONDS or count > _MOST:
                break
            count *= 4
    if shortcut:
        start = time.perf_counter()
        workers.map(shortcut, {"cube": cube})
        seconds = time.perf_counter() - start
    trial: Table = {
        "points": count,
        "allowed": int(points.allowed.sum()),
        "seconds": seconds / count,
    }
    trial["statuses"] = dict(Counter(np.array(model.statuses)[points.status].tolist()))
    reasons = [] if points.reason is None else list(filter(None, points.reason.tolist()))
    return trial | ({"reason": reasons[0]} if reasons else {})


def check(study: Study, worker_count: int | None) -> Table:
    with Workers(worker_count) as workers, study.document.blamed():
        trials = {name: _trial(x, workers, study.shortcut()) for name, x in study.models.items()}
    evaluations = study.planned_evaluations()
    cost = float(np.mean([trial["seconds"] for trial in trials.values()]))
    return {
        "command": study.command,
        "method": study.search.method,
        "units": study.units,
        "workers": workers.count,
        "evaluations": evaluations,
        "seconds": evaluations and evaluations * cost,
        "models": trials,
    }
