"""`sutra merge`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sutra.cli.options import AsJson, Format, Resume, TableFormat, WorkerCount
from sutra.cli.studies import finish
from sutra.paths import path


def merge(
    shards: Annotated[
        list[Path], Argument(parser=path, metavar="DIR...", help="The shards' directories.")
    ],
    out: Annotated[Path, Option(parser=path, metavar="DIR", help="Where the whole run goes.")],
    workers: WorkerCount = None,
    table_format: Format = TableFormat.PARQUET,
    resume: Resume = False,
    as_json: AsJson = False,
) -> None:
    """Join the shards of a job array, and run the stages that couple them."""
    from sutra.cli import terminal
    from sutra.launching.launch import Options
    from sutra.launching.merge import merge

    with terminal.watching() as progress:
        record = merge(shards, Options(out, table_format.value, workers, resume), progress)
    finish(record, as_json)
