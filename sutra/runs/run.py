"""A run in progress: what a study computes with, and commits to."""

import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sutra.arrays import Arrays, count_of
from sutra.config.document import Table
from sutra.runs.files import checksum
from sutra.runs.manifest import MANIFEST, now, write_toml
from sutra.runs.progress import Progress
from sutra.runs.stopping import Stopper
from sutra.runs.store import Store
from sutra.runs.tables import write_table
from sutra.runs.tally import added, result_of
from sutra.runs.workers import Workers, gaps, in_order
from sutra.tasks import Task


def stream(seed: int, stage: str, unit: int, step: int) -> np.random.Generator:
    """Random numbers that depend on nothing but their place in the work."""
    return np.random.default_rng([zlib.crc32(stage.encode()), unit, step, seed])


class Run:
    """A stage works in steps, and commits its state and new rows after each.

    States are never changed in place. A stage that starts from its last committed state must
    repeat the same calls, so that what the checkpoint holds of an unfinished step is used.
    """

    def __init__(
        self,
        store: Store,
        manifest: Table,
        workers: Workers,
        progress: Progress,
        stopper: Stopper,
        checkpoint_interval: float,
    ) -> None:
        self.store, self.manifest, self.seed = store, manifest, manifest["seed"]
        self.directory: Path = store.directory
        self.workers, self.progress = workers, progress
        self._interval, self._stopper = checkpoint_interval, stopper
        self.evaluations = store.checkpoint.evaluations  # of single models, counted by the stages
        self.tally = store.checkpoint.tally
        self._calls = 0
        self._other_work: Callable[[], None] | None = None
        self._last_save = self._clock = time.monotonic()

    def share(self, units: int) -> range:
        """Those of the first stage's units that are this shard's."""
        index, count = self.manifest.get("shard", (1, 1))
        return range((index - 1) * units // count, index * units // count)

    def count(self, more: Table) -> None:
        """Add to the tally. Like `evaluations`, it is committed with the stage's state."""
        self.tally = added(self.tally, more)

    def state(self, stage: str) -> Arrays:
        """As last committed; empty before that."""
        return self.store.checkpoint.states.get(stage, {})

    def map(self, task: Task, table: Arrays) -> Arrays:
        journal = self.store.checkpoint.journal
        if self._calls == len(journal):
            journal.append({})
        results = journal[self._calls]
        self._calls += 1
        other_work, self._other_work = self._other_work, None
        overlaps = bool(other_work) and task.cannot_hang and self.workers.count > 1
        shares = self.workers.as_finished(task, table, gaps(count_of(table), results), overlaps)
        if other_work:
            if overlaps:
                next(shares, None)
            other_work()
        for finished in shares:
            # first, as a signal to the whole job may be why the point has failed
            self._stopper.check(self.directory)
            if finished:
                results[finished[0]] = finished[1]
            self._pause()
        return in_order(results)

    def overlapping(
        self, first: Callable[[], None], second: Callable[[], None] | None = None
    ) -> None:
        """Does both: `second` while the workers have the first task of `first`."""
        self._other_work = second
        first()
        if self._other_work:
            left, self._other_work = self._other_work, None
            left()

    def commit(self, stage: str, state: Arrays, rows: Mapping[str, pa.Table] | None = None) -> None:
        checkpoint = self.store.checkpoint
        checkpoint.states[stage], checkpoint.evaluations = state, self.evaluations
        checkpoint.tally, checkpoint.journal, self._calls = self.tally, [], 0
        self.store.append(rows or {})
        self._pause()

    def _pause(self) -> None:
        self._stopper.check(self.directory)
        if time.monotonic() - self._last_save > self._interval:
            self.save()

    def save(self, state: str = "running") -> None:
        self.store.save()
        self.write_manifest(state)
        self._last_save = time.monotonic()

    def write_manifest(self, state: str, result: Table | None = None) -> None:
        times, clock = self.manifest["times"], time.monotonic()
        times |= {"updated": now(), "seconds": round(times["seconds"] + clock - self._clock, 3)}
        self._clock = clock
        checkpoint = self.store.checkpoint
        times["steps"] = checkpoint.tally.get("seconds")
        counts = {"evaluations": checkpoint.evaluations} | result_of(checkpoint.tally)
        self.manifest |= {"state": state, "result": counts | (result or {})}
        self.store.lock.check()
        write_toml(self.directory / MANIFEST, self.manifest)

    def pieces(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The committed rows of a table."""
        for piece in self.store.pieces(table, columns):
            self._stopper.check(self.directory)
            yield piece

    def read(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        return pa.concat_tables(self.pieces(table, columns))

    def publish(self, table: str, pieces: Iterable[pa.Table]) -> None:
        """Write a table of the finished run."""
        path = self.directory / f"{table}.{self.manifest['table_format']}"
        self.store.lock.check()
        description: dict[str, Any] = write_table(path, pieces)
        self.manifest.setdefault("tables", {})[table] = description | {"sha256": checksum(path)}

    def complete(self, result: Table) -> None:
        self.manifest["first_stage"] = self.store.checkpoint.first_stage
        self.store.save_units()
        self.store.checkpoint.evaluations, self.store.checkpoint.tally = (
            self.evaluations,
            self.tally,
        )
        self.write_manifest("complete", result)
        self.store.clear()
