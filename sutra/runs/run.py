"""A run in progress: what a study computes with, and commits to."""

import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sutra.arrays import Arrays
from sutra.config.document import Table
from sutra.runs.checkpoint import Checkpoint
from sutra.runs.files import checksum, writing_to
from sutra.runs.manifest import MANIFEST, now, write_toml
from sutra.runs.progress import Progress
from sutra.runs.tables import BATCH_BYTES, read_table, write_table
from sutra.runs.workers import Task, Workers

CHECKPOINT = "checkpoint.npz"
PARTS = "parts"


def stream(seed: int, stage: str, unit: int, step: int) -> np.random.Generator:
    """Random numbers that depend on nothing but their place in the work."""
    return np.random.default_rng([zlib.crc32(stage.encode()), unit, step, seed])


def part_path(directory: Path, table: str, number: int) -> Path:
    return directory / PARTS / f"{table}-{number:06d}.parquet"


class Run:
    """A stage works in steps, and commits its state and new rows after each.

    States are never changed in place. A stage that starts from its last committed state must
    repeat the same calls, so that what the checkpoint holds of an unfinished step is used.
    """

    def __init__(
        self,
        directory: Path,
        manifest: Table,
        workers: Workers,
        progress: Progress,
        checkpoint_interval: float,
        check_stop: Callable[[], None],
    ) -> None:
        self.directory, self.manifest, self.seed = directory, manifest, manifest["seed"]
        self.workers, self.progress = workers, progress
        self._interval, self._check_stop = checkpoint_interval, check_stop
        self._saved = Checkpoint.load(directory / CHECKPOINT)
        self.evaluations = self._saved.evaluations  # of single models, counted by the stages
        self._calls = 0
        self._rows: dict[str, list[pa.Table]] = {}
        self._last_save = self._clock = time.monotonic()
        with writing_to(directory):
            (directory / PARTS).mkdir(exist_ok=True)
            kept = {path for table in self._saved.parts for path in self._parts(table)}
            for path in set((directory / PARTS).iterdir()) - kept:
                path.unlink()  # written after the last checkpoint, and about to be written again

    def _parts(self, table: str) -> list[Path]:
        return [part_path(self.directory, table, i) for i in range(self._saved.parts.get(table, 0))]

    def state(self, stage: str) -> Arrays:
        """As last committed; empty before that."""
        return self._saved.states.get(stage, {})

    def map(self, task: Task, inputs: list[Arrays]) -> list[Arrays]:
        journal = self._saved.journal
        if self._calls == len(journal):
            journal.append({})
        results = journal[self._calls]
        self._calls += 1
        missing = [(i, argument) for i, argument in enumerate(inputs) if i not in results]
        for finished in self.workers.as_finished(task, missing):
            if finished:
                results[finished[0]] = finished[1]
            self._pause()
        return [results[i] for i in range(len(inputs))]

    def commit(self, stage: str, state: Arrays, rows: Mapping[str, pa.Table] | None = None) -> None:
        self._saved.states[stage], self._saved.evaluations = state, self.evaluations
        self._saved.journal, self._calls = [], 0
        for table, new in (rows or {}).items():
            self._rows.setdefault(table, []).append(new)
        for table in rows or ():
            waiting = self._rows[table]
            if (
                len(waiting) > 1000
                or 8 * waiting[0].num_columns * sum(map(len, waiting)) > BATCH_BYTES
            ):
                self._flush(table)
        self._pause()

    def _pause(self) -> None:
        self._check_stop()
        if time.monotonic() - self._last_save > self._interval:
            self.save()

    def _flush(self, table: str) -> None:
        number = self._saved.parts.get(table, 0)
        write_table(part_path(self.directory, table, number), self._rows[table])
        self._saved.parts[table] = number + 1
        del self._rows[table]

    def save(self, state: str = "running") -> None:
        for table in list(self._rows):
            self._flush(table)
        self._saved.save(self.directory / CHECKPOINT)
        self.write_manifest(state)
        self._last_save = time.monotonic()

    def write_manifest(self, state: str, result: Table | None = None) -> None:
        times, clock = self.manifest["times"], time.monotonic()
        times |= {"updated": now(), "seconds": round(times["seconds"] + clock - self._clock, 3)}
        self._clock = clock
        self.manifest["state"] = state
        self.manifest["result"] = {"evaluations": self._saved.evaluations} | (result or {})
        write_toml(self.directory / MANIFEST, self.manifest)

    def pieces(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The committed rows of a table."""
        for path in self._parts(table):
            yield from read_table(path, columns=columns)
        for piece in list(self._rows.get(table, ())):
            yield piece.select(columns) if columns else piece

    def read(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        return pa.concat_tables(self.pieces(table, columns))

    def publish(self, table: str, pieces: Iterable[pa.Table]) -> None:
        """Write a table of the finished run."""
        path = self.directory / f"{table}.{self.manifest['table_format']}"
        description: dict[str, Any] = write_table(path, pieces)
        self.manifest.setdefault("tables", {})[table] = description | {"sha256": checksum(path)}

    def complete(self, result: Table) -> None:
        self._saved.evaluations = self.evaluations
        self.write_manifest("complete", result)
        shutil.rmtree(self.directory / PARTS)
        (self.directory / CHECKPOINT).unlink(missing_ok=True)
