"""A summary's tables as LaTeX and CSV, in which users' text stays text."""

import csv
import io
from typing import Any

from sutra.expressions.latex import as_latex
from sutra.expressions.syntax import number, parse
from sutra.report.blocks import Grid, Potential, cell
from sutra.runs.tables import inert

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # which would be options of the line break before them
    | {"Δ": r"$\Delta$", "σ": r"$\sigma$", "χ": r"$\chi$", "²": "$^2$", "±": r"$\pm$"}
)


def is_numeric(grid: Grid, column: int) -> bool:
    return any(not isinstance(row[column], str) for row in grid.rows)


def _latex_cell(value: Any) -> str:
    if isinstance(value, Potential):
        return f"${as_latex(parse(value, ['phi']))}$"
    if isinstance(value, float) and abs(value) < 1e308:
        return f"${as_latex(number(float(cell(value))))}$"
    return cell(value).translate(_LATEX)


def latex_table(grid: Grid) -> str:
    """Plain `tabular`, which needs no package."""
    alignment = "".join("r" if is_numeric(grid, i) else "l" for i in range(len(grid.header)))
    header, *rows = (
        " & ".join(map(_latex_cell, row)) + r" \\" for row in (grid.header, *grid.rows)
    )
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def csv_table(grid: Grid) -> str:
    text = io.StringIO()
    rows = (
        [inert(x) if isinstance(x, str) else x for x in row] for row in (grid.header, *grid.rows)
    )
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
