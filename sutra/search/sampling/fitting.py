"""A mixture of Gaussians for weighted points, with as many components as they support.

The points are cut in two again and again, and the tree of cuts is pruned from its leaves. So a cut
that gains nothing itself, as in a lattice of modes, stays if later ones do. A few steps of
expectation maximisation then smooth the pieces that are left.
"""

from typing import NamedTuple

import numpy as np

from sutra.arrays import Floats, Integers
from sutra.search.sampling.gaussians import Gaussians, log_volumes

_STEPS = 3
_CUT_FROM = 300  # points that are enough to place a cut
_TELLING = 100  # effective points that are enough to show a correlation
_PENALTY = 1.5  # for each parameter, in units of the log likelihood; Akaike's is 1
_OVERLAP = 0.14  # about what the log density regains when two pieces are smoothed
_SHARED = 0.004  # of the weight of a component, that joins it to another in one mode
_THINNEST = 1e-13  # width, so that rounding cannot make a component singular


class Sample(NamedTuple):
    z: Floats
    weights: Floats  # they sum to 1
    owners: Integers  # the component of the last density that accounts for each point
    frames: Floats  # the factors of those components


class _Piece(NamedTuple):
    share: float
    size: float  # effective
    mean: Floats
    scatter: Floats
    owner: int


def _piece(sample: Sample, rows: Integers, weights: Floats) -> _Piece:
    share, z = weights.sum(), sample.z[rows]
    mean = weights @ z / share
    z -= mean
    owner = int(np.bincount(sample.owners[rows], weights).argmax())
    size = float(share**2 / (weights @ weights))
    return _Piece(share, size, mean, (z.T * weights) @ z / share, owner)


def _frames(scatters: Floats, sizes: Floats, last: Floats) -> Floats:
    """The last factors, but without their correlations where the points show none at all."""
    unit, variances = np.eye(last.shape[1]), np.einsum("kii->ki", scatters) + 1e-100
    strongest = (scatters**2 / variances[:, None] / variances[:, :, None] - unit).max(axis=(1, 2))
    is_noise = (sizes * strongest < 6 * np.log(len(unit))) & (sizes > _TELLING)
    return np.where(is_noise[:, None, None], unit * np.linalg.norm(last, axis=2)[:, None], last)


def _gaussians(pieces: list[_Piece], frames: Floats) -> tuple[Gaussians, Floats]:
    """With the parameters that each took for each of its effective points.

    A covariance is estimated where the last one is the unit matrix. There, correlations shrink as
    far as noise explains them (Schäfer and Strimmer). Few points give a wide estimate, which is the
    safe side: one lucky hit only halves the widths.
    """
    shares, sizes, means, scatters, owners = map(np.array, zip(*pieces, strict=True))
    dimensions, size = means.shape[1], sizes[:, None, None]
    frame = _frames(scatters, sizes, frames[owners])
    unit, whitening = np.eye(dimensions), np.linalg.inv(frame)
    white = whitening @ scatters @ whitening.mT * (1 + 3 / size) + unit / (4 * size**1.5)
    variances = np.einsum("kii->ki", white)
    squares = (white**2 / variances[:, None] / variances[:, :, None])[:, unit == 0]
    noise = ((1 - squares) ** 2).sum(axis=1) / sizes / (squares.sum(axis=1) + 1e-300)
    kept = 1 - np.clip(np.maximum(noise, (dimensions / sizes) ** 2 / 8), 1e-9, 1)
    factors = frame @ np.linalg.cholesky(white * np.where(unit, 1, kept[:, None, None]))
    parameters = 1 + 2 * dimensions + kept * squares.shape[1] / 2
    return Gaussians(shares / shares.sum(), means, factors + _THINNEST * unit), parameters / sizes


def _bending(z: Floats, weights: Floats, directions: Floats, principal: Floats) -> Floats:
    """For each direction, from 0 to 1: how well its square predicts a principal coordinate."""

    def standard(rows: Floats) -> Floats:
        rows = rows - (rows @ weights)[:, None]
        return rows / np.sqrt(rows**2 @ weights + 1e-300)[:, None]

    squares = standard(standard(directions @ z.T) ** 2)
    return (((squares * weights) @ standard(principal @ z.T).T) ** 2).max(axis=1)


