"""A fit's profile likelihoods, and its posterior."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from sutra.arrays import Arrays, Floats
from sutra.report.figures.clouds import is_log_range
from sutra.report.figures.style import COLOURS, GREY, STAR, Plate, label, panels
from sutra.report.fitted import Fitted
from sutra.runs.tables import as_arrays, rows_with

TOP = 10.0  # of Delta chi^2
ONE_DIMENSION, TWO_DIMENSIONS = (1.0, 3.841459), (2.295749, 5.991465)  # 68.27 and 95 %
SHADES = ("#5aa5d2", "#c5e0f0")
_MOST_PANELS, _MOST_CORNER = 21, 8
_DELTA = r"$\Delta\chi^2$"


def few_ticks(axis: Any) -> None:
    """So that long numbers do not run into each other."""
    if axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], min_n_ticks=3))
        axis.get_major_formatter().set_useOffset(False)


def _is_log(fit: Fitted, name: str, values: Floats) -> bool:
    """A log range that the data have narrowed to under a decade reads better on a linear axis."""
    return is_log_range(fit.model, name) and bool(0 < 10 * values.min() < values.max())


def _rows(fit: Fitted, table: str, **equal: str) -> Arrays:
    return as_arrays(rows_with(fit.record.table(table + fit.suffix), **equal))


def _smooth(x: Floats, rise: Floats) -> tuple[Floats, Floats]:
    """Straight lines in sqrt(Delta chi^2), as the intervals take them; NaN where there is a gap."""
    at = np.linspace(0, len(x) - 1, 12 * len(x) - 11)
    heights = np.sqrt(np.where(np.isfinite(rise), np.maximum(rise, 0), np.nan))
    return np.interp(at, range(len(x)), x), np.interp(at, range(len(x)), heights) ** 2


def _profile(fit: Fitted, name: str, is_discrete: bool, axes: Any) -> None:
    curve = _rows(fit, "profiles", name=name)
    x, rise = curve["value"], curve["delta_chi2"]
    if is_discrete:
        shown = x[rise < TOP] if len(x) > 8 else x
        axes.plot(x[rise < TOP], rise[rise < TOP], "o", color=COLOURS[0], clip_on=False, zorder=4)
        axes.plot(
            shown[np.isin(shown, x[rise >= TOP])],
            np.full((np.isin(shown, x[rise >= TOP])).sum(), 0.96 * TOP),
            "^",
            color=GREY,
        )
        axes.margins(x=0.3)
        axes.set_xticks(shown[:: -(-len(shown) // 6)])
    else:
        x, rise = _smooth(x, rise)
        shown = x[rise < TOP] if (rise < TOP).any() else x
        axes.plot(x, rise, color=COLOURS[0])
        for row in reversed([x for x in fit.rows("intervals") if x["name"] == name]):
            axes.axvspan(
                row["low"], row["high"], color=SHADES[row["level"] == 95], alpha=0.35, linewidth=0
            )
        axes.set_xscale("log" if _is_log(fit, name, shown) else "linear")
        if shown.min() < shown.max():
            axes.set_xlim(shown.min(), shown.max())
        few_ticks(axes.xaxis)
    for level in ONE_DIMENSION:
        axes.axhline(level, color=GREY, linestyle=":", linewidth=0.9)
    axes.set(xlabel=label(fit.model, name), ylabel=_DELTA, ylim=(-0.3, TOP))


def profiles(fit: Fitted) -> Plate:
    names = list(dict.fromkeys(_rows(fit, "profiles")["name"]))[:_MOST_PANELS]
    discrete = {row["name"] for row in fit.rows("choices")}
    figure, axes = panels(len(names))
    for name, panel in zip(names, axes, strict=True):
        _profile(fit, name, name in discrete, panel)
    caption = "Profile likelihoods. The bands are the 68 and 95 % intervals."
    return Plate("profiles", caption, figure)


def contours(fit: Fitted) -> Plate:
    pairs, best = fit.settings["contours"], fit.best or {}
    figure, axes = panels(len(pairs), (3.6, 3.2))
    for (x, y), panel in zip(pairs, axes, strict=True):
        rows = _rows(fit, "contours", x_name=x, y_name=y)
        shape = (rows["i"].max() + 1, rows["j"].max() + 1)
        across, up, rise = (
            rows[key][: shape[0] * shape[1]].reshape(shape) for key in ("x", "y", "delta_chi2")
        )
        heights = np.sqrt(np.nan_to_num(rise, nan=16, posinf=16).clip(0, 16))
        levels = np.sqrt(TWO_DIMENSIONS)
        panel.contourf(across, up, heights, [-1, *levels], colors=SHADES)
        panel.contour(
            across, up, heights, levels, colors=COLOURS[0], linestyles=["-", "--"], linewidths=1
        )
        panel.plot(best[x], best[y], **STAR)
        if (
            len(set(shown := up[heights < 3.2])) > 1
        ):  # a sheared grid reaches far beyond its contours
            panel.set_ylim(shown.min(), shown.max())
        panel.set(xlabel=label(fit.model, x), ylabel=label(fit.model, y))
        panel.set(
            xscale="log" if _is_log(fit, x, across) else "linear",
            yscale="log" if _is_log(fit, y, up) else "linear",
        )
        few_ticks(panel.xaxis)
    lines = [Line2D([], [], color=COLOURS[0], linestyle=style) for style in ("-", "--")]
    figure.legend(
        [*lines, Line2D([], [], **STAR)],
        ["68 %", "95 %", "best point"],
        loc="outside upper center",
        ncols=3,
    )
    return Plate("contours", "Profile-likelihood contours, at Δχ² = 2.30 and 5.99.", figure)


def corner_plot(fit: Fitted) -> Plate | None:
    from corner import corner  # slow to import

    samples, discrete = _rows(fit, "posterior"), fit.result.get("probabilities", {})
    names = dict.fromkeys(row["name"] for row in fit.rows("credible") if row["low"] < row["high"])
    if not (shown := [name for name in names if name not in discrete][:_MOST_CORNER]):
        return None
    weights = samples["weight"]
    ranges = [
        np.quantile(samples[name], [0.001, 0.999], weights=weights, method="inverted_cdf")
        for name in shown
    ]
    side = 1.9 * len(shown) + 1.2
    figure = Figure((side, side))
    corner(
        np.column_stack([samples[name] for name in shown]),
        weights=weights,
        range=[tuple(ends) for ends in ranges],
        axes_scale=[
            "log" if _is_log(fit, name, ends) else "linear"
            for name, ends in zip(shown, ranges, strict=True)
        ],
        labels=[label(fit.model, name) for name in shown],
        fig=figure,
        bins=24,
        smooth=1.0,
        levels=(0.6827, 0.95),
        color=COLOURS[0],
        plot_datapoints=False,
        plot_density=False,
        fill_contours=True,
        max_n_ticks=4,
        use_math_text=True,
        labelpad=0.08,
        quiet=True,
    )
    figure.subplots_adjust(
        left=1.05 / side, bottom=1.05 / side, right=0.97, top=0.98, wspace=0.16, hspace=0.16
    )
    return Plate("corner", "The posterior, with the regions that hold 68 and 95 % of it.", figure)
