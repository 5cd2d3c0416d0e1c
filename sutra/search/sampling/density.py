"""What `mixture-scan` draws from.

It lives in z = probit(x), where the uniform density is a standard normal. Only the axes that matter
enter the mixture; the others stay independent, and close to uniform.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.random import Generator
from scipy.special import chdtri, ndtr, ndtri

from sutra.arrays import Arrays, Flags, Floats, Integers, prefixed
from sutra.search.sampling.fitting import Sample, fit_gaussians
from sutra.search.sampling.gaussians import Gaussians, effective_size, log_sum

_FEW = 30  # effective points that cannot tell which axes matter
_FALSE_ALARM = 0.02  # the chance that some axis seems to matter and does not
_MOMENTS = 4
_BINS = 29  # a prime, so that a lattice of modes does not fill them evenly
_MOST_COMPONENTS = 160
_AT_ONCE = 4096  # points


def probit(cube: Floats) -> Floats:
    return ndtri(cube.clip(1e-16, 1 - 1e-16))


def log_normal(z: Floats) -> Floats:
    return -0.5 * np.einsum("...i,...i->...", z, z)


def _axes_that_matter(cube: Floats, weights: Floats) -> Flags:
    """Those whose distribution is not uniform, or that correlate with another."""
    size, dimensions = effective_size(weights), cube.shape[1]
    if size < _FEW or dimensions <= 2:
        return np.ones(dimensions, dtype=bool)
    orthonormal = np.sqrt(2 * np.arange(_MOMENTS + 1) + 1)
    moments = np.tensordot(weights, legendre.legvander(2 * cube - 1, _MOMENTS), 1) * orthonormal
    departs = size * (moments[:, 1:] ** 2).sum(axis=1) > chdtri(_MOMENTS, _FALSE_ALARM / dimensions)
    bins = np.minimum(cube.T * _BINS, _BINS - 1).astype(np.intp)
    uneven = np.array(
        [((np.bincount(row, weights, _BINS) * _BINS - 1) ** 2).mean() for row in bins]
    )
    departs |= size * uneven > 1.5 * chdtri(_BINS - 1, _FALSE_ALARM / dimensions)
    covariance = np.cov(cube.T, aweights=weights, ddof=0) + 1e-300 * np.eye(dimensions)
    widths = np.sqrt(np.diag(covariance))
    correlation = covariance / widths / widths[:, None] - np.eye(dimensions)
    return departs | (size * correlation**2 > chdtri(1, _FALSE_ALARM / dimensions**2)).any(axis=1)


def _shrunk(departures: Floats, noise: float) -> Floats:
    """James and Stein's estimate, with a margin so that pure noise gives zero."""
    explained = noise * (len(departures) + 2 * np.sqrt(2 * len(departures)))
    return departures * max(0, 1 - explained / ((departures**2).sum() + 1e-300))


