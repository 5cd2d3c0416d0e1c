"""What all figures share: colours that survive greyscale, and labels that are never code."""

import re
from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

from sutra.config.document import Table
from sutra.runs.record import Record

# Okabe and Ito's, in an order in which neighbours differ in lightness too
COLOURS = ("#0072B2", "#E69F00", "#000000", "#56B4E9", "#D55E00", "#009E73", "#CC79A7")
LINES = ("-", "--", "-.", ":")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
GREY = "#8a8a8a"
STAR: dict[str, Any] = {"marker": "*", "linestyle": "", "color": COLOURS[4], "markersize": 13}
STAR |= {"markeredgecolor": "white", "clip_on": False, "zorder": 5}  # a best point
SETTINGS = {
    "font.size": 10,
    "font.family": "DejaVu Sans",
    "axes.titlesize": 10,
    "axes.formatter.use_mathtext": True,
    "axes.formatter.limits": (-3, 5),
    "xtick.direction": "in",
    "ytick.direction": "in",
    "xtick.top": True,
    "ytick.right": True,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "image.cmap": "viridis",
    "pdf.fonttype": 42,
}
_UNITS = {"M_Pl": r"$M_\mathrm{Pl}$", "M_Pl^4": r"$M_\mathrm{Pl}^4$"}
_LONGEST = 48


class Choices(NamedTuple):
    """What the user asks to see."""

    against: list[str]
    prediction: str | None
    rows: list[int]


class Plate(NamedTuple):
    name: str  # for its files
    caption: str
    figure: Figure

    def of(self, record: Record, records: list[Record]) -> Plate:
        """As the figure of one run among these."""
        if len(records) == 1:
            return self
        caption = f"{record.directory.absolute().name}. {self.caption}"
        return Plate(f"{self.name}_run{records.index(record) + 1}", caption, self.figure)


def plain(text: str) -> str:
    """A user's text, which matplotlib would read as TeX between dollars."""
    text = "".join(c if c.isprintable() else " " for c in text)
    text = text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
    return re.sub(r"^_", "\N{ZERO WIDTH SPACE}_", text.replace("$", r"\$"))  # legends skip _names


def symbol(model: Table, name: str) -> str:
    tex = model["labels"].get(name, "")
    if tex and "$" not in tex and len(tex) < 200:
        try:
            MathTextParser("path").parse(f"${tex}$")
            return f"${tex}$"
        except ValueError, RecursionError:
            return plain(tex)
    return plain(name)


def label(model: Table, name: str) -> str:
    unit = model["units"].get(name)
    return symbol(model, name) + (f" [{_UNITS.get(unit) or plain(unit)}]" if unit else "")


def run_name(record: Record) -> str:
    return plain(record.directory.absolute().name)


def series(number: int, with_marker: bool = False) -> dict[str, Any]:
    style = {"color": COLOURS[number % len(COLOURS)], "linestyle": LINES[number % len(LINES)]}
    return style | (
        {"marker": MARKERS[number % len(MARKERS)], "markersize": 4} if with_marker else {}
    )


def canvas(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (5.6, 3.8), **shared: Any
) -> tuple[Figure, Any]:
    """`size` is that of one panel, in inches. The axes are always a matrix."""
    figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def panels(
    count: int, size: tuple[float, float] = (3.3, 2.8), **shared: Any
) -> tuple[Figure, Sequence[Any]]:
    """So many, at most three abreast."""
    columns = 2 if count == 4 else min(count, 3)
    figure, axes = canvas(
        ceil(count / columns), columns, size if count > 1 else (5.6, 3.8), **shared
    )
    for unused in axes.flat[count:]:
        unused.remove()
    return figure, axes.flat[:count]


def whole_ticks(axes: Any) -> None:
    axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
