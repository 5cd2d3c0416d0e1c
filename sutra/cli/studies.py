"""The commands that run a study."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from sutra.cli.options import AsJson, Overrides, TableFormat, WorkerCount

PURPOSES = {
    "discriminate": "Find the closest approach of two models.",
    "fit": "Fit one model to measurements, or minimise an expression.",
}
NO_ALLOWED_POINT = 3


def command_for(name: str) -> Callable[..., None]:
    def command(
        config: Annotated[
            Path | None, Argument(help="A TOML config. Default: the bundled example.")
        ] = None,
        out: Annotated[
            Path | None, Option(metavar="DIR", help="Default: a new directory under runs/.")
        ] = None,
        seed: Annotated[
            int | None, Option(min=0, metavar="N", help="Overrides the config's seed.")
        ] = None,
        overrides: Overrides = None,
        workers: WorkerCount = None,
        table_format: Annotated[
            TableFormat, Option("--format", help="Of the tables.")
        ] = TableFormat.PARQUET,
        as_json: AsJson = False,
    ) -> None:
        from sutra.cli import terminal
        from sutra.config.document import Document
        from sutra.config.examples import example_path
        from sutra.report.summaries import summarise
        from sutra.studies.launch import Options, launch
        from sutra.studies.study import load_study

        if config is None:
            config = example_path(name)
            print(f"No config given: running the bundled example, {config}", file=sys.stderr)
        document = Document.load(config, overrides or ())
        if seed is not None:
            document.set(("seed",), seed)
        study = load_study(name, document)
        with terminal.watching() as progress:
            record = launch(study, Options(out, table_format.value, workers), progress)
        if as_json:
            terminal.show_json(
                {"directory": str(record.directory), "seed": record.manifest["seed"]}
                | record.result
            )
        else:
            terminal.show_summary(summarise(record))
        if not record.result["found"]:
            raise typer.Exit(NO_ALLOWED_POINT)

    return command
