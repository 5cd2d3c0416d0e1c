"""The lightest sparticle, and what the lightest neutralino is made of."""

from math import inf
from typing import Any, NamedTuple

from sutra.numerics.jit import kernel
from sutra.numerics.lanes import where
from sutra.numerics.memory import read
from sutra.physics.mssm.kernels.interface import GRAVITINO, MASSES, PDG_CODES
from sutra.physics.mssm.kernels.observables.solution import Solution

_CODES = tuple(codes[0] for codes in PDG_CODES.values())
_ALL_MASSES: Any = NamedTuple("_ALL_MASSES", [(name, float) for name in MASSES])  # type: ignore[misc]


@kernel
def _lightest(s: Solution) -> tuple[float, float]:
    """Its PDG code and its mass. The gravitino counts if the model gives its mass."""
    masses, code = read(_ALL_MASSES, s.spectrum.masses), float(GRAVITINO)
    least = where(s.point.m_gravitino > 0, s.point.m_gravitino, inf)
    for i in range(len(_CODES)):
        if _CODES[i] > 1_000_000:
            code, least = where(abs(masses[i]) < least, (_CODES[i], abs(masses[i])), (code, least))
    return code, least


@kernel
def lsp(s: Solution) -> float:
    return _lightest(s)[0]


@kernel
def m_lsp(s: Solution) -> float:
    return _lightest(s)[1]


@kernel
def m_gravitino(s: Solution) -> float:
    return s.point.m_gravitino


@kernel
def bino_fraction(s: Solution) -> float:
    return s.spectrum.mixings.neutralino[0][0] ** 2


@kernel
def wino_fraction(s: Solution) -> float:
    return s.spectrum.mixings.neutralino[0][1] ** 2


@kernel
def higgsino_fraction(s: Solution) -> float:
    row = s.spectrum.mixings.neutralino[0]
    return row[2] ** 2 + row[3] ** 2
