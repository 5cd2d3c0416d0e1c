"""The result of `scan`."""

from operator import itemgetter
from typing import Any

import numpy as np

from sutra.report.blocks import Grid, Summary, counted, percent
from sutra.report.descriptions import assumptions, point_rows
from sutra.runs.record import Record
from sutra.runs.tables import as_arrays, top_row

_RELIABLE = 100  # effective points, below which a standard error is itself a guess
_LISTED = 12
_DOUBTS = {
    "few points": "the effective points are too few to trust the error",
    "runs disagree": "the independent runs disagree, so some have missed a part",
    "few uniform hits": "the uniform points barely touched the region that was found, so others "
    "like it may have been missed, which mixture-scan would look for",
    "not settled": "the scan was still finding more of the integral when it stopped",
}


def by_iteration(record: Record) -> dict[str, np.ndarray]:
    """Counts summed over the independent runs."""
    names = ["evaluated", "allowed_points", "hits", "undefined"]
    groups = record.table("history").group_by("iteration", use_threads=False)
    columns = as_arrays(groups.aggregate([(x, "sum") for x in names]).sort_by("iteration"))
    return {name.removesuffix("_sum"): column for name, column in columns.items()}


def importance_key(record: Record) -> str:
    return "log_importance" if "log_importance" in record.config["scan"] else "importance"


def _highest_point(record: Record, column: str) -> dict[str, Any]:
    """Empty if no point has any importance."""
    if "best" in record.result:
        return record.result["best"]
    best = max(
        (top_row(piece, column) for piece in record.pieces("results") if len(piece)),
        key=itemgetter(column),
    )
    return best if best[column] > (0 if column == "importance" else -np.inf) else {}


def _integral(record: Record) -> str:
    result = record.result
    if importance_key(record) == "log_importance" and result["log_integral"] > -np.inf:
        value = f"ln = {result['log_integral']:.4f} ± {result['log_integral_error']:.2g}"
    else:
        value = f"{result['integral']:.5g} ± {result['integral_error']:.2g}"
    size, runs = result["effective_sample_size"], record.config["search"]["runs"]
    text = f"Integral of the importance over it: {value}, "
    text += f"from an effective sample size of {size:,.0f}."
    if runs > 1 and "reliable" in result:
        text += f" The errors include the variation between {runs:,} independent runs."
    return text


def _doubts(record: Record) -> list[str]:
    result = record.result
    # runs of format 1 have only the effective sample size to go by
    doubts = result.get("doubts", ["few points"] * (result["effective_sample_size"] < _RELIABLE))
    if not doubts or not result["hits"]:
        return []
    budget = "iterations" if "iterations" in record.config["search"] else "max_evaluations"
    budget = "points" if doubts == ["few uniform hits"] else budget
    causes = "; ".join(_DOUBTS[doubt] for doubt in doubts)
    return [f"These estimates are not reliable: {causes}. Raise search.{budget}."]


def _estimates(record: Record) -> list[str]:
    result = record.result
    if "integral" not in result:
        no_density = "A genetic algorithm's points have no known density, so they have no weights."
        return [no_density] if record.is_concluded else []
    return [
        f"Allowed share of the unit cube: {result['volume']:.4g} ± {result['volume_error']:.2g}.",
        _integral(record),
        *_doubts(record),
    ]


def _could_be_missed(record: Record) -> str:
    """n uniform points all miss a region of 3/n of the cube with a chance of exp(-3), or 5 %."""
    if (uniform := record.result.get("uniform_points", 0)) <= 3:
        return "A scan cannot show that no region was missed; compare other seeds."
    return (
        f"A region smaller than {3 / uniform:.1g} of the unit cube could have been missed: the "
        f"{uniform:,} uniform points touch a larger one with a chance of over 95 %."
    )


def summarise(record: Record) -> Summary:
    settings, search = record.config["scan"], record.config["search"]
    name, key = settings["model"], importance_key(record)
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
    importance = settings[key] if key == "importance" else f"exp({settings[key]})"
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
    blocks.append(_could_be_missed(record))
    if best := _highest_point(record, key):
        model = record.models[name]
        rows = point_rows(model, best, "parameters") + point_rows(model, best, "observables")
        highest = f"{best[key]:.6g}" if key == "importance" else f"exp({best[key]:.6g})"
        title = f"A point of the highest importance, {highest}"
        blocks.append(Grid("highest", title, ("name", "value"), rows))
    return Summary(answer, [*blocks, *assumptions(record.models)])