class Density(NamedTuple):
    uniform_share: float
    joint: Flags  # the axes of the mixture
    mean: Floats  # of each other axis, as is the next
    width: Floats
    flatness: float  # from 0 to 1, where the importance is flat up to an edge
    mixture: Gaussians

    @property
    def freedom(self) -> float:
        """Student's degrees of freedom. Tails bound the weights, but cost more on many axes."""
        return (2.5 + 0.75 * self.mixture.means.shape[1]) * (1 + 2 * self.flatness)

    @classmethod
    def uniform(cls, dimensions: int) -> Density:
        nothing = Gaussians(np.ones(1), np.zeros((1, 0)), np.zeros((1, 0, 0)))
        zeros = np.zeros(dimensions)
        return cls(1.0, zeros > 0, zeros, zeros + 1, 0.0, nothing)

    @classmethod
    def read(cls, state: Arrays, prefix: str) -> Density:
        share, joint, mean, width, flatness = (state[prefix + name] for name in cls._fields[:-1])
        mixture = Gaussians(*(state[prefix + name] for name in Gaussians._fields))
        return cls(float(share), joint, mean, width, float(flatness), mixture)

    def arrays(self, prefix: str) -> Arrays:
        fields = self._asdict()
        fields |= fields.pop("mixture")._asdict()
        return prefixed(prefix, {name: np.asarray(value) for name, value in fields.items()})

    def draw(self, count: int, rng: Generator) -> tuple[Floats, int]:
        """Points, and how many of them, the last ones, are uniform."""
        adapted = count - rng.binomial(count, self.uniform_share)
        z, free = np.empty((count, len(self.joint))), ~self.joint
        z[adapted:] = rng.standard_normal(z[adapted:].shape)
        noise = rng.standard_normal((adapted, free.sum()))
        z[:adapted, free] = self.mean[free] + self.width[free] * noise
        z[:adapted, self.joint] = self.mixture.draw(adapted, self.freedom, rng)
        return z, count - adapted

    def _log_terms(self, z: Floats) -> tuple[Floats, Floats]:
        """Those of the components, and what they have in common on the unit cube."""
        free = ~self.joint
        common = log_normal((z[:, free] - self.mean[free]) / self.width[free]) - log_normal(z)
        common += np.log(max(1 - self.uniform_share, 1e-300)) - np.log(self.width[free]).sum()
        return self.mixture.student_terms(z[:, self.joint], self.freedom), common

    def log_at(self, z: Floats) -> Floats:
        """The logarithm of the density on the unit cube."""
        result = np.zeros(len(z))
        for start in range(0, len(z) * (self.uniform_share < 1), _AT_ONCE):
            terms, common = self._log_terms(z[start : start + _AT_ONCE])
            adapted = common + (log_sum(terms) if len(terms) > 1 else terms[0])
            result[start : start + _AT_ONCE] = np.logaddexp(adapted, np.log(self.uniform_share))
        return result

    def owners(self, z: Floats) -> Integers:
        """The component that each point most likely came from; one past the last if uniform."""
        terms, common = self._log_terms(z)
        is_uniform = terms.max(axis=0) + common < np.log(self.uniform_share)
        return np.where(is_uniform, len(terms), terms.argmax(axis=0))

    def frames(self, axes: Flags) -> Floats:
        """The factors of the components on these axes, and last, that of the uniform density."""
        return np.r_[self.mixture.on_axes(self.joint, axes).factors, np.eye(axes.sum())[None]]

    def fitted(self, z: Floats, weights: Floats, owners: Integers, is_good: bool) -> Density:
        """The next density, for points whose weights sum to 1. A good one is only adjusted."""
        size, joint = effective_size(weights), _axes_that_matter(ndtr(z), weights)
        mean = weights @ z
        log_width = 0.5 * np.log(weights @ (z - mean) ** 2 + 1e-300)
        mean[~joint] = _shrunk(mean[~joint], 1 / size)
        log_width[~joint] = _shrunk(log_width[~joint], 0.5 / size)
        most = 64 if self.uniform_share == 1 else 8 + 3 * len(self.mixture.shares)
        sample = Sample(z[:, joint], weights, owners, self.frames(joint))
        start = self.mixture.on_axes(self.joint, joint) if is_good else None
        mixture = fit_gaussians(sample, min(most, _MOST_COMPONENTS), start)
        width = np.where(joint, 1, np.exp(log_width))
        return Density(2 / (size + 3), joint, np.where(joint, 0, mean), width, 0.0, mixture)

    def with_more(self, more: Gaussians, axes: Flags, share: float) -> Density:
        """With components on these axes, which get this share of the mixture."""
        if self.uniform_share == 1:
            more = more._replace(shares=more.shares / more.shares.sum())
            return self._replace(uniform_share=0.5, joint=axes, mixture=more)
        joint = self.joint | axes
        mixture = self.mixture.on_axes(self.joint, joint).joined(more.on_axes(axes, joint), share)
        return self._replace(joint=joint, mixture=mixture)
