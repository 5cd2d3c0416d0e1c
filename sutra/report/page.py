"""`report.html`, and the files of its figures and tables."""

import base64
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
import pyarrow as pa
import tomli_w
from jinja2 import Environment, PackageLoader, StrictUndefined

from sutra.errors import InputError
from sutra.report.blocks import Grid, Summary, cell
from sutra.report.citations import citations
from sutra.report.drawing_processes import renderings
from sutra.report.exports import csv_table, is_numeric, latex_table
from sutra.report.figures import Choices, Plate, plates
from sutra.report.figures.style import SETTINGS
from sutra.report.fitted import fitted_models
from sutra.report.getdist import getdist_files
from sutra.report.rendering import Rendering
from sutra.report.summaries import summarise
from sutra.runs.files import replacing, writing_to
from sutra.runs.record import Record


@contextmanager
def _reading(*records: Record) -> Iterator[None]:
    """A directory that someone has edited can lack anything, or hold it with another type."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, pa.ArrowException) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        source = ", ".join(str(record.directory) for record in records)
        raise InputError(
            f"the manifest, config or tables are damaged: {cause}", source=source
        ) from None


def _write(path: Path, content: bytes) -> None:
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)


def _saved(plate: Plate, rendering: Rendering, name: str, out: Path) -> dict[str, Any]:
    _write(out / "figures" / f"{name}.png", rendering.png)
    _write(out / "figures" / f"{name}.pdf", rendering.pdf)
    data = base64.b64encode(rendering.small).decode()
    return {"name": name, "caption": plate.caption, "data": data, "width": rendering.width}


def _comparable(record: Record) -> tuple[str, ...]:
    """Runs that agree in this share their figures."""
    if record.command != "scan":
        return (record.command,)
    model = record.models[record.config["scan"]["model"]]
    return record.command, *model["searched"], *model["observables"]


def _figures(records: list[Record], out: Path, choices: Choices) -> list[dict[str, Any]]:
    groups: dict[tuple[str, ...], list[Record]] = {}
    for record in records:
        groups.setdefault(_comparable(record), []).append(record)
    figures = []
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of missing glyphs, and of empty log axes
        for number, group in enumerate(groups.values(), start=1):
            prefix = f"{group[0].command}{number}_" * (len(groups) > 1)
            with _reading(*group):
                own = list(plates(group, choices))
                rendered = zip(own, renderings([plate.figure for plate in own]), strict=True)
                figures += [_saved(plate, x, prefix + plate.name, out) for plate, x in rendered]
    return figures


def _comparison(records: list[Record]) -> Grid:
    """The headline figures, side by side."""
    columns = [
        {"command": x.command, "method": x.config["search"]["method"], "state": x.manifest["state"]}
        | {key: value for key, value in x.result.items() if not isinstance(value, dict | list)}
        | {"seconds": x.manifest["times"]["seconds"]}
        for x in records
    ]
    keys = dict.fromkeys(key for column in columns for key in column)
    rows = [(key, *(column.get(key, "") for column in columns)) for key in keys]
    return Grid(
        "comparison",
        "The runs side by side",
        ("", *(x.directory.absolute().name for x in records)),
        rows,
    )


def write_report(records: list[Record], out: Path, choices: Choices) -> tuple[Path, list[Summary]]:
    runs: list[dict[str, Any]] = []
    grids: dict[str, Grid] = {}
    for number, record in enumerate(records, start=1):
        with _reading(record):
            record.verify()
            summary = summarise(record)
            versions = ", ".join(
                f"{name} {version}" for name, version in record.manifest["versions"].items()
            )
            run = {
                "name": record.directory.absolute().name,
                "summary": summary,
                "cite": citations(record),
            }
            runs.append(
                run
                | {
                    "config": tomli_w.dumps(record.config),
                    "versions": f"{versions}; {record.manifest['cpu']}",
                }
            )
        suffix = f"_run{number}" * (len(records) > 1)
        with _reading(record):
            for fit in fitted_models(record) if record.command == "fit" else ():
                for name, content in getdist_files(fit):
                    _write(out / f"getdist{suffix}" / name, content)
        grids |= {block.name + suffix: block for block in summary.blocks if isinstance(block, Grid)}
    comparison = _comparison(records) if len(records) > 1 else None
    grids |= {"comparison": comparison} if comparison else {}
    figures = _figures(records, out, choices)
    for name, grid in grids.items():
        with _reading(*records):
            _write(out / "tables" / f"{name}.tex", latex_table(grid).encode())
        _write(out / "tables" / f"{name}.csv", csv_table(grid).encode())
    environment = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined
    )
    environment.globals |= {"cell": cell, "is_numeric": is_numeric}
    papers = dict.fromkeys(paper for run in runs for paper in run["cite"])
    page = environment.get_template("page.html").render(
        runs=runs, figures=figures, comparison=comparison, papers=papers
    )
    _write(out / "report.html", page.encode())
    return out / "report.html", [run["summary"] for run in runs]
