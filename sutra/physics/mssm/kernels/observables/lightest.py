"""The lightest sparticle, and what the lightest neutralino is made of."""

from math import inf
from typing import Any, NamedTuple

from sutra.numerics.jit import kernel
from sutra.numerics.compiler.vectors import reader
from sutra.physics.mssm.kernels.interface import GRAVITINO, MASSES, PDG_CODES
from sutra.physics.mssm.kernels.observables.solution import Solution

_CODES = tuple(codes[0] for codes in PDG_CODES.values())
_ALL_MASSES: Any = NamedTuple("_ALL_MASSES", [(name, float) for name in MASSES])  # type: ignore[misc]
_read_masses = reader(_ALL_MASSES)


@kernel
def _lightest(s: Solution) -> tuple[int, float]:
    """Its PDG code and its mass. The gravitino counts if the model gives its mass."""
    masses, code, least = _read_masses(s.spectrum.masses), GRAVITINO, inf
    if s.point.m_gravitino > 0:
        least = s.point.m_gravitino
    for i in range(len(_CODES)):
        if _CODES[i] > 1_000_000 and abs(masses[i]) < least:
            code, least = _CODES[i], abs(masses[i])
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
