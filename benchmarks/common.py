"""Running sutra as its users do, and printing tables."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tomli_w

import sutra
from sutra.config.document import Document
from sutra.models.catalogue import Catalogue
from sutra.runs.record import Record

CONFIGS = Path(__file__).parent.parent / "configs"


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # at the peak


def built_in(name, **changes):
    return Catalogue(Document({"models": {name: changes}}))[name]


def random_points(model, count, seed=0):
    return model.space.decode(np.random.default_rng(seed).random((count, len(model.space.axes))))


def timed(command, **options):
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors, **options)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read().decode()}")
    cpu = usage.ru_utime + usage.ru_stime
    return Timing(time.perf_counter() - start, cpu, usage.ru_maxrss / 1024)


def timed_sutra(*arguments, **options):
    return timed([sys.executable, "-m", "sutra", *map(str, arguments)], **options)


@contextmanager
def timed_study(command, config, *arguments):
    """Through the command line. The config is a file, its tables, or None for the example."""
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(config, dict):
            Path(folder, "config.toml").write_text(tomli_w.dumps({"seed": 1} | config))
            config = Path(folder, "config.toml")
        out = Path(folder, "run")
        yield timed_sutra(command, *filter(None, [config]), "--out", out, *arguments), Record(out)


@contextmanager
def scratch_run(config, seed, **options):
    with tempfile.TemporaryDirectory() as folder:
        yield sutra.run(config, out=Path(folder, "run"), seed=seed, **options)


def show(title, header, rows):
    """As Markdown, a row at a time."""
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
