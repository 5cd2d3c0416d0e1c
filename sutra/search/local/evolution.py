"""The evolution strategy CMA-ES, which needs no slopes, and sees past small hills and noise.

It is Hansen's method, with negative weights for the worse half of each generation.
"""

import math

import numpy as np
from numpy.random import Generator

from sutra.arrays import Floats, Integers
from sutra.search.local.landscape import (
    ROUNDING,
    Landscape,
    Request,
    Sample,
    Search,
)


def least_population(dimensions: int) -> int:
    return 4 + int(3 * math.log(dimensions))


class _Distribution:
    """A normal distribution that learns from the ranks of its own samples."""

    def __init__(self, mean: Floats, sigma: float, population: int) -> None:
        n = len(mean)
        self.mean, self.sigma, self.generation = mean, sigma, 0
        self.covariance, self.axes, self.lengths = np.eye(n), np.eye(n), np.ones(n)
        self.path, self.sigma_path = np.zeros(n), np.zeros(n)
        weights = math.log((population + 1) / 2) - np.log(np.arange(1, population + 1))
        good, bad = weights[weights > 0], weights[weights <= 0]
        self.parents = len(good)
        self.mu_eff = mu_eff = good.sum() ** 2 / (good @ good)
        self.c_sigma = (mu_eff + 2) / (n + mu_eff + 3)
        self.d_sigma = 1 + self.c_sigma + 2 * max(0, math.sqrt((mu_eff - 1) / (n + 1)) - 1)
        self.c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)
        self.c_1 = 2 / ((n + 1.3) ** 2 + mu_eff)
        self.c_mu = min(1 - self.c_1, 2 * (mu_eff - 1.75 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff))
        negative = min(
            1 + self.c_1 / self.c_mu,
            1 + 2 * bad.sum() ** 2 / (bad @ bad) / (mu_eff + 2),
            (1 - self.c_1 - self.c_mu) / (n * self.c_mu),
        )
        self.weights = np.concatenate([good / good.sum(), negative * bad / -bad.sum()])
        self.typical_length = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))

    def shaped(self, normal: Floats) -> Floats:
        return (normal * self.lengths) @ self.axes.T

    def learn(self, normal: Floats, stretch: Floats) -> None:
        """From the standard normal numbers of a generation, best first."""
        n, steps, good = len(self.mean), self.shaped(normal), self.weights[: self.parents]
        step = good @ steps[: self.parents]
        self.mean, self.generation = self.mean + self.sigma * stretch * step, self.generation + 1
        c_sigma, c_c, c_1, c_mu = self.c_sigma, self.c_c, self.c_1, self.c_mu
        whitened = self.axes @ (good @ normal[: self.parents])
        self.sigma_path *= 1 - c_sigma
        self.sigma_path += math.sqrt(c_sigma * (2 - c_sigma) * self.mu_eff) * whitened
        length = math.sqrt(self.sigma_path @ self.sigma_path) / self.typical_length
        filled = math.sqrt(1 - (1 - c_sigma) ** (2 * self.generation))
        is_steady = length / filled < 1.4 + 2 / (n + 1)
        self.path *= 1 - c_c
        self.path += is_steady * math.sqrt(c_c * (2 - c_c) * self.mu_eff) * step
        weights = self.weights.copy()
        weights[self.parents :] *= n / (normal[self.parents :] ** 2).sum(axis=1)
        kept = 1 + c_1 * (not is_steady) * c_c * (2 - c_c) - c_1 - c_mu * self.weights.sum()
        self.covariance = (
            kept * self.covariance
            + c_1 * self.path[:, None] * self.path
            + c_mu * (steps.T * weights) @ steps
        )
        self.sigma *= math.exp(min(1.0, float(c_sigma / self.d_sigma * (length - 1))))
        variances, self.axes = np.linalg.eigh(self.covariance)
        self.lengths = np.sqrt(np.maximum(variances, 1e-20 * variances[-1]))

    def spreads(self) -> Floats:
        return self.sigma * np.sqrt(np.maximum(self.covariance.diagonal(), 1e-300))


def reflected(points: Floats) -> Floats:
    """Into the unit cube, at its faces."""
    return np.abs((points + 1) % 2 - 1)


class Evolution:
    """It gives up once it is in a basin that cannot beat `record`."""

    def __init__(
        self, landscape: Landscape, start: Sample, sigma: float, population: int, record: float
    ) -> None:
        self.landscape, self.population, self.record = landscape, population, record
        self.best, self.count = start, start.points.shape[1]
        self.distribution = _Distribution(start.points[0], sigma, population)
        # a discrete axis keeps trying the neighbouring levels
        self.least_spreads = landscape.spacing * min(0.2, self.distribution.mu_eff / self.count)
        self.tops: list[float] = []  # the best score of each generation
        self.is_over = self.converged = False

    def narrow_to(self, width: float, rng: Generator) -> Search[None]:
        """Go on until it is over, or spreads over less than this share of each continuous range."""
        distribution, discrete = self.distribution, self.landscape.is_discrete
        while not self.is_over:
            spreads = distribution.spreads()
            if width and (spreads <= np.where(discrete, 0.3 * self.landscape.spacing, width)).all():
                return
            stretch = np.maximum(self.least_spreads / spreads, 1)
            normal = rng.standard_normal((self.population, self.count))
            points = distribution.mean + distribution.sigma * stretch * distribution.shaped(normal)
            found = yield Request(self.landscape.snapped(reflected(points)))
            order = found.order()
            distribution.learn(normal[order], stretch)
            distribution.sigma *= min(1.0, 0.5 / spreads.max())  # wider would only fold back
            if (top := found.take(order[:1])).rank < self.best.rank:
                self.best = top
            self._judge(found, order, spreads)

    def _judge(self, found: Sample, order: Integers, spreads: Floats) -> None:
        landscape, tops, population = self.landscape, self.tops, self.population
        # until a point is allowed, progress is in the violation
        is_allowed = self.best.violation[0] == 0
        scores = np.where(found.violation > 0, np.inf, found.value)
        scores, goal = (scores, self.record) if is_allowed else (found.violation, 0.0)
        tops.append(scores[order[0]])
        patience = 10 + 30 * self.count // population
        recent = [*tops[-patience:], scores[order[population // 4]]]
        low, scatter = min(recent), max(recent) - min(recent)
        noise = abs(low) * (4 * ROUNDING if landscape.is_exact else landscape.precision)
        is_level = len(tops) >= patience and not scatter > noise
        self.converged = bool(
            is_level or spreads.max() < 1e-14 or self.best.rank <= (0, landscape.enough)
        )
        has_a_basin = len(tops) >= patience and (spreads - self.least_spreads).max() < 0.02
        is_hopeless = has_a_basin and low - goal > 3 * scatter
        is_long = len(tops) > 100 + 150 * (self.count + 3) ** 2 / math.sqrt(population)
        self.is_over = (
            self.converged or is_hopeless or is_long or _stagnates(tops, 3 * patience + 30)
        )


def _stagnates(tops: list[float], span: int) -> bool:
    """Whether the best of a generation is typically no better than it was a span before."""
    if len(tops) < 2 * span or len(tops) % 10:
        return False
    return sorted(tops[-span:])[span // 2] >= sorted(tops[-2 * span : -span])[span // 2]
