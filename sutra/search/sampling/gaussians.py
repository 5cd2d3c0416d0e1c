"""Mixtures of ellipsoids: Gaussians when they are fitted, Student's t when they are drawn from."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln

from sutra.arrays import Flags, Floats

_IN_CACHE = 2**16  # numbers


def effective_size(weights: Floats) -> float:
    """Kish's: the number of equal weights that would be as precise."""
    return float(weights.sum() ** 2 / (weights @ weights))


def log_sum(terms: Floats) -> Floats:
    """ln of the sum of exp(terms), over the first axis."""
    top = terms.max(axis=0)
    return top + np.log(np.exp(terms - top).sum(axis=0))


def log_volumes(factors: Floats) -> Floats:
    return np.log(np.einsum("kii->ki", factors)).sum(axis=1)


class Gaussians(NamedTuple):
    """Its densities leave out the powers of 2 pi of a normal density."""

    shares: Floats
    means: Floats
    factors: Floats  # Cholesky's, of the covariances

    def distances(self, z: Floats) -> Floats:
        """Mahalanobis's, squared; a row for each component."""
        count, dimensions = self.means.shape
        whitening = np.linalg.inv(self.factors)
        offsets = (whitening @ self.means[:, :, None]).reshape(-1, 1)
        whitening = whitening.reshape(count * dimensions, dimensions)
        squares, step = np.empty((count, len(z))), max(64, _IN_CACHE // max(len(offsets), 1))
        for start in range(0, len(z), step):
            white = whitening @ z[start : start + step].T
            white -= offsets
            parts = white.reshape(count, dimensions, white.shape[1])
            np.einsum("kin,kin->kn", parts, parts, out=squares[:, start : start + step])
        return squares

    def log_terms(self, z: Floats) -> Floats:
        """ln(share x density); a row for each component."""
        return (np.log(self.shares) - log_volumes(self.factors))[:, None] - self.distances(z) / 2

    def student_terms(self, z: Floats, nu: float) -> Floats:
        """Likewise, with the tails of Student's t with nu degrees of freedom."""
        half = self.means.shape[1] / 2
        norm = gammaln(nu / 2 + half) - gammaln(nu / 2) - half * np.log(nu / 2)
        terms = self.distances(z)
        terms += nu
        np.log(terms, out=terms)
        terms -= np.log(nu)
        terms *= -(nu / 2 + half)
        terms += (norm + np.log(self.shares) - log_volumes(self.factors))[:, None]
        return terms

    def draw(self, count: int, nu: float, rng: Generator) -> Floats:
        ends = np.cumsum(rng.multinomial(count, self.shares / self.shares.sum()))
        z = rng.standard_normal((count, self.means.shape[1]))
        z *= np.sqrt(nu / rng.chisquare(nu, count))[:, None]
        for own, mean, factor in zip(np.split(z, ends[:-1]), self.means, self.factors, strict=True):
            own[:] = mean + own @ factor.T
        return z

    def on_axes(self, own: Flags, wanted: Flags) -> Gaussians:
        """From its `own` axes to others: marginal over those it loses, standard on new ones."""
        if (own == wanted).all():
            return self
        count, axes = len(self.shares), np.flatnonzero(own)
        means, factors = np.zeros((count, len(own))), np.tile(np.eye(len(own)), (count, 1, 1))
        means[:, axes], factors[:, axes[:, None], axes] = self.means, self.factors
        return Gaussians(self.shares, means[:, wanted], triangular(factors[:, wanted]))

    def joined(self, other: Gaussians, share: float) -> Gaussians:
        """The `other` gets this share of the whole."""
        shares = np.r_[(1 - share) * self.shares, share * other.shares / other.shares.sum()]
        return Gaussians(shares, np.r_[self.means, other.means], np.r_[self.factors, other.factors])


def triangular(factors: Floats) -> Floats:
    """Cholesky's factor of each F F^T, found without squaring F, which may be very thin."""
    lower = np.asarray(np.linalg.qr(factors.mT, mode="r")).mT
    return lower * np.where(np.einsum("kii->ki", lower) < 0, -1.0, 1.0)[:, None, :]