def _cut(z: Floats, weights: Floats, piece: _Piece) -> tuple[Floats, float]:
    """The direction and place that best part the points in two.

    Otsu's measure finds gaps. Where there is none, the cut is across a long axis, and best across
    one along which the points bend.
    """
    principal, weights = np.linalg.eigh(piece.scatter)[1].T, weights / weights.sum()
    directions = np.concatenate([principal[-3:], np.eye(len(principal))])
    along = directions @ z.T
    ordered = weights[along.argsort(axis=1)]
    along.sort(axis=1)
    centred = along - (ordered * along).sum(axis=1, keepdims=True)
    moments = ordered * centred
    below = ordered.cumsum(axis=1)[:, :-1]
    between = moments.cumsum(axis=1)[:, :-1] ** 2 / (below * (1 - below) + 1e-9)
    merit = between.max(axis=1) / ((moments * centred).sum(axis=1) + 1e-300) ** 0.93
    best = (merit * (1 + _bending(z, weights, directions, principal))).argmax()
    place = between[best].argmax()
    return directions[best], (along[best, place] + along[best, place + 1]) / 2


def _tree(sample: Sample, most: int) -> tuple[list[_Piece], dict[int, int]]:
    """The pieces, parents first, and for each that was cut, the first of its two children."""
    members, pieces, children = [np.arange(len(sample.z))], [], {}
    for index, rows in enumerate(members):
        pieces.append(piece := _piece(sample, rows, sample.weights[rows]))
        if piece.size > sample.z.shape[1] + 4 and piece.share * most > 1.5:
            few = rows[:: 1 + len(rows) // _CUT_FROM] if piece.size > _CUT_FROM else rows
            direction, place = _cut(sample.z[few], sample.weights[few], piece)
            is_below = sample.z[rows] @ direction < place
            if 0 < np.count_nonzero(is_below) < len(rows) and len(members) < 4 * most:
                children[index] = len(members)
                members += [rows[is_below], rows[~is_below]]
    return pieces, children


def _pruned(sample: Sample, most: int) -> Gaussians:
    pieces, children = _tree(sample, most)
    every, parameters = _gaussians(pieces, sample.frames)
    shares = np.array([piece.share for piece in pieces])
    costs = shares * (log_volumes(every.factors) - np.log(shares) + _PENALTY * parameters)
    leaves = [[index] for index in range(len(pieces))]
    for parent, first in reversed(children.items()):
        cost = costs[first] + costs[first + 1] - 2 * _OVERLAP * shares[first : first + 2].min()
        if cost < costs[parent]:
            costs[parent], leaves[parent] = cost, leaves[first] + leaves[first + 1]
    return Gaussians(shares[leaves[0]], every.means[leaves[0]], every.factors[leaves[0]])


def responsibilities(mixture: Gaussians, z: Floats) -> Floats:
    """Each component's part in each point."""
    terms = mixture.log_terms(z)
    parts = np.exp(np.maximum(terms - terms.max(axis=0), -100))  # exp is slow where it underflows
    return parts / parts.sum(axis=0)


def fit_gaussians(sample: Sample, most: int, start: Gaussians | None) -> Gaussians:
    """With about `most` components at most, or with those of a `start` that is already good."""
    if not sample.z.shape[1]:
        return Gaussians(np.ones(1), np.zeros((1, 0)), np.zeros((1, 0, 0)))
    mixture = _pruned(sample, most) if start is None or len(start.shares) == 1 else start
    for _ in range(_STEPS * (len(mixture.shares) > 1)):
        pieces = [
            _piece(sample, rows, part[rows] * sample.weights[rows])
            for part in responsibilities(mixture, sample.z)
            if len(rows := np.flatnonzero(part > 1e-3))
        ]
        mixture, _ = _gaussians(pieces, sample.frames)
    return mixture


def modes_of(mixture: Gaussians, z: Floats, weights: Floats) -> Integers:
    """Each point's mode, from 1 for the heaviest. Components that share points are one mode."""
    parts = responsibilities(mixture, z)
    shared, heaviest = (parts * weights) @ parts.T, parts @ weights + 1e-300
    labels = np.arange(len(parts))
    while True:
        np.fill_diagonal(shared, 0)
        closeness = shared / np.minimum.outer(heaviest, heaviest)
        a, b = divmod(int(closeness.argmax()), len(labels))
        if closeness[a, b] < _SHARED:
            break
        labels[labels == b], heaviest[a] = a, max(heaviest[a], heaviest[b])
        shared[a] = shared[:, a] = shared[a] + shared[b]
        shared[b] = shared[:, b] = 0
    labels = labels[parts.argmax(axis=0)]
    return np.argsort(np.argsort(-np.bincount(labels, weights), kind="stable"))[labels] + 1
