"""Sextics visited in a second on one core, beside pymoo's binary GA on our evaluator."""

import time

import numpy as np
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.operators.crossover.pntx import SinglePointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize

from benchmarks.common import built_in, show, timed_study

RUNS, PEER_RUNS = 4000, 20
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


def main(options):
    show(
        "Sextics a second, on one core",
        ["mode", "built in", "as a user's expression", "pymoo"],
        (_row(mode, options.seed) for mode in ("grid", "exact")),
    )
