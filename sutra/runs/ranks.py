"""Calls on other MPI ranks.

Waiting ranks sleep, as they may share cores. But a long message may move only while both ends are
awake, so its sender stays so. mpi4py's executor does not, and then passes 8 MB a second.
"""

import logging
import os
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import cache
from typing import Any

from sutra import shortages

_log = logging.getLogger(__name__)
_LONGEST_NAP = 1e-3  # seconds


def _nap(since: float) -> float:
    """How long to sleep, having waited since then: a message that follows soon is seen soon."""
    return min(0.1 * (time.monotonic() - since), _LONGEST_NAP)


@contextmanager
def aborting_on_failure(world: Any) -> Iterator[None]:
    """A rank that cannot pass a message, as for want of memory, would leave the others waiting."""
    try:
        with shortages.explained():
            yield
    except Exception as error:
        _log.error("sutra: MPI rank %d failed: %s", world.rank, error)
        time.sleep(1)  # for the launcher to pass that on
        world.Abort(1)


def serve(world: Any) -> None:
    """On each rank but the first: do what it asks for, until that is None."""
    functions: dict[int, Callable[..., Any]] = {}  # kept, with their kernels and child processes
    while True:
        since = time.monotonic()
        while not world.iprobe(0):
            time.sleep(_nap(since))
        if (call := world.recv(source=0)) is None:
            return
        number, packed, arguments = call
        try:
            if packed:
                functions[number] = pickle.loads(packed)
            request = world.isend((functions[number](*arguments), None), 0)
        except Exception as error:
            request = world.isend((None, error), 0)
        while not request.Test():
            os.sched_yield()


class Ranks(Executor):
    """The other ranks, as the first sees them. Only its one thread talks to them."""

    current: Ranks | None = None

    def __init__(self, world: Any, status: Any) -> None:
        self.count: int = world.size - 1
        self._world, self._status = world, status
        self._idle, self._busy = list(range(self.count, 0, -1)), dict[int, Future[Any]]()
        self._waiting: deque[tuple[Future[Any], bytes, tuple[Any, ...]]] = deque()
        self._packed, self._has = cache(pickle.dumps), set[tuple[int, int]]()
        self._sending: list[Any] = []
        self._news, self._is_closing = threading.Event(), False
        self._thread = threading.Thread(target=aborting_on_failure(world)(self._talk))
        self._thread.start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **_: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._waiting.append((future, self._packed(fn), args))
        self._news.set()
        return future

    def close(self) -> None:
        """Calls that have begun are waited for, and the others dropped."""
        self._is_closing = True
        self._thread.join()
        for rank in self._idle:
            self._world.send(None, rank)

    def _send(self) -> None:
        """A rank is sent each function once."""
        rank, (future, packed, arguments) = self._idle.pop(), self._waiting.popleft()
        is_new = (rank, id(packed)) not in self._has
        self._has.add((rank, id(packed)))
        self._busy[rank] = future
        self._sending.append(self._world.isend((id(packed), is_new and packed, arguments), rank))

    def _receive(self, rank: int) -> None:
        self._idle.append(rank)
        future = self._busy.pop(rank)
        try:
            result, error = self._world.recv(source=rank)
        except Exception as failure:  # to unpickle; if this thread ended, the run would hang
            error = failure
        if error:
            future.set_exception(error)
        else:
            future.set_result(result)

    def _talk(self) -> None:
        since = time.monotonic()
        while self._busy or not self._is_closing:
            self._news.clear()
            self._sending = [request for request in self._sending if not request.Test()]
            if self._waiting and self._idle and not self._is_closing:
                self._send()
            elif self._world.iprobe(status=self._status):
                self._receive(self._status.source)
            elif self._sending:
                os.sched_yield()
            else:
                self._news.wait(_nap(since))
                continue
            since = time.monotonic()
