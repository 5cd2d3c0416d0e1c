"""Targets for scans, as formula models: f = exp(-chi2/2), and a hit if chi2 is small."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

MODES = 0.1 * np.array(
    [(2, 4, 6, 8, 2, 6), (4, 8, 2, 6, 8, 2), (6, 2, 8, 4, 6, 8), (8, 6, 4, 2, 4, 4)]
)
SEGMENTS = 8


class Target(NamedTuple):
    dimensions: int
    chi2: str
    hit: float
    parts: int  # modes or segments
    part_of: Callable  # of points, given as rows

    def model(self):
        return {
            "kind": "formula",
            "parameters": {f"x{i}": {"min": 0, "max": 1} for i in range(self.dimensions)},
            "observables": {"q": self.chi2, "f": "exp(-q / 2)"},
        }

    def covered(self, hits):
        """The parts that hold five hits, and a tenth of an even share."""
        counts = np.bincount(self.part_of(hits), minlength=self.parts)
        return int((counts >= max(5, 0.1 * len(hits) / self.parts)).sum())


def _around(centre, width):
    return f"({' + '.join(f'(x{i} - {c:.4f})**2' for i, c in enumerate(centre))}) / {width}**2"


def _segment(position):
    return (position * SEGMENTS).astype(int).clip(0, SEGMENTS - 1)


def needle(d):
    width = 0.06 if d <= 6 else 0.1 if d <= 16 else 0.15
    chi2 = _around(np.random.default_rng(d).uniform(0.35, 0.65, d), width)
    return Target(d, chi2, d, 1, lambda x: np.zeros(len(x), dtype=int))


def modes(d):
    chi2 = f"min({', '.join(_around(centre, 0.05) for centre in MODES)})"
    return Target(
        d, chi2, 6, 4, lambda x: ((x[:, None, :6] - MODES) ** 2).sum(axis=2).argmin(axis=1)
    )


def ridge(d):
    squares, total = (" + ".join(f"x{i}{power}" for i in range(6)) for power in ("**2", ""))
    chi2 = f"({squares} - ({total})**2 / 6) / 0.04**2"
    return Target(d, chi2, 5, SEGMENTS, lambda x: _segment(x[:, :6].mean(axis=1)))


def ring(d):
    def angle(x):
        return _segment(np.arctan2(x[:, 1] - 0.5, x[:, 0] - 0.5) / (2 * np.pi) + 0.5)

    chi2 = "((hypot(x0 - 0.5, x1 - 0.5) - 0.35) / 0.01)**2 + ((x2 - 0.3) / 0.03)**2"
    return Target(d, chi2, 2, SEGMENTS, angle)


def valley(d):
    chi2 = (
        "((x1 - 0.1 - 3.2 * (x0 - 0.5)**2) / 0.01)**2 + ((x2 - 0.5 - 0.3 * sin(6 * x0)) / 0.03)**2"
    )
    return Target(d, chi2, 2, SEGMENTS, lambda x: _segment(x[:, 0]))


TARGETS = (needle, modes, ridge, ring, valley)
