"""What rank 0 costs under MPI, and how many workers it could keep busy."""

import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import tomli_w

import sutra
from benchmarks.common import show, timed
from sutra.runs.workers import Workers

MANY, ITERATIONS, NAP = 200, 4, 0.1
SLEEPER = f"""
import time
def f(slha):
    start = time.time()
    time.sleep({NAP})
    return {{"start": start, "end": time.time()}}
"""


def _on_ranks(launcher, ranks, points, folder, **model):
    search = {"method": "vegas-scan", "iterations": ITERATIONS, "points": points}
    config = {"seed": 1, "scan": {"model": "cmssm"}, "search": search, "models": {"cmssm": model}}
    (folder / "config.toml").write_text(tomli_w.dumps(config))
    timed([launcher, "-n", str(ranks), sys.executable, "-m", "benchmarks.ranks", folder])
    return sutra.load(folder / "run"), Counter(json.loads((folder / "costs.json").read_text()))


def _busy(work, alone, handling, idle_at_the_end=0.0):
    """With MANY workers, if rank 0 keeps these costs. They wait whenever it works alone."""
    return work / MANY / (alone + max(work / MANY, handling) + idle_at_the_end)


def _with_a_step(launcher, folder, ranks=32):
    (folder / "f.py").write_text(SLEEPER)
    step = {"kind": "python", "function": "f.py:f", "observables": ["start", "end"]}
    record, spent = _on_ranks(launcher, ranks, 20_000, folder, steps={"nap": step})
    table = record.table()
    start, end, iteration = (table[name].to_numpy() for name in ("start", "end", "iteration"))
    took = end > 0
    late = took & (iteration > 1)  # the first iteration starts the processes
    busy = (end - start)[late].sum() / (end[late].max() - start[late].min()) / (ranks - 1)
    title, shares = f"with a step of {NAP} s", spent["shares of _later_stages"]
    yield f"{title}: points, and those that took it", f"{len(table):,} and {took.sum():,}"
    yield f"{title}: {ranks - 1} workers busy", f"{busy:.1%}"
    handling = spent["handling of _later_stages"]
    yield f"{title}: rank 0, for a share", f"{1e3 * handling / shares:.2f} ms"
    alone = spent["alone"] + spent["handling of _timed"]
    yield f"{title}: rank 0 besides, for a point", f"{1e6 * alone / len(table):.1f} µs"
    tails = ITERATIONS * (MANY * handling / shares + NAP) / 2
    inferred = _busy(took.sum() * NAP, alone, handling, tails)
    yield f"{title}: {MANY} workers busy, inferred", f"{inferred:.0%}"


def _spectra_alone(launcher, folder):
    record, spent = _on_ranks(launcher, 2, 60_000, folder)
    points, handling = record.result["evaluations"], spent["handling of compute"]
    yield "spectra alone: a worker, for a point", f"{1e6 * spent['work'] / points:.1f} µs"
    yield (
        "spectra alone: rank 0, for a share",
        f"{1e3 * handling / spent['shares of compute']:.2f} ms",
    )
    yield "spectra alone: rank 0 besides, for a point", f"{1e6 * spent['alone'] / points:.1f} µs"
    inferred = _busy(spent["work"], spent["alone"], handling)
    yield f"spectra alone: {MANY} workers busy, inferred", f"{inferred:.0%}"


def main(_):
    launcher = shutil.which("mpiexec", path=Path(sys.executable).parent) or "mpiexec"
    for rows in (_with_a_step, _spectra_alone):
        with tempfile.TemporaryDirectory() as folder:
            show("A CMSSM scan under MPI", ["what", "figure"], rows(launcher, Path(folder)))


def _rank_zero(folder):
    """Its CPU time while shares are out, polling included, and the time that passes otherwise."""
    spent, as_finished, note = Counter(), Workers.as_finished, Workers._note

    def timed_shares(workers, task, *arguments):
        cpu, start = time.process_time(), time.perf_counter()
        yield from as_finished(workers, task, *arguments)
        name = task.function.__name__
        spent[f"calls of {name}"] += 1
        if spent[f"calls of {name}"] > 1:  # in the first, it polls while the ranks start up
            spent[f"handling of {name}"] += (time.process_time() - cpu) / (1 - 1 / ITERATIONS)
        spent["alone"] -= time.perf_counter() - start

    def counted(workers, task, done):
        spent.update({f"shares of {task.function.__name__}": 1, "work": done.seconds})
        note(workers, task, done)

    Workers.as_finished, Workers._note = timed_shares, counted
    record = sutra.run(folder / "config.toml", out=folder / "run")
    spent["alone"] += record.manifest["times"]["seconds"]
    (folder / "costs.json").write_text(json.dumps(spent))


if __name__ == "__main__":  # one rank of `_on_ranks`
    from sutra.runs.mpi import sharing_ranks

    with sharing_ranks() as is_first:
        if is_first:
            _rank_zero(Path(sys.argv[1]))
