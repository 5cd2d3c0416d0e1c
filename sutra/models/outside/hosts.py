"""A user's Python function, called in processes of its own so that a crash costs one point."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from sutra.errors import SutraError, ending
from sutra.models.outside.children import Children, let_the_run_stop_first
from sutra.models.outside.failures import Unusable

_LOADING_TIME, _ENDING_TIME = 600.0, 1.0  # seconds

type Call = tuple[dict[str, Any], int]  # the arguments, and for how many points they are
type Answer = dict[str, Any] | Unusable


class _Host:
    """One process that has loaded the function."""

    def __init__(self, children: Children, file: Path, name: str) -> None:
        self.children = children
        self.connection, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-P", "-m", "sutra.models.outside.python_host"]
            # what it prints goes to standard error, as standard output is for results
            self.process = children.start(
                [*command, str(theirs.fileno()), str(file), name],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=2,
            )
        self.alive = True
        if isinstance(answer := self.receive(_LOADING_TIME), Unusable):
            raise SutraError(f"cannot load {file}: {answer.reason}")
        self.signature = answer

    def receive(self, timeout: float) -> Answer:
        try:
            if self.connection.poll(timeout):
                answer = self.connection.recv()
                return Unusable("error", answer) if isinstance(answer, str) else answer
            is_late = True
        except EOFError, OSError:
            is_late = False
        self.alive, code = False, self.children.end(self.process)
        self.connection.close()
        if is_late:
            return Unusable("timed-out", f"no answer in {timeout:g} s")
        let_the_run_stop_first(code)
        return Unusable("crashed", ending(code))


class Hosts(Children):
    """Idle hosts, which the workers' threads take turns with."""

    def __init__(self, file: Path, name: str) -> None:
        super().__init__()
        self.file, self.name = file, name
        self.idle: list[_Host] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Hosts, (self.file, self.name)

    def _take(self) -> _Host:
        with self._lock:
            host = self.idle.pop() if self.idle else None
        is_usable = host and host.process.poll() is None
        return host if host and is_usable else _Host(self, self.file, self.name)

    def close(self) -> None:
        """Idle hosts first get a moment to remove the semaphores and sockets of their pools."""
        with self._lock:
            idle, self.idle = self.idle, []
        for host in idle:
            host.connection.close()
        deadline = time.monotonic() + _ENDING_TIME
        for host in idle:
            with suppress(subprocess.TimeoutExpired):
                host.process.wait(deadline - time.monotonic())
        super().close()

    def signature(self) -> dict[str, bool]:
        """The function's arguments, and whether each is required. `**` stands for all others."""
        self.idle.append(host := self._take())
        return host.signature

    def answers(self, calls: list[Call], timeout: float) -> Iterator[Answer]:
        done = 0
        while done < len(calls):
            host = self._take()
            host.connection.send(calls[done:])
            while host.alive and done < len(calls):
                done += 1
                yield host.receive(timeout)
            if host.alive:
                self.idle.append(host)
