"""Evaluated points as tables."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from sutra.arrays import Arrays, count_of, rows_of
from sutra.errors import FailsEverywhere
from sutra.models.model import Model
from sutra.models.outside.failures import BROKEN
from sutra.models.points import OK, Points
from sutra.runs.run import Run
from sutra.runs.tables import labels
from sutra.studies.counting import TRIES, TRIES_IF_BROKEN, count_points, steps_have_worked

type Columns = dict[str, object]


def _probed(run: Run, model: Model, parameters: Arrays, slack: float) -> Points:
    """A run's first batch, in slices, so that code that cannot work is soon found out."""
    count, pieces, ends = count_of(parameters), [], (0, TRIES_IF_BROKEN, TRIES)
    for start, end in pairwise(ends):
        pieces.append(model.evaluate(rows_of(parameters, slice(start, end)), run.map, slack))
        tried = Points.joined(pieces)
        if (tried.status == OK).any() or np.any(tried.reached):
            rest = rows_of(parameters, slice(end, None))
            return (
                Points.joined([tried, model.evaluate(rest, run.map, slack)])
                if end < count
                else tried
            )
        if end >= count or set(tried.status) <= {model.statuses.index(x) for x in BROKEN}:
            break
    status, reason = model.statuses[tried.status[0]], tried.reason[0]
    raise FailsEverywhere(
        f"the model {model.name} failed on each of its first {len(tried)} points. "
        f"The first was {status}: {reason}".removesuffix(": ")
    )


def evaluate(run: Run, model: Model, parameters: Arrays, slack: float = 0.0) -> Points:
    """As `Model.evaluate`, on the run's workers, and counted."""
    count, start = count_of(parameters), 0
    pieces: list[Points] = []
    while start < count or not pieces:
        # in slices until each step has worked once, for the same reason as `_probed`
        end = count if steps_have_worked(run, model) else start + max(TRIES_IF_BROKEN, start // 2)
        piece = rows_of(parameters, slice(start, end)) if start or end < count else parameters
        if model.runs_outside_code and not start and not run.store.checkpoint.evaluations:
            piece, end = parameters, count
            pieces.append(_probed(run, model, piece, slack))
        else:
            pieces.append(model.evaluate(piece, run.map, slack))
        count_points(run, model, pieces[-1])
        start = end
    return pieces[0] if len(pieces) == 1 else Points.joined(pieces)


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


def points_table(
    model: Model, points: Points, with_reason: bool = False, /, **more: object
) -> pa.Table:
    columns = {**points.values, **verdict_columns(model, points, with_reason), **more}
    if keeper := model.chain.keeper:
        names = keeper.names(points.values, len(points))
        columns["kept"] = pa.array(np.where(points.allowed, names, "").tolist(), pa.string())
    return pa.table(columns)


def value_names(models: Iterable[Model]) -> list[str]:
    """The parameters and then the observables of all these models, once each."""
    models = list(models)
    names = [name for model in models for name in model.space.parameters]
    return list(dict.fromkeys(names + [name for model in models for name in model.observables]))


def padded(values: Arrays, names: Sequence[str], count: int) -> Arrays:
    """With NaN for the names that belong to other models."""
    return {name: values[name] if name in values else np.full(count, np.nan) for name in names}
