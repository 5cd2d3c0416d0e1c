"""One-loop sparticle terms of the muon's (g - 2)/2 (Martin and Wells, hep-ph/0103067)."""

from math import log

from sutra.numerics.jit import kernel
from sutra.numerics.lanes import where
from sutra.numerics.loops import KAPPA
from sutra.numerics.matrices import ALONG_X, Vec2, dot, dot4
from sutra.physics.mssm.kernels.tree.particles import (
    ELECTRON,
    NEUTRINO,
    Tree,
    chirality,
    content,
    minus,
    plus,
)
from sutra.physics.mssm.kernels.tree.vertices import chargino_sfermion, neutralino_sfermion

M_MUON = 0.1056583755


@kernel
def neutralino_functions(x: float) -> Vec2:
    """F1^N and F2^N; both are 1 at x = 1."""
    x = max(x, 1e-30)  # a massless state adds nothing, in spite of the logarithm
    d = x - 1
    series = 1 - 2 / 5 * d + d * d / 5, 1 - d / 2 + 3 / 10 * d * d
    closed = (
        2 * (1 - 6 * x + 3 * x**2 + 2 * x**3 - 6 * x**2 * log(x)) / d**4,
        -3 * (1 - x**2 + 2 * x * log(x)) / d**3,
    )
    return where(abs(d) < 0.01, series, closed)


@kernel
def chargino_functions(x: float) -> Vec2:
    """F1^C and F2^C; both are 1 at x = 1."""
    x = max(x, 1e-30)
    d = x - 1
    series = 1 - 3 / 5 * d + 2 / 5 * d * d, 1 - 3 / 4 * d + 3 / 5 * d * d
    closed = (
        2 * (2 + 3 * x - 6 * x**2 + x**3 + 6 * x * log(x)) / d**4,
        1.5 * (3 - 4 * x + x**2 + 2 * log(x)) / d**3,
    )
    return where(abs(d) < 0.01, series, closed)


@kernel
def one_loop_moment(t: Tree) -> float:
    """Neutralino-smuon and chargino-sneutrino loops. The electron of `t` stands for the muon."""
    muon, neutrino = t.flavours[ELECTRON], t.flavours[NEUTRINO]
    total = 0.0
    for k in range(2):
        smuon = muon.sfermions[k]
        to_left, to_right = neutralino_sfermion(t, muon, chirality(smuon))
        for i in range(4):
            n = t.neutralinos[i]
            left, right = dot4(to_left, content(n)), dot4(to_right, content(n))
            f1, f2 = neutralino_functions(n.mass.sq / smuon.mass.sq)
            loop = M_MUON / 12 * (left**2 + right**2) * f1 + n.mass.m / 3 * left * right * f2
            total -= loop / smuon.mass.sq
    sneutrino = neutrino.sfermions[0].mass
    to_minus, to_plus = chargino_sfermion(t, neutrino, muon, ALONG_X)
    for i in range(2):
        c = t.charginos[i]
        left, right = dot(to_plus, plus(c)), dot(to_minus, minus(c))
        f1, f2 = chargino_functions(c.mass.sq / sneutrino.sq)
        loop = M_MUON / 12 * (left**2 + right**2) * f1 + 2 * c.mass.m / 3 * left * right * f2
        total += loop / sneutrino.sq
    return KAPPA * M_MUON * total
