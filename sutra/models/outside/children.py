"""Processes that run other people's code, and that must not outlive their point or the run."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from sutra.errors import STOPPING_SIGNALS

type Process = subprocess.Popen[bytes]

# With these, a child that loads MPI would take itself for a rank of our job, and abort or hang.
_OF_LAUNCHER = re.compile(
    r"PMIX?_|PRTE_|HYDRA_|HYDI_|PALS_|MPI_LOCAL|MV2_COMM_|SLURM_(STEP_NUM_TASKS|PROCID|LOCALID)"
    r"|OMPI_(?!ALLOW_RUN|CC|CXX|FC|MCA_(?!ess|orte|pmix|prte))"
)
_IGNORED = " ".join(number.name.removeprefix("SIG") for number in STOPPING_SIGNALS)
# Signals that a shell ignores stay ignored in the program that it becomes, from its first instant.
_JANITOR = ["/bin/sh", "-c", f"trap '' {_IGNORED}; exec \"$@\"", "sh"]


def let_the_run_stop_first(code: int) -> None:
    """If the whole job is being ended, a child's death is no property of its point."""
    if -code in STOPPING_SIGNALS:
        time.sleep(1)


class Children:
    """A model's live processes. A copy of it, as another rank gets, starts with none."""

    def __init__(self) -> None:
        self._live: set[Process] = set()
        self._lock = threading.RLock()
        self._closed = False
        self._janitor: Process | None = None
        kept = {k: v for k, v in os.environ.items() if not _OF_LAUNCHER.match(k)}
        self._environment = kept if len(kept) < len(os.environ) else None  # None is far quicker

    def __reduce__(self) -> tuple[Any, ...]:
        return Children, ()

    def scratch(self) -> Path:
        """A folder for their files, which is removed when they are ended."""
        with self._lock:
            if self._closed:
                raise RuntimeError("the run has ended")
            if self._janitor is None:
                self._scratch = Path(tempfile.mkdtemp(prefix="sutra-"))
                script = Path(__file__).with_name("janitor.py")
                self._janitor = subprocess.Popen(
                    [*_JANITOR, sys.executable, "-I", "-S", script, self._scratch],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
            return self._scratch

    def _tell_janitor(self, group: int) -> None:
        if self._janitor and self._janitor.stdin:
            with suppress(BrokenPipeError):
                self._janitor.stdin.write(b"%d\n" % group)

    def start(self, command: list[str], **options: Any) -> Process:
        """In a session of its own, so that its children can be ended with it."""
        with self._lock:
            self.scratch()
            self._tell_janitor(0)
            process = subprocess.Popen(
                command, start_new_session=True, env=self._environment, **options
            )
            self._live.add(process)
            self._tell_janitor(process.pid)
        return process

    def end(self, process: Process) -> int:
        """Kill it and all that it started. Returns its exit status."""
        with self._lock:
            if process in self._live:
                self._live.remove(process)
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                self._tell_janitor(process.pid)
        return process.wait()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in list(self._live):
            self.end(process)
        if self._janitor and self._janitor.returncode is None:
            self._janitor.communicate()
