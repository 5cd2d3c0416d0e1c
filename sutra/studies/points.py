"""Evaluated points as tables."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from sutra.arrays import Arrays
from sutra.models.model import Model, Points
from sutra.runs.run import Run
from sutra.runs.tables import labels

Columns = dict[str, object]


def evaluate(run: Run, model: Model, parameters: Arrays) -> Points:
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
