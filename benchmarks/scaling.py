"""Workers, checkpoints and memory."""

import time

from benchmarks.common import scratch_run, show, timed_study
from benchmarks.targets import modes
from sutra.runs.run import Run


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


def _rows():
    mssm, formula = _scan("gut", 20, 20_000), {"own": modes(6).model()}
    _timing(_scan("gut", 1, 10))  # compiles
    one, two = (_timing(mssm, "--workers", count).seconds for count in (1, 2))
    yield "two workers over one, on 400,000 spectra", f"{one / two:.2f}×"
    for title, config in (("MSSM", mssm), ("formula", _scan("own", 50, 10**5, **formula))):
        yield f"time in checkpoints, {title} scan", f"{_checkpoint_share(config):.2%}"
    short, long = (_timing(_scan("own", n, 10**5, **formula)).megabytes for n in (30, 300))
    yield "peak memory, 3 and 30 million points", f"{short:.0f} and {long:.0f} MB"


def main(_):
    show("Scaling", ["what", "measured"], _rows())
