"""Every study, engine and kind of model through the command line, start-up included."""

import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import CONFIGS, built_in, random_points, show, timed_study, timed_sutra
from benchmarks.targets import modes

SHIPPED = {
    "discriminate": ("smoke", "gut_vs_euf", "mir_vs_euf", "all_pairs", "today"),
    "fit": ("natural",),
    "scan": ("hw_a", "hw_b", "cmssm_higgs"),
    "inflate": ("sextic", "exponential", "paper/cosine", "discover", "paper/reinforce"),
}
UNIT = {name: {"min": 0, "max": 1} for name in "xy"}
FUNCTION = "def f(x, y):\n    return {'g': 1 / (0.01 + (x - y) ** 2)}\n"


def _scan(model, method, points, importance="g"):
    return {
        "scan": {"model": "own", "importance": importance},
        "search": {"method": method, "iterations": 10, "points": points // 10},
        "models": {"own": model},
    }


def _own_configs(folder):
    """None of these was tuned to."""
    (folder / "f.py").write_text(FUNCTION)
    (folder / "in.slha").write_text("BLOCK MASS\n 25 {x}\n 35 {y}\n")
    python = {"kind": "python", "function": f"{folder}/f.py:f", "parameters": UNIT}
    program = {"kind": "program", "command": ["cat"], "template": f"{folder}/in.slha"}
    program |= {"parameters": UNIT, "observables": {"g": "MASS 25"}}
    hilltop = {"kind": "inflaton", "potential": "1 - (phi / mu)**p", "normalise": True}
    hilltop["parameters"] = {"mu": {"min": 1, "max": 40}, "p": [4, 6, 8]}
    yield "cmssm against gmsb", {"discriminate": {"models": ["cmssm", "gmsb"]}}
    for method in ("ga-binary", "vegas-scan"):
        search = {"method": method, "max_evaluations": 15_000}
        yield (
            f"amsb against mir, {method}",
            {"discriminate": {"models": ["amsb", "mir"]}, "search": search},
        )
    for method in ("vegas-scan", "mixture-scan"):
        for points in (10**4, 10**7):
            yield f"formula, {method}", _scan(modes(6).model(), method, points, "f")
    yield "python", _scan(python, "mixture-scan", 20_000)
    yield "python with batch", _scan(python | {"batch": True}, "mixture-scan", 10**6)
    yield "program (`cat`)", _scan(program, "mixture-scan", 2000)
    search = {"method": "ga-real", "generations": 20}
    yield (
        "hilltop, ga-real",
        {"inflate": {"potential": "own"}, "search": search, "models": {"own": hilltop}},
    )


def _cells(title, timing, evaluations=""):
    return (
        title,
        evaluations and f"{evaluations:,}",
        f"{timing.seconds:.2f}",
        f"{timing.megabytes:.0f}",
    )


def _study(command, title, config, seed):
    with timed_study(command, config, "--seed", seed) as (timing, record):
        yield _cells(f"`{command}` {title}", timing, record.result["evaluations"])
        if config is None or (command == "scan" and record.result["evaluations"] >= 10**7):
            yield _cells("`report` of that", timed_sutra("report", record.directory))


def _rows(folder, seed):
    one_point = "evaluate", "cmssm", "m0=500", "m12=900", "a0=0", "tan_beta=10"
    for arguments in (one_point, ("discriminate",), ("scan",), ("inflate",)):  # these compile
        timed_sutra(*arguments, cwd=folder)
    cold = os.environ | {"SUTRA_CACHE_DIR": str(folder / "empty")}
    for command in ("discriminate", "inflate", "scan"):
        timing = timed_sutra(command, cwd=folder, env=cold)
        yield _cells(f"`{command}` its bundled example, compiling first", timing)
    yield _cells("`--help`", timed_sutra("--help"))
    yield _cells("`evaluate` one spectrum", timed_sutra(*one_point), 1)
    points = random_points(built_in("cmssm"), 50_000, seed)
    rows = np.column_stack(list(points.values()))
    np.savetxt(folder / "points.csv", rows, delimiter=",", header=",".join(points))
    timing = timed_sutra("evaluate", "cmssm", "--points", folder / "points.csv")
    yield _cells("`evaluate` a file of points", timing, len(rows))
    for command, names in SHIPPED.items():
        yield from _study(command, "its bundled example", None, seed)
        for name in names:
            yield from _study(command, f"`{name}.toml`", CONFIGS / f"{name}.toml", seed)
    for title, config in _own_configs(folder):
        yield from _study(next(iter(config)), title, config, seed)


def main(options):
    with tempfile.TemporaryDirectory() as folder:
        header = ["command", "evaluations", "seconds", "peak MB"]
        show("On all cores", header, _rows(Path(folder), options.seed))
