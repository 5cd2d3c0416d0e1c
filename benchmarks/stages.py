"""Where the time of an MSSM spectrum goes: each stage again, on solved points."""

import time

from benchmarks.common import built_in, random_points, show
from sutra.physics.mssm.kernels import iteration, spectrum

STAGES = {
    "iteration": iteration.iterate,
    "masses at fixed order": spectrum.add_fixed_order_masses,
    "masses, resummed": spectrum.add_resummed_masses,
    "observables": spectrum.add_observables,
}


def _microseconds(name, seed, count=4000):
    model = built_in(name)
    inputs = model.with_definitions(random_points(model, count, seed), count)
    points, is_valid = model.prepare(inputs, count).values()
    spectra = model.calculator.spectra(points, is_valid)
    points, spectra = points[spectra["status"] == 0], spectra[spectra["status"] == 0]
    costs = []
    for stage in STAGES.values():
        stage(points, spectra)
        start = time.process_time()
        stage(points, spectra)
        costs.append(1e6 * (time.process_time() - start) / len(points))
    return name, f"{spectra['passes'].mean():.1f}", *(f"{cost:.1f}" for cost in costs)


def main(options):
    show(
        "µs a spectrum, by stage",
        ["model", "passes", *STAGES],
        (_microseconds(name, options.seed) for name in ("gut", "cmssm", "gmsb", "pmssm")),
    )
