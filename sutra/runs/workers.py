"""The one way to be parallel: a task's rows go out in shares, and come back as they finish."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from math import ceil, sqrt
from queue import Empty, SimpleQueue
from typing import Self

from sutra.arrays import Arrays, count_of, rows_of, stacked
from sutra.cpus import available_cpus
from sutra.runs.ranks import Ranks
from sutra.tasks import Done, Task

type Share = tuple[int, int]  # its first row, and the one after its last
_PATIENCE = 0.2  # seconds without a result after which the caller gets a turn
_HANDLING = 2.5e-4  # seconds that it takes, about, to send a share out and to take it back
_LONGEST = 0.05  # seconds of work in a share, unless there are so many workers that they would wait
_MEMORY = 0.7  # the weight that older shares keep in a task's cost, after each new one


def gaps(count: int, finished: Iterable[Share]) -> list[Share]:
    """Of so many rows, those that are in no share yet. An empty table is one empty share."""
    ends = [0, *(end for share in sorted(finished) for end in share), count]
    left = [share for share in zip(ends[::2], ends[1::2], strict=True) if share[0] < share[1]]
    return left if len(ends) > 2 else [(0, count)]


def in_order(results: Mapping[Share, Arrays]) -> Arrays:
    return stacked([results[share] for share in sorted(results)])


class Workers:
    """Threads by default: kernels release the GIL, and users' code runs in child processes."""

    def __init__(self, count: int | None = None) -> None:
        ranks = Ranks.current
        self.count: int = ranks.count if ranks else count or available_cpus()
        self.executor: Executor = ranks or ThreadPoolExecutor(self.count, "worker")
        self._longest = max(_LONGEST, 8 * _HANDLING * self.count)
        self._spent: dict[Task, tuple[float, float]] = {}  # lately: seconds, and on how many rows

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.executor.shutdown(wait=False, cancel_futures=True)

    def _seconds_a_row(self, task: Task) -> float:
        """0 until some rows have been timed."""
        seconds, rows = self._spent.get(task, (0.0, 0.0))
        return seconds / rows if rows else 0.0

    def _rows_in_share(self, task: Task, rows: int, left: int) -> int:
        """Shares shrink as the rows run out, so that all workers end together.

        But they stay long enough for one to be handed to each worker before the first is back.
        """
        if not (each := self._seconds_a_row(task)):
            return task.grain
        shortest = _HANDLING * min(self.count, sqrt(rows * each / _HANDLING))
        length = min(max(left * each / (2 * self.count - 1), shortest), self._longest)
        return ceil(length / each / task.grain) * task.grain

    def _is_brief(self, task: Task, table: Arrays) -> bool:
        """Whether handing it out would take longer than doing it."""
        each = self._seconds_a_row(task)
        return task.cannot_hang and each > 0 and count_of(table) * each < 3 * _HANDLING

    def _note(self, task: Task, done: Done) -> None:
        seconds, rows = self._spent.get(task, (0.0, 0.0))
        self._spent[task] = _MEMORY * seconds + done.seconds, _MEMORY * rows + done.rows

    def as_finished(
        self, task: Task, table: Arrays, wanted: list[Share], has_other_work: bool = False
    ) -> Iterator[tuple[Share, Arrays] | None]:
        """Results in any order, with a None now and then while all workers are busy.

        If the caller `has_other_work`, it gets a None as soon as the workers have theirs.
        """
        if not has_other_work and wanted == [(0, count_of(table))] and self._is_brief(task, table):
            self._note(task, done := task(table))
            yield wanted[0], done.found
            return
        finished: SimpleQueue[Future[Done]] = SimpleQueue()
        running: dict[Future[Done], Share] = {}
        waiting, left = deque(wanted), sum(end - first for first, end in wanted)
        while waiting or running:
            while waiting and len(running) < 2 * self.count:
                first, last = waiting.popleft()
                end = min(first + self._rows_in_share(task, count_of(table), left), last)
                waiting.extendleft([(end, last)] * (end < last))
                rows, left = rows_of(table, slice(first, end)), left - (end - first)
                future = self.executor.submit(task, rows, 4 * self._longest)
                running[future] = first, end
                future.add_done_callback(finished.put)
            if has_other_work:
                has_other_work = False
                yield None
            try:
                future = finished.get(timeout=_PATIENCE)
            except Empty:
                yield None
                continue
            (first, last), done = running.pop(future), future.result()
            self._note(task, done)
            if (end := first + done.rows) < last:  # its points were far dearer than those before
                waiting.appendleft((end, last))
                left += last - end
            yield (first, end), done.found

    def map(self, task: Task, table: Arrays) -> Arrays:
        results = self.as_finished(task, table, [(0, count_of(table))])
        return in_order(dict(filter(None, results)))
