"""One run over the ranks of `mpiexec`: rank 0 runs the command, and the others do its tasks."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sutra.errors import STOPPING_SIGNALS, InputError, SutraError

_SIZES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
_RANKS = ("OMPI_COMM_WORLD_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID")
_OF_MPIEXEC = {"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "MPI_LOCALNRANKS"}
_OF_PMI = {"PMI_SIZE", "PMI_RANK", "PMIX_RANK"}  # through which ranks can find each other


def _from_launcher(names: tuple[str, ...], default: int) -> int:
    return next((int(os.environ[x]) for x in names if os.environ.get(x, "").isdecimal()), default)


def launched_ranks() -> int:
    """A shell inside a Slurm step inherits the step's variables, and yet is no rank of ours."""
    given = os.environ
    if _OF_MPIEXEC & given.keys():
        return _from_launcher(_SIZES, 1)
    if "SLURM_PTY_PORT" in given:  # the interactive shell of `srun --pty`
        return 1
    parent = Path(f"/proc/{os.getppid()}/comm")
    is_task = parent.exists() and parent.read_bytes().strip() == b"slurmstepd"
    return _from_launcher(_SIZES, 1) if is_task or _OF_PMI & given.keys() else 1


def _world() -> Any:
    """All ranks reach the same verdict, and the first one gives the reason."""
    count, started = launched_ranks(), "started as {} MPI ranks, but "
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        cause = f"mpi4py cannot be loaded ({str(error).splitlines()[0]}); install the extra `mpi`"
        raise SutraError(started.format(count) + cause) from None
    world = MPI.COMM_WORLD
    if world.size == 1:
        cause = "they cannot reach each other; use the launcher of the MPI that mpi4py loads"
        raise SutraError(started.format(count) + cause)
    if len(set(world.allgather(tuple(sys.argv[1:])))) > 1:
        raise InputError(started.format(count) + "with different arguments")
    return world


@contextmanager
def sharing_ranks() -> Iterator[bool]:
    """Gives True on the one rank that runs the command, and False on the others when it is done."""
    try:
        world = _world()
    except SutraError as error:
        if _from_launcher(_RANKS, 0):
            time.sleep(2)  # a launcher ends all ranks when one fails, and rank 0 must speak first
            sys.exit(error.exit_status)
        raise
    from mpi4py import MPI

    from sutra.runs.ranks import Ranks, aborting_on_failure, serve

    if world.rank:
        for number in STOPPING_SIGNALS:  # rank 0 gets them too, and stops the others in good order
            signal.signal(number, lambda *_: None)
        with aborting_on_failure(world):
            serve(world)
        yield False
        return
    with aborting_on_failure(world):
        Ranks.current = Ranks(world, MPI.Status())
    try:
        yield True
    finally:
        Ranks.current.close()
