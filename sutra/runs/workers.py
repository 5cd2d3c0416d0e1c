"""The one way to be parallel: tasks go to an executor, and come back as they finish."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Self

from sutra.arrays import Arrays
from sutra.cpus import available_cpus
from sutra.runs.mpi import Ranks

Task = Callable[[Arrays], Arrays]
_PATIENCE = 0.2  # seconds without a result after which the caller gets a turn


class Workers:
    """Threads by default: kernels release the GIL, and users' code runs in child processes."""

    def __init__(self, count: int | None = None) -> None:
        ranks = Ranks.current
        self.count: int = ranks.count if ranks else count or available_cpus()
        self.executor: Executor = ranks or ThreadPoolExecutor(self.count, "worker")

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
