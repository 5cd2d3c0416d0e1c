"""Evaluated points as tables."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from sutra.arrays import Arrays, count_of, rows_of
from sutra.errors import FailsEverywhere
from sutra.models.model import Model
from sutra.models.points import OK, Points
from sutra.runs.run import Run
from sutra.runs.tables import labels

Columns = dict[str, object]

_PROBES = (32, 400)
_BROKEN = ("crashed", "timed-out")


def _probed(run: Run, model: Model, parameters: Arrays) -> Points:
    """A run's first batch, in slices, so that code that cannot work is soon found out."""
    count, pieces, ends = count_of(parameters), [], (0, *_PROBES)
    for start, end in pairwise(ends):
        pieces.append(model.evaluate(rows_of(parameters, slice(start, end)), run.map))
        tried = Points.joined(pieces)
        if (tried.status == OK).any():
            rest = rows_of(parameters, slice(end, None))
            return Points.joined([tried, model.evaluate(rest, run.map)]) if end < count else tried
        # a program may rightly reject most of a space, and so gets more tries
        if end >= count or set(tried.status) <= {model.statuses.index(x) for x in _BROKEN}:
            break
    status, reason = model.statuses[tried.status[0]], tried.reason[0]
    raise FailsEverywhere(
        f"the model {model.name} failed on each of its first {len(tried)} points. "
        f"The first was {status}: {reason}".removesuffix(": ")
    )


def evaluate(run: Run, model: Model, parameters: Arrays) -> Points:
    if model.has_reasons and not run.store.checkpoint.evaluations:
        points = _probed(run, model, parameters)
    else:
        points = model.evaluate(parameters, run.map)
    run.evaluations += len(points)
    return points


def verdict_columns(model: Model, points: Points, with_reason: bool = False) -> Columns:
    columns: Columns = {
        "status": labels(points.status, model.statuses),
        "allowed": points.allowed,
        "violated": labels(points.violated, ["", *model.constraints]),
    }
    if with_reason or model.has_reasons:
        reasons = [""] * len(points) if points.reason is None else points.reason.tolist()
        columns["reason"] = pa.array(reasons, pa.string())
    return columns


def points_table(model: Model, points: Points, **more: object) -> pa.Table:
    return pa.table({**points.values, **verdict_columns(model, points), **more})


def value_names(models: Iterable[Model]) -> list[str]:
    """The parameters and then the observables of all these models, once each."""
    models = list(models)
    names = [name for model in models for name in model.space.parameters]
    return list(dict.fromkeys(names + [name for model in models for name in model.observables]))


def padded(values: Arrays, names: Sequence[str], count: int) -> Arrays:
    """With NaN for the names that belong to other models."""
    return {name: values[name] if name in values else np.full(count, np.nan) for name in names}
