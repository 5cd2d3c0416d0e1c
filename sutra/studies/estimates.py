"""The integral of the importance and the allowed volume, from each iteration's sums.

Sums of the importance are kept as logarithms, as a likelihood may be exp(-10000).
"""

from typing import NamedTuple

import numpy as np

from sutra.arrays import Arrays, Flags, Floats, Integers
from sutra.config.document import Table
from sutra.search.engine import Proposal

# How the rows of one iteration's blocks are joined, where they are not summed.
MERGED = {
    "log_sum": np.logaddexp,
    "log_squares": np.logaddexp,
    "volume_norm": np.hypot,
    "first_counted": np.maximum,
    "searching": np.maximum,
}
_ENOUGH = 100  # effective points, below which a standard error is itself a guess
_SEEN = 10  # effective uniform points, with which a mode like those found would have been seen
_PRECISE = 500  # effective points, with which a mixture is unlikely to be still far from its goal


class Estimate(NamedTuple):
    result: Table
    log_each: Floats  # for each row of the history: ln(weight x density) of its points


def _exp(logarithms: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(logarithms)


def _log(values: Floats | float) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(values)


def sums(proposal: Proposal, log_importance: Floats, allowed: Flags) -> Arrays:
    """A row of the history, for a block of points from one run of a sampler."""
    assert proposal.density is not None
    is_drawn = ~np.isnan(proposal.density)
    volumes = 1 / proposal.density[is_drawn]
    terms = log_importance[is_drawn] + np.log(volumes)
    top = max(terms.max(initial=-np.inf), -1e300)
    weights = np.exp(np.maximum(terms - top, -300)) * (terms > -np.inf)
    volumes = volumes[allowed[is_drawn]]
    row = {
        "drawn": len(terms),
        "uniform_points": proposal.uniform,
        "first_counted": proposal.first_counted,
        "searching": int(proposal.is_searching),
        "log_sum": top + _log(weights.sum()),
        "log_squares": 2 * top + _log(weights @ weights),
        "volume_sum": volumes.sum(),
        "volume_norm": np.sqrt(volumes @ volumes),
    }
    return {name: np.array([value]) for name, value in row.items()}


def with_estimates(history: Arrays) -> Arrays:
    """With each iteration's own, and their standard errors."""
    count, log_sum = np.maximum(history["drawn"], 1), history["log_sum"]
    log_norm = history["log_squares"] / 2
    effective = _exp(2 * (log_sum - np.where(log_sum > -np.inf, log_norm, 0)))
    volume, volume_norm = history["volume_sum"] / count, history["volume_norm"] / count
    return history | {
        "integral_sum": _exp(log_sum),
        "integral_norm": _exp(log_norm),
        "effective": effective,
        "integral": _exp(log_sum - np.log(count)),
        "integral_error": _exp(log_norm + _log(np.maximum(1 - effective / count, 0)) / 2) / count,
        "log_integral": log_sum - np.log(count),
        "volume": volume,
        "volume_error": np.sqrt(np.maximum(volume_norm**2 - volume**2 / count, 0)),
    }


def _parts(history: Arrays, run: Integers, method: str) -> Floats:
    """Each iteration's part in the estimates, in any units.

    Early iterations mostly miss a narrow peak, so equal parts would put the integral too low, with
    too small an error. The mixture says from which iteration on its densities lacked nothing. For
    VEGAS, parts follow the effective sample size of the iteration before, as an iteration's own
    would favour its low fluctuations.
    """
    sizes = history["drawn"].astype(float)
    if method == "vegas-scan":
        efficiency = np.maximum(history["effective"], 1) / sizes
        return sizes * np.where(history["iteration"] == 1, efficiency, np.roll(efficiency, 1))
    # the last iteration of a run that was cut short may have drawn nothing
    first = np.zeros(run[-1] + 1)
    np.maximum.at(first, run, history["first_counted"] * (sizes > 0))
    return sizes * (history["iteration"] >= first[run])


class _Runs(NamedTuple):
    """One quantity, as each independent run estimates it."""

    values: Floats
    errors: Floats

    @classmethod
    def of(cls, values: Floats, errors: Floats, shares: Floats, run: Integers) -> _Runs:
        terms = (shares * values, (shares * errors) ** 2)
        means, variances = (np.bincount(run, term).astype(float) for term in terms)
        return cls(means, np.sqrt(variances))

    def scatter(self, shares: Floats) -> float:
        """The standard error of their mean, from their differences alone."""
        spread = np.hypot.reduce(shares * (self.values - shares @ self.values))
        return float(abs(spread) / np.sqrt(1 + 1e-12 - shares @ shares))

    def error(self, shares: Floats) -> float:
        return float(np.hypot.reduce(shares * self.errors))

    def agree(self, shares: Floats) -> bool:
        """By chi^2, which they would exceed by chance once in a thousand times."""
        freedom = len(shares) - 1
        limit = freedom + 3.1 * np.sqrt(2 * freedom) + 6
        return freedom * self.scatter(shares) ** 2 <= limit * self.error(shares) ** 2 + 1e-24

    def lack_something(self) -> Flags:
        """Which are far below a precise one. Sampling can miss a part, but not invent one."""
        is_precise = self.errors * np.sqrt(_PRECISE) < self.values
        top = np.argmax(self.values * is_precise)
        gaps = self.values[top] - self.values
        return is_precise[top] & (gaps > 5 * np.hypot(self.errors, self.errors[top]) + 1e-12)


def combined(history: Arrays, method: str) -> Estimate:
    """From a history `with_estimates`, in the order of runs and iterations."""
    run = np.unique(history["run"], return_inverse=True)[1]
    parts, count = _parts(history, run, method), np.maximum(history["drawn"], 1)
    totals = np.bincount(run, parts)
    within, between = parts / totals[run], totals / totals.sum()
    counts = parts > 0
    unit = max(history["log_integral"][counts].max(), -1e300)  # so that the values are near 1
    values, norms = (
        _exp(np.where(counts, logarithm, -np.inf) - unit)
        for logarithm in (history["log_integral"], history["log_squares"] / 2 - np.log(count))
    )
    errors = np.sqrt(np.maximum(norms**2 - values**2 / count, 0))
    integrals = _Runs.of(values, errors, within, run)
    volumes = _Runs.of(history["volume"], history["volume_error"], within, run)
    kept = between * ~(integrals.lack_something() & (method == "mixture-scan"))
    kept /= kept.sum()

    integral, shares = kept @ integrals.values, within * kept[run]
    error = max(integrals.error(kept), integrals.scatter(between))
    size = (integral / np.hypot.reduce(shares * norms)) ** 2 if integral else 0.0
    is_last = np.r_[run[1:] != run[:-1], True]
    first_sizes = history["effective"][history["iteration"] == 1]
    doubts = {
        "few points": size < (_PRECISE if method == "mixture-scan" else _ENOUGH),
        "runs disagree": not integrals.agree(between),
        "few uniform hits": method == "vegas-scan" and first_sizes.sum() < _SEEN,
        "not settled": history["searching"][is_last].any(),
    }
    result = {
        "integral": _exp(unit + _log(integral)),
        "integral_error": _exp(unit + _log(error)),
        "log_integral": unit + _log(integral),
        "log_integral_error": error / integral if integral else np.inf,
        "volume": kept @ volumes.values,
        "volume_error": max(volumes.error(kept), volumes.scatter(between)),
        "effective_sample_size": size,
        "uniform_points": history["uniform_points"].sum(),
        "reliable": not any(doubts.values()),
        "doubts": [doubt for doubt, holds in doubts.items() if holds],
    }
    return Estimate(result, _log(shares / count))


def log_weights(history: Arrays, estimate: Estimate, points: Arrays) -> Floats:
    """Of points with a `run`, an `iteration` and a `density`. Those with no density weigh 0."""
    rows = np.searchsorted(history["run"], points["run"]) + points["iteration"] - 1
    logarithms = estimate.log_each[rows] - np.log(points["density"])
    return np.where(np.isnan(logarithms), -np.inf, logarithms)
