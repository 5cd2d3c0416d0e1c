"""`sutra check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from sutra.cli.options import AsJson, Overrides, WorkerCount
from sutra.paths import path


def check(
    config: Annotated[Path, Argument(parser=path, help="A TOML config.")],
    overrides: Overrides = None,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Validate a config, try its models, and estimate the run's time."""
    from sutra.cli import terminal
    from sutra.config.document import Document
    from sutra.launching.check import check
    from sutra.report.descriptions import describe_check
    from sutra.studies.study import load_study

    found = check(load_study(None, Document.load(config, overrides or ())), workers)
    if as_json:
        terminal.show_json(found)
    else:
        terminal.show_summary(describe_check(str(config), found))
