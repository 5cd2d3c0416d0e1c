"""Figures of `fit`."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from sutra.report.figures.clouds import (
    Cloud,
    Extent,
    Scale,
    allowed_values,
    count_norm,
    is_log_range,
)
from sutra.report.figures.style import COLOURS, Choices, Plate, canvas, label, panels, symbol
from sutra.report.summaries.fit import best_point, objective_column, pulls
from sutra.runs.record import Record

_MOST = 60  # pulls
_MOST_AXES = 12


def _pulls(record: Record, best: dict[str, float]) -> Plate:
    model, rows = record.models[record.config["fit"]["model"]], pulls(record, best)
    rows = sorted(rows, key=lambda row: -abs(row[-1]))[:_MOST] if len(rows) > _MOST else rows
    figure, ((axes,),) = canvas(size=(5.6, 1.2 + 0.27 * len(rows)))
    for width, shade in ((2, "#eeeeee"), (1, "#d8d8d8")):
        axes.axvspan(-width, width, color=shade, linewidth=0)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.barh(range(len(rows)), [row[-1] for row in rows], 0.6, color=COLOURS[0])
    axes.set_yticks(range(len(rows)), [symbol(model, row[0]) for row in rows])
    reach = max(3, *(1.1 * abs(row[-1]) for row in rows))
    axes.set(
        xlabel="(fitted − measured) / error", xlim=(-reach, reach), ylim=(len(rows) - 0.4, -0.6)
    )
    return Plate("pulls", "The pulls at the best point. The bands are 1 and 2 σ.", figure)


def _profiles(record: Record, best: dict[str, float]) -> Plate:
    settings, y = record.config["fit"], objective_column(record)
    model = record.models[settings["model"]]
    xs = model["searched"][:_MOST_AXES]
    extents = {name: Extent() for name in (y, *xs)}
    at_best = {name: np.array([best[name]]) for name in extents}
    for values in chain([at_best], allowed_values(record, "points", model, list(extents))):
        for name, extent in extents.items():
            extent.include(values[name])
    # an exact fit would stretch a log axis over twenty decades
    least = extents[y].least_positive = max(extents[y].least_positive, 1e-2 * (y == "chi2"))
    up = Scale(extents[y], extents[y].low >= 0 and extents[y].high > 30 * least, 90)
    clouds = {x: Cloud(Scale(extents[x], is_log_range(model, x), 110), up) for x in xs}
    for values in allowed_values(record, "points", model, list(extents)):
        for x, cloud in clouds.items():
            cloud.add(cloud.x.cells_of(values[x]), up.cells_of(values[y]))
    figure, axes = panels(len(xs))
    title = r"$\chi^2$" if y == "chi2" else label(model, settings["minimise"])
    for (x, cloud), panel in zip(clouds.items(), axes, strict=True):
        mesh = cloud.draw(panel, count_norm(clouds.values()))
        height = max(best[y], least) if up.is_log else best[y]
        panel.plot(
            best[x],
            height,
            "*",
            color=COLOURS[4],
            markersize=13,
            markeredgecolor="white",
            clip_on=False,
            zorder=5,
        )
        panel.set(xlabel=label(model, x), ylabel=title)
    figure.colorbar(mesh, ax=figure.axes, label="allowed points in a cell", aspect=30)
    return Plate(
        "profiles",
        "The sampled points against each parameter. The star is the best point found.",
        figure,
    )


def plates(records: list[Record], _: Choices) -> Iterator[Plate]:
    for record in records:
        if best := best_point(record):
            if "measurements" in record.config["fit"]:
                yield _pulls(record, best).of(record, records)
            yield _profiles(record, best).of(record, records)
