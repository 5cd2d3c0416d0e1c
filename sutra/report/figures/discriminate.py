"""Figures of `discriminate`."""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any

import numpy as np

from sutra.arrays import Floats
from sutra.report.figures.style import (
    COLOURS,
    GREY,
    MARKERS,
    Choices,
    Plate,
    canvas,
    label,
    panels,
    plain,
    series,
    symbol,
    whole_ticks,
)
from sutra.report.summaries.closest_pair import ClosestPair
from sutra.report.summaries.discriminate import PairRows
from sutra.runs.record import Record
from sutra.runs.tables import as_arrays, footprint_column, rows_with

_DOTS = 2500  # of each footprint
_LEVELS = 40
_CURVES = 12
_MOST_PAIRS = 6  # that get figures of their own, closest first
_CELLS = 20


def _fitness(delta: Floats) -> Floats:
    return 1 / np.maximum(np.fmin.accumulate(delta), 1e-16)


def _history(pair: ClosestPair, starts: list[dict[str, Any]]) -> Plate:
    table = rows_with(pair.record.table("history"), pair=pair.number)
    step = "generation" if "generation" in table.column_names else "iteration"
    history = as_arrays(table)
    shows_search = int(history[step].max()) > 1 or not starts
    figure, axes = panels(shows_search + bool(starts), (4.4, 3.4), sharey=True)
    for i, run in enumerate(np.unique(history["run"])[:_CURVES] if shows_search else ()):
        own = history["run"] == run
        style = series(i, own.sum() < 15) | {"label": f"run {run}"}
        axes[0].plot(history[step][own], _fitness(history["delta"][own]), **style)
        axes[0].set_xlabel(step)
    if starts:
        numbers, delta = (np.array([row[key] for row in starts]) for key in ("start", "delta"))
        axes[-1].step(numbers, _fitness(delta), where="post", color="black", label="best so far")
        axes[-1].plot(
            numbers,
            1 / np.maximum(delta, 1e-16),
            "o",
            color=GREY,
            markersize=4,
            label="a local search",
        )
        axes[-1].set_xlabel("start of a local search")
    axes[0].set(
        ylabel=r"fitness, $1/\Delta$", yscale="log" if pair.best["fitness"] > 1e3 else "linear"
    )
    if axes[0].get_yscale() == "linear":
        axes[0].set_ylim(0, 1.1 * pair.best["fitness"])
    for panel in axes:
        whole_ticks(panel)
    figure.legend(loc="outside right upper")
    return Plate("history", "The best fitness so far, as the search goes on.", figure)


def _levels(pair: ClosestPair) -> Plate:
    a, b = pair.values("a"), pair.values("b")
    gaps = pair.differences()
    shown = np.argsort(-np.abs(gaps))[:_LEVELS]
    shown = shown[np.argsort(a[shown], kind="stable")]
    names, places = [pair.observables[i] for i in shown], np.arange(len(shown))
    size = (max(5, 1.5 + 0.3 * len(shown)), 2.6)
    figure, ((top,), (bottom,)) = canvas(2, 1, size, sharex=True, height_ratios=(5, 2))
    for i, (values, (left, right)) in enumerate(((a, (-0.42, 0)), (b, (0, 0.42)))):
        style = {"color": COLOURS[i], "linewidth": 2 + i, "label": plain(pair.names[i])}
        top.hlines(values[shown], places + left, places + right, **style)
    if np.isfinite(reach := pair.reach[shown]).any():
        style = {"color": GREY, "linestyle": ":", "label": "reach"}
        top.hlines(np.where(reach < np.inf, reach, np.nan), places - 0.5, places + 0.5, **style)
    units = {pair.model["units"].get(name, "") for name in names}
    top.set_ylabel("mass [GeV]" if units == {"GeV"} and names[0].startswith("m_") else "value")
    top.legend(loc="upper left", ncols=3)
    bottom.axhline(0, color="black", linewidth=0.8)
    bottom.bar(places, gaps[shown], 0.6, color="#555555")
    bottom.set_ylabel("difference [%]")
    texts = [symbol(pair.model, name) for name in names]
    # the particle alone, where all are masses
    if all(text.startswith("$m_{") for text in texts):
        bottom.set_xticks(places, [f"${text[3:]}" for text in texts])
    else:
        bottom.set_xticks(places, texts, rotation=45, ha="right")
    caption = (
        f"The closest pair, level by level. Below: {pair.names[0]} minus {pair.names[1]}, over "
        "their mean."
    )
    return Plate("closest_pair", caption, figure)


