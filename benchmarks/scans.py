"""Hit rate and coverage of the adaptive scans, beside `vegas.Integrator` with its defaults."""

import numpy as np

from benchmarks.common import scratch_run, show
from benchmarks.targets import TARGETS
from sutra.expressions import Expression

ITERATIONS, POINTS = 12, 2000


def _ours(target, method, seed):
    config = {
        "scan": {"model": "target", "importance": "f"},
        "search": {"method": method, "iterations": ITERATIONS, "points": POINTS},
        "models": {"target": target.model()},
    }
    with scratch_run(config, seed) as record:
        table = record.table()
    cube = np.column_stack([table[f"x{i}"] for i in range(target.dimensions)])
    return cube, table["q"].to_numpy()


def _peer(target, _, seed):
    import gvar
    import vegas

    names = [f"x{i}" for i in range(target.dimensions)]
    chi2, seen = Expression(target.chi2, names), []

    @vegas.lbatchintegrand
    def integrand(x):
        seen.append((np.array(x), chi2(dict(zip(names, np.array(x).T, strict=True)), len(x))))
        return np.exp(-seen[-1][1] / 2)

    gvar.ranseed(seed)
    vegas.Integrator(target.dimensions * [(0, 1)])(integrand, nitn=ITERATIONS, neval=POINTS)
    return [np.concatenate(part) for part in zip(*seen, strict=True)]


def _cell(target, sample, method, seeds):
    rates, covered = [], []
    for seed in seeds:
        cube, chi2 = sample(target, method, seed)
        rates.append(100 * np.mean(chi2 < target.hit))
        covered.append(target.covered(cube[chi2 < target.hit]))
    return f"{np.median(rates):.1f} % ({min(covered)} of {target.parts})"


def main(options):
    samplers = {"vegas.Integrator": _peer, "vegas-scan": _ours, "mixture-scan": _ours}
    show(
        f"Median hit rate over {len(options.seeds)} seeds (parts covered in the worst seed)",
        ["target", "axes", *samplers],
        (
            [
                make.__name__,
                d,
                *(_cell(make(d), f, name, options.seeds) for name, f in samplers.items()),
            ]
            for make in TARGETS
            for d in (6, 16, 66)
        ),
    )
