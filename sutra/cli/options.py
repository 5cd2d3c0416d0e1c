"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from sutra.paths import path


class TableFormat(StrEnum):
    PARQUET = "parquet"
    CSV = "csv"


Overrides = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a key of the config, as in search.runs=2. Repeatable.",
    ),
]
ModelConfig = Annotated[
    Path | None,
    Option("--config", parser=path, metavar="FILE", help="A config whose [models] tables to use."),
]
WorkerCount = Annotated[
    int | None,
    Option("--workers", min=1, max=4096, metavar="N", help="Default: every CPU that is granted."),
]
Format = Annotated[TableFormat, Option("--format", help="Of the tables.")]
Resume = Annotated[
    bool, Option("--resume", help="Start the run, go on with it, or return if it is finished.")
]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON, for scripts.")]