def _footprint(pair: ClosestPair, side: str) -> Floats:
    """An even sample of its allowed points, with a column for each observable."""
    kept, stride, seen = np.zeros((0, len(pair.observables))), 1, 0
    columns = list(map(footprint_column, pair.observables))
    for piece in pair.record.pieces("footprints", ["pair", "side", "allowed", *columns]):
        piece = rows_with(piece, pair=pair.number, side=side, allowed=True)
        rows = np.column_stack([piece[name].to_numpy() for name in columns])
        kept, seen = np.vstack([kept, rows[-seen % stride :: stride]]), seen + len(rows)
        while len(kept) > 2 * _DOTS:
            kept, stride = kept[::2], 2 * stride
    return kept


def _projected(values: Floats, i: int, j: int, as_ratio: bool) -> tuple[Floats, Floats]:
    return values[..., i], values[..., j] / values[..., i] if as_ratio else values[..., j]


def _overlap(footprints: list[Floats], i: int, j: int, as_ratio: bool) -> float:
    """Bhattacharyya's coefficient, on cells that hold equal shares of each axis."""
    projected = np.hstack([_projected(points[:1000], i, j, as_ratio) for points in footprints])
    ranks = projected.argsort(axis=1).argsort(axis=1) * _CELLS // projected.shape[1]
    cells = np.split(ranks[0] * _CELLS + ranks[1], [len(footprints[0][:1000])])
    return float(
        np.sqrt(np.prod([np.bincount(c, minlength=_CELLS**2) / len(c) for c in cells], 0)).sum()
    )


def _planes(footprints: list[Floats], as_ratio: bool) -> list[tuple[int, int]]:
    count = min(footprints[0].shape[1], _LEVELS)
    chosen: list[tuple[int, int]] = []
    for plane in sorted(
        combinations(range(count), 2), key=lambda x: _overlap(footprints, x[0], x[1], as_ratio)
    ):
        # new observables in each panel, where there are enough
        if len(chosen) < 3 and (count < 6 or not any(set(plane) & set(other) for other in chosen)):
            chosen.append(plane)
    return chosen or [(0, 0)]


def _footprints(pair: ClosestPair) -> Plate:
    footprints, names = [_footprint(pair, side) for side in "ab"], pair.observables
    footprints = [
        np.vstack([points, pair.values(side)])
        for points, side in zip(footprints, "ab", strict=True)
    ]
    # masses all scale together, which would squeeze each footprint onto the diagonal
    as_ratio = len(names) > 1 and all(pair.model["units"].get(name) == "GeV" for name in names)
    as_ratio = as_ratio and all((points > 0).all() for points in footprints)
    planes = _planes(footprints, as_ratio)
    figure, axes = panels(len(planes), (3.4, 3.3))
    for (i, j), panel in zip(planes, axes, strict=True):
        for k, points in enumerate(footprints):
            x, y = (
                _projected(points, i, j, as_ratio)
                if i != j
                else (points[:, 0], np.full(len(points), k))
            )
            style = {"color": COLOURS[k], "marker": MARKERS[k], "linestyle": ""}
            panel.plot(
                x,
                y,
                markersize=1.6,
                markeredgewidth=0,
                rasterized=True,
                label=plain(pair.names[k]),
                **style,
            )
            mark = {"markersize": 11 - 4 * k, "markeredgecolor": "black", "markerfacecolor": "none"}
            panel.plot(x[-1], y[-1], zorder=5, markeredgewidth=1.5, **style, **mark)
        ratio = f"{symbol(pair.model, names[j])} / {symbol(pair.model, names[i])}"
        panel.set(
            xlabel=label(pair.model, names[i]),
            ylabel=ratio if as_ratio else label(pair.model, names[j]),
        )
        if i == j:
            panel.set(ylabel="", yticks=[], ylim=(-1, 2))
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, markerscale=5
    )
    caption = (
        "The sampled footprints, in the planes where they overlap least. The open markers are the "
        "closest pair."
    )
    return Plate("footprints", caption, figure)


