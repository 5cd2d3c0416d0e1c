"""The command line. A command imports its work only when it runs, so that help is quick."""

import atexit
import gc
import logging
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

from sutra import __version__, shortages
from sutra.cli import check, evaluate, init, merge, models, report, streams, studies
from sutra.errors import SutraError
from sutra.runs import mpi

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
for command in (
    report.report,
    evaluate.evaluate,
    models.models,
    init.init,
    check.check,
    merge.merge,
):
    app.command()(command)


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


def _run() -> int:
    try:
        app(prog_name="sutra")
    except SystemExit as ending:
        return int(ending.code or 0)
    finally:
        with suppress(BrokenPipeError):
            sys.stdout.flush()
    return 0


def _reporting_errors(command: Callable[[], int]) -> int:
    """The command's exit status."""
    try:
        with shortages.explained():
            return command()
    except SutraError as error:
        print(f"sutra: {error}", file=sys.stderr, flush=True)
        return error.exit_status


def _run_on_first_rank() -> int:
    with mpi.sharing_ranks() as is_first:
        return _reporting_errors(_run) if is_first else 0


def main() -> None:
    # The workers are the only parallelism; numerical libraries read this when they are imported.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "ARROW_IO_THREADS"):
        os.environ[name] = "1"
    shortages.adapt_to_memory_limit()
    gc.set_threshold(100_000)  # imports and figures make many objects, and hardly any garbage
    if not sys.warnoptions:  # they speak of our code; what concerns the user is in the summary
        warnings.simplefilter("ignore")
    streams.install()
    logging.getLogger("sutra").addHandler(_Notices())
    if mpi.launched_ranks() > 1:
        sys.exit(_reporting_errors(_run_on_first_rank))
    status = _reporting_errors(_run)
    # Tearing down the libraries takes longer than many commands, and a worker may be mid-task.
    # But matplotlib must still remove the temporary folder that it makes for a user with no home.
    atexit._run_exitfuncs()
    sys.stderr.flush()
    os._exit(status)
