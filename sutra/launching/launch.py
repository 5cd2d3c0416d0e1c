"""From a checked study to a run directory."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from sutra import __version__
from sutra.config.document import Table
from sutra.errors import FailsEverywhere, InputError, SutraError
from sutra.launching.continuation import (
    changes,
    check_can_go_on,
    raises_budget,
    reopen,
    take_first_stage,
)
from sutra.runs.files import writing_to
from sutra.runs.lock import LOCK, Lock
from sutra.runs.manifest import FORMAT, MANIFEST, cpu_type, now, versions, write_toml
from sutra.runs.progress import Progress
from sutra.runs.record import CONFIG, Record
from sutra.runs.run import Run
from sutra.runs.stopping import Stopper
from sutra.runs.store import CHECKPOINT, PARTS, UNITS, Store
from sutra.runs.workers import Workers
from sutra.studies.study import Study

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    """How a run is made. None of this changes its numbers."""

    out: Path | None = None
    table_format: str = "parquet"
    workers: int | None = None
    resume: bool = False
    max_time: float | None = None  # seconds, as is the next
    checkpoint_interval: float = 30.0
    shard: tuple[int, int] | None = None  # I of N, from 1


def _directory(study: Study, options: Options) -> Path:
    stem = Path(study.document.name).stem or study.command
    stem += "-shard{}of{}".format(*options.shard) if options.shard else ""
    if options.out or options.resume:  # a script that is run again must find its run again
        directory = options.out or Path("runs", stem)
        if directory.exists() and not directory.is_dir():
            raise InputError(f"{directory} is not a directory", source="--out")
        with writing_to(directory):
            directory.mkdir(parents=True, exist_ok=True)
        return directory
    stem += f"-{datetime.now():%Y%m%d-%H%M%S}"
    with writing_to(Path("runs")):
        for number in count(1):
            directory = Path("runs", stem if number == 1 else f"{stem}-{number}")
            if not directory.exists():
                with suppress(FileExistsError):
                    directory.mkdir(parents=True)
                    break
    return directory


def _check_shard(study: Study, shards: int) -> None:
    if study.units < max(shards, 2):
        cause = f"this run has only {study.units} independent unit(s) of work; raise search.runs"
        raise InputError(cause, source="--shard")
    if not study.seed_was_given:
        raise InputError("shards must share a seed; give one, or --seed", source="--shard")


def _manifest(study: Study, options: Options) -> Table:
    return {
        "format": FORMAT,
        "state": "running",
        "command": study.command,
        "seed": study.seed,
        "table_format": options.table_format,
        **({"shard": list(options.shard)} if options.shard else {}),
        "cpu": cpu_type(),
        "versions": versions(),
        "times": {"started": now(), "seconds": 0.0},
        "inputs": study.inputs(),
        "result": {},
        "models": {name: model.describe() for name, model in study.models.items()},
    }


def _earlier_run(directory: Path, resume: bool) -> Record | None:
    """None if the directory has nothing, or only what a job wrote before it had begun."""
    names = {path.name for path in directory.iterdir()} - {LOCK, f".{MANIFEST}.draft"}
    if MANIFEST not in names:
        if names:
            raise InputError(f"{directory} is not empty, and is never overwritten", source="--out")
        return None
    if not resume:
        cause = (
            f"{directory} already holds a run, and is never overwritten; --resume goes on with it"
        )
        raise InputError(cause, source="--out")
    record = Record(directory)
    return record if CONFIG in names or record.manifest["state"] == "complete" else None


def _is_extension(study: Study, options: Options, earlier: Record) -> bool:
    source = str(earlier.directory)
    if earlier.command != study.command:
        raise InputError(f"cannot resume: it is a run of `sutra {earlier.command}`", source=source)
    if (shard := earlier.manifest.get("shard")) != (options.shard and list(options.shard)):
        what = "shard {}/{}".format(*shard) if shard else "a whole run, not a shard"
        raise InputError(f"cannot resume: it is {what}", source=source)
    if not study.seed_was_given:
        study.seed = earlier.manifest["seed"]
    if not earlier.is_complete or changes(earlier, study.config(), study.inputs()):
        check_can_go_on(earlier)
    extended = raises_budget(earlier, study.config(), study.inputs())
    if extended and shard:
        raise InputError("a shard's budget cannot change; extend the merged run", source=source)
    return extended


def _open(
    study: Study, options: Options, lock: Lock, earlier: Record | None, extended: bool
) -> tuple[Store, Table]:
    """A kill between any two of these writes leaves a directory that resumes."""
    directory, manifest = lock.path.parent, _manifest(study, options)
    if earlier is None:
        write_toml(directory / MANIFEST, manifest)
    else:
        manifest["times"] = earlier.manifest["times"]
        version = earlier.manifest["versions"]["sutra"]
        if version != __version__:
            _log.warning("%s was begun by sutra %s; this is %s.", directory, version, __version__)
    if earlier and earlier.is_complete:
        earlier.verify()
        with writing_to(directory):
            (directory / CHECKPOINT).unlink(missing_ok=True)
        manifest["table_format"] = earlier.manifest["table_format"]
        store = Store(directory, lock)
        take_first_stage(store, earlier)
    else:
        store = Store(directory, lock)
        store.prune()
    if extended:
        reopen(store)
        store.save()
        store.prune()
    write_toml(directory / MANIFEST, manifest)
    write_toml(directory / CONFIG, study.config())
    return store, manifest


@contextmanager
def _saving_on_failure(study: Study, run: Run) -> Iterator[None]:
    try:
        with study.document.blamed():
            yield
    except InputError, FailsEverywhere:
        if run.store.checkpoint.evaluations:
            run.save("stopped")
        else:  # nothing is lost, and the mended config can use the same directory
            for folder in (PARTS, UNITS):
                shutil.rmtree(run.directory / folder)
            for name in (CHECKPOINT, CONFIG, MANIFEST):
                (run.directory / name).unlink(missing_ok=True)
        raise
    except SutraError as error:
        try:
            run.save("stopped")
        except SutraError as failure:
            cause = failure if error.exit_status > 128 else error
            raise SutraError(f"{cause}; --resume goes on from the last checkpoint") from None
        raise


def _work(study: Study, run: Run, shards: Sequence[Record]) -> None:
    store = run.store
    if not store.checkpoint.first_stage:
        for shard in shards:
            take_first_stage(store, shard)
            run.evaluations, run.tally = store.checkpoint.evaluations, store.checkpoint.tally
        if not shards:
            study.explore(run)
        store.end_first_stage()
    if "shard" in run.manifest:
        for table in store.checkpoint.first_stage["tables"]:
            run.publish(table, run.pieces(table))
        run.complete({})
    else:
        run.complete(study.conclude(run))


def launch(
    study: Study, options: Options, progress: Progress, shards: Sequence[Record] = ()
) -> Record:
    """With `shards`, their first stages are joined in place of running one."""
    if options.shard:
        _check_shard(study, options.shard[1])
    directory = _directory(study, options)
    # Read before locking too: a finished run may be read-only, and a directory that is refused
    # stays untouched.
    is_locked = (directory / LOCK).exists()
    if not is_locked or (options.resume and (directory / MANIFEST).exists()):
        earlier = _earlier_run(directory, options.resume)
        is_done = earlier and not _is_extension(study, options, earlier) and earlier.is_complete
        if earlier and is_done and not is_locked:
            return earlier
    try:
        with Stopper(options.max_time) as stopper, Lock(directory) as lock:
            earlier = _earlier_run(directory, options.resume)
            extended = earlier is not None and _is_extension(study, options, earlier)
            if earlier and earlier.is_complete and not extended:
                Store(directory, lock).clear()
                return earlier
            store, manifest = _open(study, options, lock, earlier, extended)
            with Workers(options.workers) as workers:
                run = Run(store, manifest, workers, progress, stopper, options.checkpoint_interval)
                with _saving_on_failure(study, run):
                    _work(study, run, shards)
    finally:
        for model in study.models.values():
            model.close()
        with suppress(OSError):
            directory.rmdir()  # only if it is empty
    return Record(directory)
