"""Figures of `inflate`, after those of arXiv:2208.13804."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from sutra.config.document import Table
from sutra.errors import InputError
from sutra.report.figures.clouds import Cloud, Extent, Scale, count_norm
from sutra.report.figures.potentials import potentials, power_spectra
from sutra.report.figures.style import (
    COLOURS,
    GREY,
    Choices,
    Plate,
    label,
    panels,
    run_name,
    series,
    whole_ticks,
)
from sutra.runs.record import Record
from sutra.runs.tables import as_arrays

_SMALL_R = 0.002
_DRAWN = 6


def _model(record: Record) -> Table:
    return record.models[record.config["inflate"]["potential"]]


def _data(record: Record) -> Table:
    return record.config["models"][record.config["inflate"]["potential"]]["data"]


def _legend_name(record: Record) -> str:
    return f"{run_name(record)} ({record.result['sample']})"


def _histograms(records: list[Record]) -> Plate:
    figure, axes = panels(4, (4, 2.9))
    for panel, (name, top) in zip(
        axes, (("excursion", None), ("n_s", None), ("r", None), ("r", _SMALL_R)), strict=True
    ):
        columns = [record.table("results", [name])[name].to_numpy() for record in records]
        low, high = min(map(np.min, columns)), top or max(map(np.max, columns))
        low, high = (low - 1e-4, high + 1e-4) if name == "n_s" else (0, high * (1 if top else 1.02))
        for i, (record, values) in enumerate(zip(records, columns, strict=True)):
            counts, edges = np.histogram(values, 20 if top else 40, (low, high))
            panel.stairs(
                100 * counts / len(values),
                edges,
                label=_legend_name(record),
                linewidth=1.4,
                **series(i),
            )
        panel.set(
            xlabel=label(_model(records[0]), name) + ", zoomed" * bool(top), ylabel="share [%]"
        )
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    caption = (
        "The field excursion, n_s and r of the viable potentials. Only a census is free of a "
        "search's bias."
    )
    return Plate("histograms", caption, figure)


def _plane(record: Record) -> Plate:
    data, extents = _data(record), {"n_s": Extent(), "r": Extent()}
    (low, high), r_max = data["n_s"], data["r_max"]
    extents["n_s"].include(np.array([1.2 * low - 0.2 * high, 1.2 * high - 0.2 * low]))
    extents["r"].include(np.array([3 * r_max, r_max / 100]))
    for piece in record.pieces("results", list(extents)):  # a window may have been dropped
        for name, extent in extents.items():
            extent.include(piece[name].to_numpy())
    cloud = Cloud(Scale(extents["n_s"], False, 120), Scale(extents["r"], True, 90))
    for piece in map(as_arrays, record.pieces("results", ["n_s", "r"])):
        cloud.add(cloud.x.cells_of(piece["n_s"]), cloud.y.cells_of(piece["r"]))
    figure, (axes,) = panels(1)
    floor = cloud.y.edges[0] / 2
    window = Rectangle(
        (low, floor),
        high - low,
        r_max - floor,
        facecolor="#f1f1f1",
        edgecolor="black",
        linestyle="--",
        zorder=0,
    )
    axes.add_patch(window)
    figure.colorbar(cloud.draw(axes, count_norm([cloud])), label="potentials in a cell")
    axes.legend([window], ["the data's window"], loc="upper right", borderpad=0.1)
    axes.set(xlabel="$n_s$", ylabel="$r$")
    return Plate("ns_r", f"The n_s–r plane, with the window from {data['source']}.", figure)


def _by_generation(records: list[Record]) -> Plate:
    figure, (viable, fitness) = panels(2, (4, 3.2))
    for i, record in enumerate(records):
        sums = [(name, "sum") for name in ("evaluated", "viable", "fitness_sum")]
        groups = record.table("steps").group_by("generation", use_threads=False)
        steps = as_arrays(groups.aggregate(sums).sort_by("generation"))
        style = series(i, len(steps["generation"]) < 15) | {"label": run_name(record)}
        viable.plot(
            steps["generation"], 100 * steps["viable_sum"] / steps["evaluated_sum"], **style
        )
        fitness.plot(
            steps["generation"], steps["fitness_sum_sum"] / steps["evaluated_sum"], **style
        )
    viable.set(xlabel="generation", ylabel="viable fraction [%]")
    fitness.set(xlabel="generation", ylabel="mean fitness")
    for panel in (viable, fitness):
        whole_ticks(panel)
    viable.legend()
    return Plate(
        "viable_fraction",
        "The viable fraction and the mean fitness by generation, over all runs.",
        figure,
    )


def _saturation(records: list[Record]) -> Plate:
    figure, (axes,) = panels(1)
    for i, record in enumerate(records):
        curve = as_arrays(record.table("saturation"))
        axes.plot(curve["visited"], curve["distinct"], label=run_name(record), **series(i))
    axes.set(xlabel="potentials visited", ylabel="distinct viable potentials")
    axes.legend()
    return Plate(
        "saturation", "A curve that still rises means that more viable potentials remain.", figure
    )


def _families(record: Record) -> Iterator[Plate]:
    table = record.table("families")
    rows = table.slice(0, _DRAWN).to_pylist()
    titles = [f"family {row['family']}: {row['members']:,} members" for row in rows]
    yield potentials(
        "potentials", "The representatives of the largest families.", _model(record), rows, titles
    )
    families, (figure, (sizes, places)) = as_arrays(table.slice(0, 20_000)), panels(2, (4, 3.2))
    sizes.loglog(
        families["family"], families["members"], marker=".", markersize=3, color=COLOURS[0]
    )
    sizes.set(xlabel="family, by size", ylabel="members")
    areas = 2 + 120 * np.sqrt(families["members"] / families["members"].max())
    places.scatter(
        families["excursion"],
        families["r"],
        areas,
        facecolors="none",
        edgecolors=COLOURS[0],
        linewidths=0.5,
        rasterized=True,
    )
    places.set(xlabel=label(_model(record), "excursion"), ylabel="$r$", yscale="log")
    yield Plate(
        "families",
        "The sizes of the families, and where they lie; a larger circle is a larger family.",
        figure,
    )


def _chosen(record: Record, numbers: list[int]) -> Plate:
    found: dict[int, Table] = {}
    start = 0
    for piece in record.pieces("results"):
        found |= {
            n: piece.slice(n - 1 - start, 1).to_pylist()[0]
            for n in numbers
            if 0 < n - start <= len(piece)
        }
        start += len(piece)
    for number in set(numbers) - set(found):
        raise InputError(f"{record.directory} has {start:,} rows, not {number:,}", source="--row")
    titles = [f"row {number}" for number in numbers]
    return potentials(
        "chosen", "The chosen potentials.", _model(record), [found[n] for n in numbers], titles
    )


def _front(record: Record) -> Iterator[Plate]:
    forms = as_arrays(record.table("forms", ["size", "fitness"]))
    front = record.table("front").to_pylist()
    figure, (axes,) = panels(1)
    spread = np.random.default_rng(0).uniform(-0.25, 0.25, len(forms["size"]))
    axes.plot(
        forms["size"] + spread,
        forms["fitness"],
        ".",
        markersize=2,
        color=GREY,
        rasterized=True,
        label="scored forms",
    )
    axes.step(
        [row["size"] for row in front],
        [row["fitness"] for row in front],
        where="post",
        label="the front",
        **series(0, True),
    )
    axes.set(xlabel="size of the form, in nodes", ylabel="fitness", ylim=(-10.5, 0.1))
    axes.set_yscale("symlog", linthresh=1)
    axes.set_yticks([0, -0.5, -1, -3, -10], ["0", "−0.5", "−1", "−3", "−10"])
    whole_ticks(axes)
    figure.legend(loc="outside upper center", ncols=2, markerscale=2)
    yield Plate("front", "Size against fitness. A viable form has fitness 0.", figure)
    rows: list[Any] = record.table("results").slice(0, _DRAWN).to_pylist()
    if rows and "samples" not in record.config["inflate"]:
        yield potentials(
            "potentials",
            "The simplest viable forms.",
            _model(record),
            rows,
            [row["form"] for row in rows],
        )


def plates(records: list[Record], choices: Choices) -> Iterator[Plate]:
    concluded = [record for record in records if record.is_concluded]
    found = [x for x in concluded if x.result["found"] and "samples" not in x.config["inflate"]]
    for record in concluded:
        own = [_chosen(record, choices.rows)] if choices.rows and record in found else []
        if "front" in record.tables:
            own += _front(record)
        elif record in found:
            own += _families(record)
        if "spectra" in record.tables:
            own.append(power_spectra(as_arrays(record.table("spectra"))))
        yield from (
            plate.of(record, records) for plate in own + [_plane(x) for x in found if x is record]
        )
    if found:
        yield _histograms(found)
    if searches := [record for record in records if "steps" in record.tables]:
        yield _by_generation(searches)
    if curves := [record for record in concluded if "saturation" in record.tables]:
        yield _saturation(curves)
