"""Summaries on standard output, and progress on standard error."""

import json
import math
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sutra.report.blocks import Grid, Summary, cell
from sutra.runs.progress import Progress

_LINE_EVERY = 5.0  # seconds between plain progress lines


def _text(value: str, style: str = "") -> Text:
    """Users' names stay text: no markup, and no control characters."""
    return Text("".join(c if c.isprintable() else repr(c)[1:-1] for c in value), style)


def show(blocks: Iterable[str | Grid], headline: str = "") -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 160)
    if headline:
        console.print(_text(headline, "bold"), soft_wrap=True)
        console.print()
    after_table = True
    for block in blocks:
        if isinstance(block, str):
            console.print(_text(block), soft_wrap=True)
        else:
            table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for i, heading in enumerate(block.header):
                numbers = any(not isinstance(row[i], str) for row in block.rows)
                table.add_column(
                    _text(heading), justify="right" if numbers else "left", overflow="fold"
                )
            for row in block.rows:
                table.add_row(*(_text(cell(value)) for value in row))
            console.print(
                *([] if after_table else [""]), _text(block.title, "bold"), table, "", sep="\n"
            )
        after_table = isinstance(block, Grid)


def show_summary(summary: Summary) -> None:
    show(summary.blocks, summary.answer)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def show_json(result: dict[str, Any]) -> None:
    print(json.dumps(_finite(result), indent=2))


class _Lines(Progress):
    title, last = "", 0.0

    def stage(self, title: str) -> None:
        self.title, self.last = title, time.monotonic()
        print(title, file=sys.stderr, flush=True)

    def update(self, fraction: float, note: str = "") -> None:
        if time.monotonic() - self.last > _LINE_EVERY:
            self.last = time.monotonic()
            print(f"{self.title}: {fraction:.0%} {note}".rstrip(), file=sys.stderr, flush=True)


class _Bar(Progress):
    def __init__(self, display: bars.Progress) -> None:
        self.display = display
        self.task = display.add_task("Starting", total=1, note="")

    def stage(self, title: str) -> None:
        self.display.reset(self.task, description=title, note="")

    def update(self, fraction: float, note: str = "") -> None:
        self.display.update(self.task, completed=fraction, note=note)


@contextmanager
def watching() -> Iterator[Progress]:
    """A bar on a terminal, and plain lines elsewhere."""
    if not sys.stderr.isatty():
        yield _Lines()
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(24),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[note]}", markup=False),
    )
    console = Console(stderr=True)
    with bars.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=5
    ) as display:
        yield _Bar(display)
