"""`sutra report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sutra.paths import path


def report(
    runs: Annotated[list[Path], Argument(parser=path, metavar="RUN...", help="Run directories.")],
    out: Annotated[
        Path | None, Option(parser=path, metavar="DIR", help="Default: the first run's directory.")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option("--x", metavar="EXPR", help="Scans: an expression to plot against. Repeatable."),
    ] = None,
    prediction: Annotated[
        str | None, Option("--y", metavar="EXPR", help="Scans: the prediction to plot.")
    ] = None,
    rows: Annotated[
        list[int] | None,
        Option(
            "--row", min=1, metavar="N", help="Inflate: a row of the results to draw. Repeatable."
        ),
    ] = None,
) -> None:
    """Summarise runs, and write their figures, tables and one HTML page."""
    from sutra.cli import terminal
    from sutra.report.figures import Choices
    from sutra.report.page import write_report
    from sutra.runs.record import Record

    records = list(map(Record, runs))
    choices = Choices(against or [], prediction, rows or [])
    page, summaries = write_report(records, out or runs[0], choices)
    for summary in summaries:
        terminal.show_summary(summary)
    terminal.show([f"Report: {page}"])
