"""Sextics a second beside pymoo's binary GA, and mode-equation spectra beside primpy's."""

import time
from importlib.util import find_spec

import numpy as np
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.operators.crossover.pntx import SinglePointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize

from benchmarks.common import built_in, show, timed_study

RUNS, PEER_RUNS = 2000, 20
SCALE = 1.28e-10
# Horner's form, and terms out of order, so that the text is not the built-in's
OWN = "c6*phi^6 + phi*(c1 + phi*(c2 + phi*(c3 + phi*(c4 + c5*phi))))"


class Sextics(Problem):
    def __init__(self, model):
        super().__init__(n_var=36, n_obj=1, xl=0, xu=1, vtype=bool)
        self.model = model

    def _evaluate(self, x, out, *_, **__):
        rungs = x.reshape(len(x), 6, 6) @ 2 ** np.arange(5, -1, -1)
        out["F"] = -self.model.fitness(self.model.space.decode((rungs + 0.5) / 64))


def _pymoo(mode, seed):
    """Without its start-up, which ours includes."""
    problem = Sextics(built_in("polynomial", mode=mode, data="paper"))
    problem.evaluate(np.zeros((1, 36)))
    algorithm = GA(
        100,
        sampling=BinaryRandomSampling(),
        crossover=SinglePointCrossover(),
        mutation=BitflipMutation(prob_var=0.01),
        eliminate_duplicates=False,
    )
    start = time.perf_counter()
    for run in range(PEER_RUNS):
        minimize(problem, algorithm, ("n_gen", 50), seed=seed + run)
    return PEER_RUNS * 5000 / (time.perf_counter() - start)


def _ours(seed, runs=RUNS, **changes):
    config = {
        "inflate": {"potential": "polynomial"},
        "search": {"method": "ga-binary", "runs": runs},
        "models": {"polynomial": {"data": "paper", **changes}},
    }
    with timed_study("inflate", config, "--workers", 1, "--seed", seed) as (timing, record):
        return record.result["visited"] / timing.seconds


def _row(mode, seed):
    _ours(seed, 10, mode=mode)  # compiles
    ours = _ours(seed, mode=mode)
    own = _ours(seed, mode=mode, potential=OWN)
    peer = _pymoo(mode, seed)
    return mode, f"{ours:,.0f}", f"{own:,.0f}", f"{peer:,.0f} ({ours / peer:.0f}×)"


def _primpy(feature, start, efolds, k):
    """Its background, and its modes from k/aH = 100 at its default tolerance."""
    from primpy.efolds.inflation import InflationEquationsN
    from primpy.events import InflationEvent
    from primpy.initialconditions import SlowRollIC
    from primpy.oscode_solver import solve_oscode
    from primpy.potentials import StarobinskyTanhStepPotential
    from primpy.solver import solve

    height, place, width = feature
    potential = StarobinskyTanhStepPotential(
        Lambda=SCALE**0.25, a_feature=height, phi_feature=place, b_feature=width
    )
    equations = InflationEquationsN(K=0, potential=potential)
    background = solve(
        ic=SlowRollIC(equations, phi_i=start, N_i=0, x_end=100),
        events=[InflationEvent(equations, -1, terminal=True)],
        t_eval=np.linspace(0, 100, 50_000),
        rtol=1e-10,
        atol=1e-13,
        method="DOP853",
    )
    background.calibrate_scale_factor(N_star=efolds)
    found = solve_oscode(background, k * background.a0_Mpc, vacuum=("HD",), fac_beg=100)
    return np.array([found.P_s_HD, found.P_t_HD])


def _spectrum_row(name, feature, count):
    height, place, width = feature
    step = f"1 + {height} * tanh((phi - {place}) / {width})"
    text = f"{SCALE} * (1 - exp(-sqrt(2/3) * phi))**2 * ({step})"
    model, k = built_in("form", potential=text, phi_start=5.8), np.geomspace(1e-4, 1, count)
    efolds = model.evaluate({}).values["N_star"][0]
    ours = []
    for _ in range(20):  # each from the potential on: its vacuum, background and modes
        start = time.process_time()
        spectra = model.power_spectra({}, k)
        ours.append(time.process_time() - start)
    own = np.median(ours)
    if not find_spec("primpy"):  # its solver does not install on Python 3.14 as it is released
        return name, count, f"{1e3 * own:.2f}", "", ""
    _primpy(feature, 5.8, efolds, k[:2])  # imports it
    start = time.process_time()
    theirs = _primpy(feature, 5.8, efolds, k)
    peer = time.process_time() - start
    gap = np.abs(theirs / [spectra["P_scalar"], spectra["P_tensor"]] - 1).max()
    return (
        name,
        count,
        f"{1e3 * own:.2f}",
        f"{1e3 * peer:,.0f} ({peer / own:,.0f}×)",
        f"{100 * gap:.2f} %",
    )


def main(options):
    rng = np.random.default_rng(options.seed)
    step = 1e-5, round(rng.uniform(5.2, 5.3), 3), 0.01
    show(
        "Scalar and tensor spectra of Starobinsky's potential, in ms of CPU",
        ["feature", "wavenumbers", "sutra", "primpy", "largest difference"],
        (
            _spectrum_row(name, feature, count)
            for name, feature in (("none", (0.0, 5.0, 1.0)), ("a step", step))
            for count in (20, 200)
        ),
    )
    show(
        "Sextics a second, on one core",
        ["mode", "built in", "as a user's expression", "pymoo"],
        (_row(mode, options.seed) for mode in ("grid", "exact")),
    )
