"""The one way to be parallel: tasks go to an executor, and come back as they finish."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Self

from sutra.arrays import Arrays

Task = Callable[[Arrays], Arrays]
_PATIENCE = 0.2  # seconds without a result after which the caller gets a turn


def available_cpus() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """Threads by default: kernels release the GIL, and users' code runs in child processes."""

    def __init__(self, count: int | None = None, executor: Executor | None = None) -> None:
        self.count = count or available_cpus()
        self.executor = executor or ThreadPoolExecutor(self.count, thread_name_prefix="worker")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.executor.shutdown(wait=False, cancel_futures=True)

    def as_finished(
        self, task: Task, inputs: Iterable[tuple[int, Arrays]]
    ) -> Iterator[tuple[int, Arrays] | None]:
        """Numbered results in any order, with a None now and then while all workers are busy."""
        finished: SimpleQueue[Future[Arrays]] = SimpleQueue()
        running: dict[Future[Arrays], int] = {}
        waiting = iter(inputs)
        while True:
            for number, argument in islice(waiting, 4 * self.count - len(running)):
                future = self.executor.submit(task, argument)
                running[future] = number
                future.add_done_callback(finished.put)
            if not running:
                return
            result = None
            with suppress(Empty):
                future = finished.get(timeout=_PATIENCE)
                result = running.pop(future), future.result()
            yield result

    def map(self, task: Task, inputs: list[Arrays]) -> list[Arrays]:
        results = dict(filter(None, self.as_finished(task, enumerate(inputs))))
        return [results[i] for i in range(len(inputs))]
