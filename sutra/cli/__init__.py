"""The command line. A command imports its work only when it runs, so that help is quick."""

import gc
import logging
import os
import sys
import warnings
from contextlib import suppress
from typing import Annotated

import typer

from sutra import __version__
from sutra.cli import check, evaluate, init, merge, models, report, studies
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


def _report(error: SutraError) -> int:
    print(f"sutra: {error}", file=sys.stderr, flush=True)
    return error.exit_status


def _run() -> int:
    try:
        app(prog_name="sutra")
    except SutraError as error:
        return _report(error)
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0


def main() -> None:
    # The workers are the only parallelism; numerical libraries read this when they are imported.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    gc.set_threshold(100_000)  # imports and figures make many objects, and hardly any garbage
    if not sys.warnoptions:  # they speak of our code; what concerns the user is in the summary
        warnings.simplefilter("ignore")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logging.getLogger("sutra").addHandler(_Notices())
    try:
        if mpi.launched_ranks() > 1:
            with mpi.sharing_ranks() as is_first:
                status = _run() if is_first else 0
            sys.exit(status)
        status = _run()
    except SutraError as error:
        sys.exit(_report(error))
    # Tearing down the libraries takes longer than many commands, and a worker may be mid-task.
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
