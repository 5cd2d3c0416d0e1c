"""Figures of `scan`, after those of hep-ph/0407340. Each run has a row of panels."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm, Normalize

from sutra.arrays import Arrays
from sutra.config.document import Table
from sutra.errors import InputError
from sutra.expressions import Expression
from sutra.report.figures.clouds import (
    Cloud,
    Extent,
    Scale,
    allowed_values,
    count_norm,
    is_log_range,
)
from sutra.report.figures.style import (
    COLOURS,
    Choices,
    Plate,
    canvas,
    label,
    panels,
    plain,
    run_name,
    series,
    whole_ticks,
)
from sutra.report.summaries.scan import by_iteration, importance_key
from sutra.runs.record import Record

_MOST_AXES = 6
_DECADES = 6
_HATCHES = ("", "///", "...", "xxx")


def _model(record: Record) -> Table:
    return record.models[record.config["scan"]["model"]]


def _subjects(record: Record, choices: Choices) -> tuple[str, list[str]]:
    settings, model = record.config["scan"], _model(record)
    names = [*model["parameters"], *model["definitions"], *model["observables"]]
    used = Expression(settings[importance_key(record)], names).names
    inferred = next(
        (name for name in model["observables"] if name in used), model["observables"][0]
    )
    against = choices.against or settings.get("against") or model["searched"][:_MOST_AXES]
    return choices.prediction or settings.get("plot") or inferred, list(dict.fromkeys(against))


def _values(record: Record, texts: list[str]) -> Iterator[Arrays]:
    try:
        yield from allowed_values(record, "results", _model(record), texts)
    except InputError as error:
        error.source = error.source or f"{record.directory}, with --x or --y"
        raise


class _Binned:
    """All that the figures need of one run."""

    def __init__(self, record: Record, y: str, xs: list[str], extents: dict[str, Extent]) -> None:
        model = _model(record)
        across = {x: Scale(extents[x], is_log_range(model, x), 110) for x in xs}
        up = {"log": Scale(extents[y], True, 90), "linear": Scale(extents[y], False, 90)}
        self.clouds = {(kind, x): Cloud(across[x], up[kind]) for kind in up for x in xs}
        self.maps = {(a, b): Cloud(across[a], across[b]) for a, b in combinations(xs[:3], 2)}
        top = int(np.floor(np.log10(extents[y].high))) if extents[y].high > 0 else 0
        decades = 10.0 ** np.arange(max(top + 1 - _DECADES, -300), top + 1)
        self.edges = np.append(np.outer(decades, np.arange(1, 10)), 10 * decades[-1])
        self.counts = np.zeros(len(self.edges) - 1)
        for values in _values(record, [y, *xs]):
            columns = {x: scale.cells_of(values[x]) for x, scale in across.items()}
            rows = {kind: scale.cells_of(values[y]) for kind, scale in up.items()}
            for (kind, x), cloud in self.clouds.items():
                cloud.add(columns[x], rows[kind])
            for (a, b), cloud in self.maps.items():
                cloud.add(columns[a], columns[b], values[y])
            self.counts += np.histogram(values[y], self.edges)[0]


def _grid(records: list[Record], count: int) -> tuple[Any, Any]:
    if len(records) == 1:
        figure, axes = panels(count)
        return figure, [axes]
    figure, axes = canvas(len(records), count, (3.3, 2.7))
    for record, row in zip(records, axes, strict=True):
        row[0].set_title(run_name(record), loc="right")
    return figure, axes


def _against(
    records: list[Record], binned: list[_Binned], kind: str, y: str, xs: list[str]
) -> Plate:
    (figure, axes), model = _grid(records, len(xs)), _model(records[0])
    norm = count_norm(own.clouds[kind, x] for own in binned for x in xs)
    for own, row in zip(binned, axes, strict=True):
        for x, panel in zip(xs, row, strict=True):
            mesh = own.clouds[kind, x].draw(panel, norm)
            panel.set(xlabel=label(model, x), ylabel=label(model, y))
    figure.colorbar(mesh, ax=figure.axes, label="allowed points in a cell", aspect=30)
    return Plate(
        f"prediction_{kind}", f"{y} on a {kind} axis. A cell with a single point is dark.", figure
    )


def _maps(records: list[Record], binned: list[_Binned], y: str, extent: Extent) -> Plate:
    (figure, axes), model = _grid(records, len(binned[0].maps)), _model(records[0])
    if extent.low >= 0 and extent.high > 100 * extent.least_positive:
        norm: Normalize = LogNorm(
            max(extent.least_positive, extent.high * 1e-4), extent.high, clip=True
        )
    else:
        norm = Normalize(extent.low, extent.high)
    for own, row in zip(binned, axes, strict=True):
        for ((a, b), cloud), panel in zip(own.maps.items(), row, strict=True):
            mesh = cloud.draw(panel, norm)
            mesh.set_cmap("viridis_r")
            panel.set(xlabel=label(model, a), ylabel=label(model, b))
    figure.colorbar(mesh, ax=figure.axes, label=f"highest {label(model, y)}", aspect=30)
    return Plate(
        "maps", f"The highest {y} in each cell. White cells have no allowed point.", figure
    )


def _density(records: list[Record], binned: list[_Binned], y: str) -> Plate:
    figure, (axes,) = panels(1)
    for i, (record, own) in enumerate(zip(records, binned, strict=True)):
        shares = own.counts / max(own.counts.sum(), 1)
        axes.stairs(shares, own.edges, label=run_name(record), linewidth=1.4, **series(i))
    axes.set(xscale="log", yscale="log", xlabel=label(_model(records[0]), y), ylabel="$D(n,m)$")
    axes.legend()
    caption = (
        f"The relative density D(n,m): the share of the points with {y} between m and m + 1 times "
        "10⁻ⁿ."
    )
    return Plate("relative_density", caption, figure)


def _hits(records: list[Record]) -> Plate:
    figure, (axes,) = panels(1)
    for i, record in enumerate(records):
        steps = by_iteration(record)
        style = series(i, len(steps["hits"]) < 50)
        axes.plot(
            steps["iteration"],
            100 * steps["hits"] / steps["evaluated"],
            label=run_name(record),
            **style,
        )
    axes.set(xlabel="iteration", ylabel="hits [%]", ylim=(-2, 102))
    whole_ticks(axes)
    axes.legend()
    return Plate(
        "hits", "The share of points with an importance above zero, or at the target.", figure
    )


def _verdicts(record: Record) -> Counter[str]:
    counts: Counter[str] = Counter()
    for piece in record.pieces("results", ["status", "violated"]):
        groups = piece.group_by(["status", "violated"], use_threads=False)
        for row in groups.aggregate([([], "count_all")]).to_pylist():
            fails = f"violates {row['violated']}" if row["violated"] else "allowed"
            counts[fails if row["status"] == "ok" else row["status"]] += row["count_all"]
    return counts


def _rejections(records: list[Record]) -> Plate:
    counts = list(map(_verdicts, records))
    names = [name for name, _ in sum(counts, Counter[str]()).most_common(20)]
    figure, ((axes,),) = canvas(size=(5.6, 1.3 + 0.12 * len(names) * (1 + len(records))))
    for i, (record, own) in enumerate(zip(records, counts, strict=True)):
        places = np.arange(len(names)) + 0.8 * ((i + 0.5) / len(records) - 0.5)
        shares = [100 * own[name] / own.total() for name in names]
        style = {
            "color": COLOURS[i % len(COLOURS)],
            "hatch": _HATCHES[i % len(_HATCHES)],
            "edgecolor": "white",
        }
        bars = axes.barh(places, shares, 0.8 / len(records), label=run_name(record), **style)
        axes.bar_label(bars, fmt="%.3g", padding=2, fontsize=8)
    axes.set_yticks(range(len(names)), list(map(plain, names)))
    axes.set(xlabel="share of the points [%]", xlim=(0, 112), ylim=(len(names) - 0.4, -0.6))
    if len(records) > 1:
        axes.legend(loc="lower right")
    return Plate(
        "rejections",
        "Why points were rejected: the status, or the first constraint that failed.",
        figure,
    )


def plates(records: list[Record], choices: Choices) -> Iterator[Plate]:
    if not (records := [record for record in records if "results" in record.tables]):
        return
    y, xs = _subjects(records[0], choices)
    extents = {text: Extent() for text in (y, *xs)}
    for record in records:
        for values in _values(record, list(extents)):
            for text, extent in extents.items():
                extent.include(values[text])
    if extents[y].low <= extents[y].high:
        binned = [_Binned(record, y, xs, extents) for record in records]
        for kind in ("log", "linear") if extents[y].high > 0 else ("linear",):
            yield _against(records, binned, kind, y, xs)
        if len(xs) > 1:
            yield _maps(records, binned, y, extents[y])
        if extents[y].high > 0:
            yield _density(records, binned, y)
    yield _hits(records)
    yield _rejections(records)
