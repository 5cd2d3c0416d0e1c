"""Where the time of an MSSM spectrum goes: each stage again, on solved points."""

import time

import numba
import numpy as np

from benchmarks.common import built_in, random_points, show
from sutra.numerics.compiler.declarations import OPTIONS, register_kernels
from sutra.physics.mssm.kernels import spectrum
from sutra.physics.mssm.kernels.iteration import solve
from sutra.physics.mssm.kernels.poles.resummed_higgs import resummed_mass

STAGES = ("iteration", "Higgs masses", "of which resummation", "sparticle masses", "observables")


@numba.njit(**OPTIONS)
def _repeat(stage, points, lanes, works, spectra):
    total = 0.0
    spectrum.prepare(works[0])
    if stage == 0:
        solve(points, lanes[0], works[0], spectra)
    for i in range(len(points)):
        point, work, out = points[i], works[0], spectra[i]
        p = spectrum.spectrum_at_q(point, work, out)
        if stage == 1:
            spectrum.set_higgs_masses(point, p, work, out)
        elif stage == 2 and point.is_resummed:
            total += resummed_mass(work, point.sm, p, out.masses.m_a)[0]
        elif stage == 3:
            spectrum.set_sparticle_masses(work, out)
        elif stage == 4:
            spectrum.set_observables(point, p, work, out)
    return total


def _microseconds(name, seed):
    model = built_in(name)
    inputs = model.with_definitions(random_points(model, 400, seed), 400)
    points, is_valid = model.prepare(inputs, 400).values()
    spectra = model.calculator.spectra(points, is_valid)
    points, spectra = points[spectra["status"] == 0], spectra[spectra["status"] == 0]
    arguments = points, np.zeros(1, spectrum.LANES), np.zeros(1, spectrum.WORKSPACE), spectra
    costs = []
    for stage in range(-1, len(STAGES)):  # the first is what all share, which is taken off
        _repeat(stage, *arguments)
        start = time.process_time()
        for _ in range(10):
            _repeat(stage, *arguments)
        costs.append(1e5 * (time.process_time() - start) / len(points))
    return name, f"{spectra['passes'].mean():.1f}", *(f"{abs(x - costs[0]):.0f}" for x in costs[1:])


def main(options):
    register_kernels()
    show(
        "µs a spectrum, by stage",
        ["model", "passes", *STAGES],
        (_microseconds(name, options.seed) for name in ("gut", "cmssm", "gmsb", "pmssm")),
    )
