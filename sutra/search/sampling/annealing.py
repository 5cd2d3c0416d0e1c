"""The next density of `mixture-scan`: towards the importance G, as far as the sample can follow.

While hits are few, it follows the points that are nearest to being allowed. Then it follows
G^beta, with beta rising to 1.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sutra.arrays import Flags, Floats, Integers
from sutra.search.sampling.density import Density
from sutra.search.sampling.fitting import responsibilities
from sutra.search.sampling.gaussians import Gaussians, effective_size
from sutra.search.sampling.heights import MISS, is_above

_FLATTENING = 0.65  # a component's share is this power of its mass, so that a faint mode is kept
_NEGLIGIBLE = 1e-7  # share of the mass
_EVEN = 0.2  # what all components share evenly, for each 1 that goes by mass
_SHARPNESS = 2.4  # added to the power of G, over the root of the number of axes
_OVERSHOOT = 0.7  # the power of the factor by which the last density fell short
_CALM_FROM = 10  # axes, past which those two are scaled down, as each axis adds noise to weights
_GOOD = 1.7  # points for each effective one, below which new components would gain little
_MOST_BIRTHS = 3
_WARM = 0.35  # the mass that follows a lower power of G, for each 1 that follows G


class Weighted(NamedTuple):
    z: Floats
    log_g: Floats
    log_volume: Floats  # of the part of the unit cube that each point stands for

    def take(self, rows: Flags | Integers) -> Weighted:
        return Weighted(*(column[rows] for column in self))


def scaled(log_weights: Floats) -> Floats:
    return np.exp(np.maximum(log_weights - log_weights.max(), -300))


def _greatest_step(base: Floats, change: Floats, most: float, size: float) -> float:
    """The greatest t at which the log weights base + t x change keep this effective size."""
    if effective_size(scaled(base + most * change)) >= size:
        return most
    # bisect in ln t, from a step that changes no weight by much
    low, high = np.log(min(most, 0.01 / (np.ptp(change) + 1e-300))), np.log(most)
    while high - low > 0.03:
        middle = (low + high) / 2
        is_enough = effective_size(scaled(base + np.exp(middle) * change)) >= size
        low, high = (middle, high) if is_enough else (low, middle)
    return float(np.exp(low))


def tempered(log_weights: Floats, wanted: float) -> Floats:
    """Flattened until a step of annealing can start from them."""
    size = min(3 * wanted, len(log_weights) / 4)
    return log_weights * _greatest_step(0 * log_weights, log_weights, 1, size)


def nearest_to_allowed(heights: Floats, wanted: int) -> Flags:
    """The best points, but not a plateau if there is anything above it."""
    level = np.sort(heights)[-min(wanted, len(heights) // 4 + 1)]
    is_plateau = np.count_nonzero(heights == level) > 1 and heights.max() > level
    return heights > level if is_plateau else heights >= level


def is_dead_end(heights: Floats) -> bool:
    """Whether most points have closed in on a least violation that is not zero."""
    middle = np.sort(heights)[len(heights) // 2]
    return bool(heights.max() < MISS and not is_above(heights.max(), middle, 0.1))


def step(points: Weighted, beta: float, wanted: float) -> tuple[float, Floats]:
    """The next beta, and log weights for it that have about the `wanted` effective size."""
    log_g = points.log_g - points.log_g.max()
    base = tempered(beta * log_g + points.log_volume, wanted)
    size = min(wanted, effective_size(scaled(base)) / 2)
    rise = _greatest_step(base, log_g, 1 - beta, size)
    return 1.0 if rise == 1 - beta else beta + rise, base + rise * log_g


def _clipped(log_weights: Floats, size: float) -> Floats:
    """With the heaviest few cut to one level, and more if it takes more to reach this size."""
    descending = np.sort(log_weights)[::-1]
    clipped = int(np.sqrt(effective_size(scaled(log_weights))) / 3)
    while effective_size(weights := scaled(np.minimum(log_weights, descending[clipped]))) < size:
        clipped += 1 + clipped // 2
    return weights


def _evened(log_weights: Floats, mass: Floats, owners: Integers, needed: int) -> Floats:
    """Weights to fit to. The points of each component are clipped until they can shape it."""
    weights, masses = np.zeros(len(mass)), np.bincount(owners, mass)
    groups = [np.flatnonzero(owners == k) for k in np.flatnonzero(masses > _NEGLIGIBLE)]
    sizes = np.empty(len(groups))
    for i, rows in enumerate(groups):
        own = _clipped(log_weights[rows], min(needed, len(rows) / 6))
        weights[rows], sizes[i] = own / own.sum(), effective_size(own)
    shares = masses[masses > _NEGLIGIBLE] ** _FLATTENING
    # a few heavy points must not drown the rest, from which the axes that matter are told
    shares = np.minimum(shares / shares.sum(), 8 * sizes / sizes.sum())
    for rows, share in zip(groups, shares / shares.sum(), strict=True):
        weights[rows] *= share
    return weights


def _resampled(weights: Floats, most: int, rng: Generator) -> tuple[Integers, Floats]:
    """About `most` rows at most, as light points are kept only by chance."""
    level = max(1 / most if np.count_nonzero(weights) > most else 0, 1e-3 / len(weights))
    rows = np.flatnonzero(rng.random(len(weights)) * level < weights)
    kept = np.maximum(weights[rows], level)
    return rows, kept / kept.sum()


def next_density(
    last: Density,
    z: Floats,
    log_mass: Floats,
    log_shape: Floats,
    rng: Generator,
    is_good: bool = False,
) -> Density:
    """Its components get their shares from one set of log weights, and shapes from another."""
    mass, owners, axes = scaled(log_mass), last.owners(z), int(last.joint.sum())
    mass /= mass.sum()
    rows, weights = _resampled(
        _evened(log_shape, mass, owners, 8 + 3 * axes), 1800 + 150 * axes, rng
    )
    density = last.fitted(z[rows], weights, owners[rows], is_good)
    if len(density.mixture.shares) == 1:
        return density
    shares = (responsibilities(density.mixture, z[:, density.joint]) @ mass) ** _FLATTENING
    shares = shares / shares.sum() + _EVEN / len(shares)
    return density._replace(mixture=density.mixture._replace(shares=shares / shares.sum()))


def _with_outliers(density: Density, z: Floats, log_mass: Floats) -> Density:
    """With a small component on each point that the density still gives far too much weight."""
    mass = scaled(log_mass)
    typical = np.sort(mass)[-1 - min(len(mass) // 4, 20)]
    rows = np.argsort(-mass)[:_MOST_BIRTHS]
    rows = rows[mass[rows] > max(6 * typical, 0.005 * mass.sum())]
    if not len(rows) or not density.joint.any():
        return density
    factors = density.frames(density.joint)[density.owners(z[rows])] / 2
    births = Gaussians(mass[rows], z[rows][:, density.joint], factors)
    return density.with_more(births, density.joint, min(0.03 + mass[rows].sum() / mass.sum(), 0.3))


def _normalised(log_weights: Floats) -> Floats:
    return log_weights - log_weights.max() - np.log(scaled(log_weights).sum())


def flatness(log_g: Floats, log_mass: Floats) -> float:
    """1 if G is flat up to an edge, as an allowed region is, and near 0 for a peak."""
    mass = np.exp(_normalised(log_mass))
    return float(np.exp(-8 * (mass @ np.minimum(np.abs(log_g - mass @ log_g), 10)) ** 2))


def tightened(density: Density, flat: float) -> Density:
    """For more hits in a flat region, which no power of G sharpens and no long tail helps."""
    mixture = density.mixture._replace(factors=density.mixture.factors * (1 - 0.12 * flat))
    return density._replace(flatness=flat, mixture=mixture)


def refined(last: Density, hits: Weighted, is_sharp: bool, rng: Generator) -> Density:
    """The next density, once beta is 1.

    A sharp one fits its cores to a higher power of G, which its tails leave room for. Otherwise a
    part follows a lower power, and so reaches further along curved ridges.
    """
    log_g, axes = hits.log_g - hits.log_g.max(), int(last.joint.sum())
    log_mass = log_goal = _normalised(log_g + hits.log_volume)
    if not is_sharp:
        power = 1 / (1 + 4 / np.sqrt(max(axes, 2) / 2))
        warm = _clipped(power * log_g + hits.log_volume, min(50, len(log_g) / 6))
        log_goal = _normalised(np.logaddexp(log_mass, np.log(_WARM * warm / warm.sum())))
    calm = min(_CALM_FROM / max(axes, 1), 1)
    log_shape = log_goal + is_sharp * _SHARPNESS * np.sqrt(calm / max(axes, 6)) * log_g
    # Overshoot where the last density fell short, or it would only creep into a long tail.
    shortfall = log_goal - hits.log_volume - last.log_at(hits.z)
    flat = is_sharp * flatness(log_g, log_mass)
    extra = _OVERSHOOT * calm * (shortfall - (is_sharp + flat) * np.log(2)).clip(0, 4)
    log_ratios = shortfall - log_goal + log_mass
    is_good = np.exp(log_mass + np.minimum(log_ratios, 50)).sum() < _GOOD
    density = next_density(last, hits.z, log_goal + extra, log_shape + extra, rng, is_good)
    return _with_outliers(tightened(density, flat), hits.z, log_mass)
