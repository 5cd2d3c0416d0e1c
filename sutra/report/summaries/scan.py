"""The result of `scan`."""

from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow.compute as pc

from sutra.report.blocks import Grid, Summary, counted, percent
from sutra.report.descriptions import assumptions, point_rows
from sutra.runs.record import Record
from sutra.runs.tables import as_arrays, top_row

_RELIABLE = 100  # effective points, below which a standard error is itself a guess
_LISTED = 12


def by_iteration(record: Record) -> dict[str, np.ndarray]:
    """Counts summed over the independent runs."""
    names = ["evaluated", "allowed_points", "hits", "undefined"]
    sums = record.table("history").group_by("iteration").aggregate([(x, "sum") for x in names])
    columns = as_arrays(sums.sort_by("iteration"))
    return {name.removesuffix("_sum"): column for name, column in columns.items()}


def _highest_point(record: Record) -> dict[str, Any]:
    if "best" in record.result:
        return record.result["best"]
    return max(
        (top_row(piece, "importance") for piece in record.pieces("results") if len(piece)),
        key=itemgetter("importance"),
    )


def _estimates(record: Record) -> list[str]:
    result = record.result
    if "integral" not in result:
        no_density = "A genetic algorithm's points have no known density, so they have no weights."
        return [no_density] if record.is_concluded else []
    size = result["effective_sample_size"]
    return [
        f"Allowed share of the unit cube: {result['volume']:.4g} ± {result['volume_error']:.2g}.",
        f"Integral of the importance over it: {result['integral']:.5g} ± "
        f"{result['integral_error']:.2g}, from an effective sample size of {size:,.0f}."
        + (" That is too few to trust the error: use more points." if size < _RELIABLE else ""),
    ]


def summarise(record: Record) -> Summary:
    settings, search = record.config["scan"], record.config["search"]
    name, importance = settings["model"], settings["importance"]
    if "history" not in record.tables:
        return Summary(f"The scan of {name} has no points yet.", [])
    steps = by_iteration(record)
    total, allowed, hits, undefined = (
        int(steps[key].sum()) for key in ("evaluated", "allowed_points", "hits", "undefined")
    )
    level = f"of at least {search['target']:g}" if "target" in search else "above zero"
    answer = (
        f"Of {counted(total, 'point')} of {name}, {allowed:,} are allowed, and {hits:,} "
        f"({percent(hits / total)}) have an importance {level}."
    )
    blocks: list[str | Grid] = [f"Importance: {importance}. Method: {search['method']}."]
    blocks += _estimates(record)
    if len(empty := steps["iteration"][steps["hits"] == 0]):
        listed = ", ".join(map(str, empty[:_LISTED])) + ", …" * (len(empty) > _LISTED)
        blocks.append(f"{counted(len(empty), 'iteration')} found nothing: {listed}.")
    if undefined:
        blocks.append(
            f"At {counted(undefined, 'allowed point')} the importance is NaN or infinite, and "
            "counts as 0."
        )
    blocks.append("A scan cannot show that no region was missed; compare other seeds.")
    if pc.max(record.table("history", ["highest"])["highest"]).as_py() > 0:
        best, model = _highest_point(record), record.models[name]
        rows = point_rows(model, best, "parameters") + point_rows(model, best, "observables")
        title = f"A point of the highest importance, {best['importance']:.6g}"
        blocks.append(Grid("highest", title, ("name", "value"), rows))
    return Summary(answer, [*blocks, *assumptions(record.models)])
