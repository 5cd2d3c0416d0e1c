"""`sutra evaluate`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sutra.cli.options import AsJson, ModelConfig, Overrides, WorkerCount
from sutra.errors import InputError
from sutra.paths import path


def evaluate(
    model: Annotated[
        str, Argument(help="A built-in model, one in --config, or one or more SLHA input files.")
    ],
    assignments: Annotated[
        list[str] | None, Argument(metavar="[NAME=VALUE]...", help="Parameter values.")
    ] = None,
    points: Annotated[
        Path | None,
        Option(
            parser=path, metavar="FILE", help="A CSV or Parquet file with a point a row, or a run."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            parser=path,
            metavar="FILE",
            help="Ending in .csv, .parquet, .slha or .dat; or a folder.",
        ),
    ] = None,
    config: ModelConfig = None,
    overrides: Overrides = None,
    slha: Annotated[
        bool, Option("--slha", help="Print one point as SLHA, or write a file for each to --out.")
    ] = False,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Evaluate a model at one point, or at each point of a file or a run."""
    from sutra.cli import terminal
    from sutra.evaluation import given_points
    from sutra.evaluation.sources import gather
    from sutra.report.descriptions import describe_point
    from sutra.runs.files import replacing

    given = gather([model, *(assignments or ())], points, config, overrides or ())
    if out:
        form = given_points.output_form(out, [points] if points else given.files, slha)
    else:
        form = "slha" if slha else "csv" if points or given.size > 1 else "point"
    if (slha and form not in ("slha", "folder")) or (as_json and form != "point"):
        raise InputError("--slha and --json do not go with another form of output")
    if form == "point":
        chosen, parameters, _ = given.groups[0]
        row = given_points.as_row(chosen, parameters)
        if as_json:
            terminal.show_json(row)
        else:
            terminal.show_summary(describe_point(model, chosen.describe(), row))
    elif form in ("slha", "dat") and out:
        as_text = given_points.as_slha if form == "slha" else given_points.as_power_spectra
        text = as_text(given).encode()
        with replacing(out) as file:
            file.write(text)
    elif form == "slha":
        sys.stdout.buffer.write(given_points.as_slha(given).encode())
    else:
        with terminal.watching() as progress:
            if out and form == "folder":
                given_points.write_slha_files(given, out, progress)
            else:
                given_points.write_points(given, out or sys.stdout.buffer, workers, progress)
