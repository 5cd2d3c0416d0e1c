"""From a checked study to a run directory."""

from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from sutra.config.document import Table
from sutra.errors import InputError
from sutra.runs.files import checksum, writing_to
from sutra.runs.manifest import FORMAT, MANIFEST, cpu_type, now, versions, write_toml
from sutra.runs.progress import Progress
from sutra.runs.record import CONFIG, Record
from sutra.runs.run import Run
from sutra.runs.workers import Workers
from sutra.studies.study import Study


@dataclass(frozen=True)
class Options:
    """How a run is made. None of this changes its numbers."""

    out: Path | None = None
    table_format: str = "parquet"
    workers: int | None = None
    checkpoint_interval: float = 30.0


def _new_directory(study: Study) -> Path:
    stem = f"{Path(study.document.name).stem or study.command}-{datetime.now():%Y%m%d-%H%M%S}"
    with writing_to(Path("runs")):
        Path("runs").mkdir(exist_ok=True)
        for number in count(1):
            directory = Path("runs", stem if number == 1 else f"{stem}-{number}")
            try:
                directory.mkdir()
            except FileExistsError:
                continue
            break
    return directory


def _manifest(study: Study, options: Options) -> Table:
    files = [path for model in study.models.values() for path in model.files]
    return {
        "format": FORMAT,
        "state": "running",
        "command": study.command,
        "seed": study.seed,
        "table_format": options.table_format,
        "cpu": cpu_type(),
        "versions": versions(),
        "times": {"started": now(), "seconds": 0.0},
        "inputs": {str(path): checksum(path) for path in files},
        "result": {},
        "models": {name: model.describe() for name, model in study.models.items()},
    }


def launch(study: Study, options: Options, progress: Progress) -> Record:
    directory = options.out or _new_directory(study)
    with writing_to(directory):
        directory.mkdir(parents=True, exist_ok=True)
    if any(directory.iterdir()):
        what = "already holds a run" if (directory / MANIFEST).exists() else "is not empty"
        raise InputError(f"{directory} {what}, and is never overwritten", source="--out")
    write_toml(directory / CONFIG, study.config())
    with Workers(options.workers) as workers, study.document.blamed():
        run = Run(
            directory,
            _manifest(study, options),
            workers,
            progress,
            options.checkpoint_interval,
            lambda: None,
        )
        run.write_manifest("running")
        try:
            study.explore(run)
            run.complete(study.conclude(run))
        finally:
            for model in study.models.values():
                model.close()
    return Record(directory)
