"""Pole masses of the Higgs bosons: all one-loop terms, and two-loop ones at zero momentum."""

from math import sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import some, where
from sutra.numerics.loops import KAPPA
from sutra.numerics.matrices import Symmetric, Vec2, along, ordered_eigensystem, perpendicular
from sutra.numerics.memory import read, write
from sutra.physics.mssm.kernels.ewsb.tadpoles import Tadpoles, one_loop_tadpoles
from sutra.physics.mssm.kernels.ewsb.two_loop import TwoLoopTerms
from sutra.physics.mssm.kernels.interface import POLE_MASS, Point, Spectrum
from sutra.physics.mssm.kernels.poles.higgs_self_energies import (
    charged_self_energy,
    even_self_energy,
    odd_self_energy,
)
from sutra.physics.mssm.kernels.tree.masses import even_higgs_matrix, vev_direction
from sutra.physics.mssm.kernels.tree.particles import PHYSICAL, Tree, direction

_LIGHT, _HEAVY, _ODD, _CHARGED = range(4)


@kernel
def _squared_mass(t: Tree, boson: int, constant: Symmetric, s: float) -> tuple[float, Vec2]:
    """At momentum s: the boson's squared mass, and its direction."""
    if boson in (_LIGHT, _HEAVY):
        light, heavy, mixing = ordered_eigensystem(constant - KAPPA * even_self_energy(t, s))
        return light if boson == _LIGHT else heavy, mixing
    loops = odd_self_energy(t, s) if boson == _ODD else charged_self_energy(t, s)
    mixing = direction(t.odd[PHYSICAL])
    return along(constant - KAPPA * loops, mixing), mixing


@kernel
def _pole(t: Tree, boson: int, constant: Symmetric, s: float) -> tuple[float, Vec2]:
    """Solve m^2(s) = s by secants from a first estimate. NaN for a tachyon."""
    value, mixing = _squared_mass(t, boson, constant, s)
    root, is_open = value, True
    for _ in range(8):
        last_s, last_value, s = s, value, abs(root)
        is_open &= abs(s - last_s) >= 1e-4 * s
        if not some(is_open):
            break
        value, turned = _squared_mass(t, boson, constant, s)
        # next to a threshold the slope diverges, and says nothing about the root
        slope = max(-0.5, min(0.5, (value - last_value) / (s - last_s)))
        better = where(value > 0, value + slope * (value - s) / (1 - slope), value)
        root, mixing = where(is_open, (better, turned), (root, mixing))
    return sqrt(root), mixing


@inlined
def _heavy_doublet(t: Tree, two_loop: Symmetric) -> float:
    """The two-loop term of H, which A and H+ share up to terms of order v^2."""
    return along(two_loop, perpendicular(vev_direction(t)))


@kernel
def m_a_loops(t: Tree, tadpoles: Tadpoles, two_loop: Symmetric, s: float) -> float:
    """By how much the squared pole mass of A, if it is s, exceeds the running one."""
    one_loop = Symmetric(tadpoles.d, 0.0, tadpoles.u) + KAPPA * odd_self_energy(t, s)
    return _heavy_doublet(t, two_loop) - along(one_loop, direction(t.odd[PHYSICAL]))


@kernel
def one_loop_m_a2(t: Tree) -> float:
    """The squared pole mass of A, with its self-energy taken at the running mass."""
    m_a2 = t.odd[PHYSICAL].mass.sq
    return m_a2 + m_a_loops(t, one_loop_tadpoles(t), Symmetric(0.0, 0.0, 0.0), m_a2)


@kernel
def set_odd_and_charged_masses(t: Tree, point: Point, out: Spectrum) -> Symmetric:
    """Poles of tree-level matrix - tadpoles - self-energy + two-loop terms (BPMZ, appendix E).

    Returns the matrix of the CP-even bosons without their self-energy.
    """
    tadpoles, two_loop = one_loop_tadpoles(t), read(TwoLoopTerms, out.two_loop).matrix
    m_a2, m, is_input = t.odd[PHYSICAL].mass.sq, out.masses, point.higgs_inputs == POLE_MASS
    if is_input:
        m_a2 = point.m_a2 - m_a_loops(t, tadpoles, two_loop, point.m_a2)
    one_loop = Symmetric(-tadpoles.d, 0.0, -tadpoles.u)
    heavy = m_a2 + _heavy_doublet(t, two_loop)
    odd = one_loop + Symmetric(heavy, 0.0, heavy)
    m.m_a = sqrt(point.m_a2) if is_input else _pole(t, _ODD, odd, m_a2)[0]
    near = where(m.m_a > 0, m.m_a**2, m_a2)
    m.m_hpm, _ = _pole(t, _CHARGED, odd + Symmetric(t.w.sq, 0.0, t.w.sq), near + t.w.sq)
    return even_higgs_matrix(t, m_a2) + one_loop + two_loop


@kernel
def with_resummed_logarithms(t: Tree, constant: Symmetric, resummed: float) -> Symmetric:
    """That matrix, changed so that the boson along the vev has the `resummed` mass.

    The resummed logarithms come from the top quark, so they go into the entry of H_u. Mixing with
    the second doublet follows from the matrix, and so holds even where A is as light as h.
    """
    s, vev = resummed**2, vev_direction(t)
    logarithms = s - along(constant - KAPPA * even_self_energy(t, s), vev)
    return constant + Symmetric(0.0, 0.0, logarithms / vev[1] ** 2)


@kernel
def set_even_masses(t: Tree, constant: Symmetric, near: float, out: Spectrum) -> None:
    """`near` is an estimate of m_h."""
    m = out.masses
    m.m_h, mixing = _pole(t, _LIGHT, constant, near**2)
    write(out.mixings.higgs, mixing)
    m.m_hh, _ = _pole(t, _HEAVY, constant, m.m_a**2)
