"""Workers, MPI ranks, checkpoints and memory."""

import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

import tomli_w

import sutra
from benchmarks.common import scratch_run, show, timed, timed_study
from benchmarks.targets import modes
from sutra.runs.run import Run

RANKS, NAP = 32, 0.1
SLEEPER = f"""
import time
def f(x):
    start = time.time()
    time.sleep({NAP})
    return {{"start": start, "end": time.time()}}
"""


def _scan(model, iterations, points, **models):
    search = {"method": "vegas-scan", "iterations": iterations, "points": points}
    return {"seed": 1, "scan": {"model": model}, "search": search, "models": models}


def _timing(config, *arguments):
    with timed_study("scan", config, *arguments) as (timing, _):
        return timing


def _checkpoint_share(config):
    saves, save = [], Run.save

    def timed_save(run):
        start = time.perf_counter()
        save(run)
        saves.append(time.perf_counter() - start)

    Run.save = timed_save
    with scratch_run(config, 1, checkpoint_interval=1):
        Run.save = save
    return sum(saves) / len(saves) / 30  # the default interval


def _on_ranks(launcher, ranks, config, folder):
    (folder / "config.toml").write_text(tomli_w.dumps(config))
    out = folder / f"ranks{ranks}"
    command = [sys.executable, "-m", "benchmarks.scaling", folder / "config.toml", out]
    timed([launcher, "-n", str(ranks), *command])
    return sutra.load(out), float((folder / "cpu").read_text())


def _mpi_rows(launcher, folder):
    (folder / "f.py").write_text(SLEEPER)
    own = {"kind": "python", "function": "f.py:f", "observables": ["start", "end"]}
    own["parameters"] = {"x": {"min": 0, "max": 1}}
    record, cpu = _on_ranks(launcher, RANKS, _scan("own", 6, 2000, own=own), folder)
    table = record.table().slice(2000)  # the first iteration starts the processes
    start, end = table["start"].to_numpy(), table["end"].to_numpy()
    busy = (end - start).sum() / (end.max() - start.min()) / (RANKS - 1)
    yield f"workers busy, of {RANKS} ranks with {NAP} s a point", f"{busy:.1%}"
    yield (
        "CPU time of rank 0 for a task, at most",
        f"{1e3 * cpu / record.result['evaluations']:.2f} ms",
    )


def _rows(folder):
    mssm, formula = _scan("gut", 40, 2000), {"own": modes(6).model()}
    _timing(_scan("gut", 1, 10))  # compiles
    one, two = (_timing(mssm, "--workers", count).seconds for count in (1, 2))
    yield "two workers over one, on 80,000 spectra", f"{one / two:.2f}×"
    for title, config in (("MSSM", mssm), ("formula", _scan("own", 50, 10**5, **formula))):
        yield f"time in checkpoints, {title} scan", f"{_checkpoint_share(config):.2%}"
    short, long = (_timing(_scan("own", n, 10**5, **formula)).megabytes for n in (30, 300))
    yield "peak memory, 3 and 30 million points", f"{short:.0f} and {long:.0f} MB"
    if launcher := shutil.which("mpiexec", path=Path(sys.executable).parent) or shutil.which(
        "mpiexec"
    ):
        yield from _mpi_rows(launcher, folder)


def main(_):
    with tempfile.TemporaryDirectory() as folder:
        show("Scaling", ["what", "measured"], _rows(Path(folder)))


if __name__ == "__main__":  # one rank of `_on_ranks`
    from sutra.runs.mpi import sharing_ranks

    with sharing_ranks() as is_first:
        if is_first:
            before = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
            sutra.run(sys.argv[1], out=sys.argv[2])
            spent = sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) - before
            Path(sys.argv[1]).with_name("cpu").write_text(str(spent))
