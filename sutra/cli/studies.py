"""The commands that run a study."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from sutra.cli.options import AsJson, Format, Overrides, Resume, TableFormat, WorkerCount
from sutra.errors import InputError, shortened
from sutra.paths import path

if TYPE_CHECKING:
    from sutra.runs.record import Record

PURPOSES = {
    "discriminate": "Find the closest approach of two models.",
    "scan": "Sample a model where an expression is large.",
    "inflate": "Find inflaton potentials that fit the data.",
    "fit": "Fit one model to measurements, or minimise an expression.",
}
NO_ALLOWED_POINT = 3
_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def _seconds(text: str, option: str) -> float:
    if clock := re.fullmatch(r"(\d+):(\d\d):(\d\d)", text):
        return sum(
            float(part) * unit for part, unit in zip(clock.groups(), (3600, 60, 1), strict=True)
        )
    if amount := re.fullmatch(r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf) *([smhd]?)", text.lower()):
        return float(amount[1]) * _SECONDS_IN[amount[2]]
    raise InputError(f"{shortened(text)} is no time, as 90, 30m, 2h or 1:30:00 are", source=option)


def _shard(text: str, units: int) -> tuple[int, int]:
    """0/N is N/N, so that arrays may count from 0 or from 1. Without N, each unit is a shard."""
    text += "" if "/" in text else f"/{units}"
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not match or not 0 < int(match[2]) >= int(match[1]):
        raise InputError(f"{shortened(text)} is not I/N, with I at most N", source="--shard")
    return int(match[1]) or int(match[2]), int(match[2])


def finish(record: Record, as_json: bool) -> None:
    from sutra.cli import terminal
    from sutra.report.summaries import summarise

    if as_json:
        place = {"directory": str(record.directory), "seed": record.manifest["seed"]}
        terminal.show_json(place | record.result)
    else:
        terminal.show_summary(summarise(record))
    if record.is_concluded and not record.result["found"]:
        raise typer.Exit(NO_ALLOWED_POINT)


def command_for(name: str) -> Callable[..., None]:
    def command(
        config: Annotated[
            Path | None, Argument(parser=path, help="A TOML config. Default: the bundled example.")
        ] = None,
        out: Annotated[
            Path | None,
            Option(parser=path, metavar="DIR", help="Default: a new directory under runs/."),
        ] = None,
        seed: Annotated[
            int | None, Option(min=0, metavar="N", help="Overrides the config's seed.")
        ] = None,
        overrides: Overrides = None,
        workers: WorkerCount = None,
        table_format: Format = TableFormat.PARQUET,
        resume: Resume = False,
        max_time: Annotated[
            str | None,
            Option(metavar="TIME", help="Stop, resumably, after 90, 30m, 2h or 1:30:00."),
        ] = None,
        checkpoint_interval: Annotated[
            str, Option(metavar="TIME", help="The most work that a kill can cost.")
        ] = "30s",
        shard: Annotated[
            str | None, Option(metavar="I/N", help="Do one of N shares, for `sutra merge`.")
        ] = None,
        as_json: AsJson = False,
    ) -> None:
        from sutra.config.document import Document
        from sutra.config.examples import example_path

        if config is None:
            config = example_path(name)
            print(f"No config given: running the bundled example, {config}", file=sys.stderr)
        document = Document.load(config, overrides or ())
        if seed is not None:
            document.set(("seed",), seed)
        limit = None if max_time is None else _seconds(max_time, "--max-time")
        interval = _seconds(checkpoint_interval, "--checkpoint-interval")

        from sutra.cli import terminal
        from sutra.launching.launch import Options, launch
        from sutra.studies.study import load_study

        study = load_study(name, document)
        share = None if shard is None else _shard(shard, study.units)
        options = Options(out, table_format.value, workers, resume, limit, interval, share)
        with terminal.watching() as progress:
            record = launch(study, options, progress)
        finish(record, as_json)

    return command
