"""`sutra init`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sutra.cli.studies import PURPOSES
from sutra.errors import InputError, unknown
from sutra.paths import path


def init(
    study: Annotated[str, Argument(help=f"One of {', '.join(PURPOSES)}.")] = "discriminate",
    out: Annotated[
        Path | None, Option(parser=path, metavar="FILE", help="Default: STUDY.toml.")
    ] = None,
) -> None:
    """Write a commented example config."""
    from sutra.config.examples import example_path
    from sutra.runs.files import writing_to

    if study not in PURPOSES:
        raise InputError(unknown("study", study, PURPOSES))
    out = out or Path(f"{study}.toml")
    if out.exists():
        raise InputError("it exists, and is never overwritten", source=str(out))
    with writing_to(out), out.open("xb") as file:
        file.write(example_path(study).read_bytes())
    print(f"Wrote {out}. Run it with: sutra {study} {out}", file=sys.stderr)