def _which(pair: ClosestPair, rows: list[dict[str, Any]]) -> Plate:
    figure, (axes,) = panels(1)
    heights = [0 if row["overlap"] else 100 * row["difference"] for row in rows]
    axes.plot([row["k"] for row in rows], heights, **series(0, True))
    for row, height in zip(rows, heights, strict=True):
        names = (
            "overlap"
            if row["overlap"]
            else ", ".join(symbol(pair.model, x) for x in row["observables"].split())
        )
        if row["k"] <= 6:
            axes.annotate(
                names,
                (row["k"], height),
                (-2, 6),
                textcoords="offset points",
                fontsize=8,
                ha="right",
            )
    axes.set(
        xlabel="number of observables measured",
        ylabel=r"$\Delta$, the largest relative difference [%]",
    )
    axes.margins(0.08, 0.12)
    whole_ticks(axes)
    return Plate(
        "which_masses",
        "The precision that tells the models apart, for the best set of each size.",
        figure,
    )


def _matrix(tables: PairRows) -> Plate:
    settings = tables.record.config["discriminate"]
    names, measure = settings["models"], settings["measure"]
    matrix = tables.matrix(len(names)) * (1 if measure == "chi2" else 100)
    np.fill_diagonal(matrix, np.nan)
    figure, ((axes,),) = canvas(size=(2.6 + 0.6 * len(names), 1.6 + 0.6 * len(names)))
    image = axes.imshow(matrix, vmin=0, vmax=np.nan_to_num(matrix).max() or 1)
    for i, j in permutations(range(len(names)), 2):
        colour = "white" if image.norm(matrix[i, j]) < 0.55 else "black"
        axes.text(
            j,
            i,
            f"{matrix[i, j]:.3g}".replace("nan", "none"),
            ha="center",
            va="center",
            color=colour,
            fontsize=9,
        )
    axes.set_xticks(range(len(names)), list(map(plain, names)), rotation=30, ha="right")
    axes.set_yticks(range(len(names)), list(map(plain, names)))
    figure.colorbar(image, label=r"$\Delta$ [$\sigma$]" if measure == "chi2" else r"$\Delta$ [%]")
    return Plate("matrix", "The closest approach of every pair of models.", figure)


def _of_run(record: Record) -> Iterator[Plate]:
    names = record.config["discriminate"]["models"]
    tables = PairRows(record)
    if len(names) > 2:
        yield _matrix(tables)
    found = [
        (number, two, tables.best(number)) for number, two in enumerate(combinations(names, 2), 1)
    ]
    pairs = [ClosestPair(record, number, two, best[0]) for number, two, best in found if best]
    for pair in sorted(pairs, key=lambda pair: pair.best["delta"])[:_MOST_PAIRS]:
        own = [_levels(pair), *([_footprints(pair)] if "footprints" in record.tables else [])]
        own += [_which(pair, rows) for rows in [tables.of("which_masses", pair.number)] if rows]
        for plate in (*own, _history(pair, tables.of("starts", pair.number))):
            caption = f"{' and '.join(pair.names)}. {plate.caption}"
            yield (
                plate
                if len(names) == 2
                else Plate(f"{plate.name}_{pair.number}", caption, plate.figure)
            )


def plates(records: list[Record], _: Choices) -> Iterator[Plate]:
    return (plate.of(record, records) for record in records for plate in _of_run(record))
