"""The command line. A command imports its work only when it runs, so that help is quick."""

import logging
import os
import sys
from typing import Annotated

import typer

from sutra import __version__
from sutra.cli import evaluate, models, studies
from sutra.errors import SutraError

app = typer.Typer(
    help="Search the parameter spaces of particle physics and cosmology models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, purpose in studies.PURPOSES.items():
    app.command(name, help=purpose)(studies.command_for(name))
app.command()(evaluate.evaluate)
app.command()(models.models)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"sutra {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


class _Notices(logging.Handler):
    """Writes to whatever standard error is at the time, as a live progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr, flush=True)


def main() -> None:
    # The workers are the only parallelism; numerical libraries read this when they are imported.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logging.getLogger("sutra").addHandler(_Notices())
    try:
        app(prog_name="sutra")
    except SutraError as error:
        print(f"sutra: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
