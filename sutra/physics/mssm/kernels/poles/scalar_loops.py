"""Loops that the self-energies of sfermions and of Higgs bosons share.

Each is a 2 x 2 matrix in the gauge basis of the outer scalar, without the factor 1/(16 pi^2).
"""

from sutra.numerics.jit import kernel
from sutra.numerics.lanes import every, where
from sutra.numerics.loops import Mass, b0, loop_f, loop_g
from sutra.numerics.matrices import Symmetric, Vec2, dot, dyad, outer
from sutra.physics.mssm.kernels.tree.particles import FLAVOURS, Tree, closed_loop
from sutra.physics.mssm.kernels.tree.vertices import hypercharges

ZERO = Symmetric(0.0, 0.0, 0.0)


@kernel
def two_scalars(s: float, x: Mass, y: Mass, coupling: Vec2) -> Symmetric:
    """c c^T B0(s, x, y), for the cubic coupling c."""
    is_free = dot(coupling, coupling) == 0
    if every(is_free):
        return ZERO
    return where(is_free, 0.0, b0(s, x, y)) * dyad(coupling)


@kernel
def two_fermions(s: float, x: Mass, y: Mass, left: Vec2, right: Vec2) -> Symmetric:
    """(L L^T + R R^T) G - 2 m_x m_y (L R^T + R L^T) B0, with G of BPMZ, eq. B.12."""
    b = b0(s, x, y)
    return loop_g(s, x, y, b) * (dyad(left) + dyad(right)) - 4 * x.m * y.m * b * outer(left, right)


@kernel
def scalar_and_vector(s: float, scalar: Mass, vector: Mass, coupling: Vec2) -> Symmetric:
    """c c^T F(s, scalar, vector), with F of BPMZ, eq. B.11."""
    is_free = dot(coupling, coupling) == 0
    if every(is_free):
        return ZERO
    return where(is_free, 0.0, loop_f(s, scalar, vector)) * dyad(coupling)


@kernel
def sfermion_d_terms(t: Tree) -> Vec2:
    """Closed sfermion loops in the D terms of hypercharge and of isospin, with their couplings."""
    hypercharge = isospin = 0.0
    for k in range(FLAVOURS):
        f = t.flavours[k]
        loop = closed_loop(f)
        left, right = hypercharges(f)
        hypercharge += f.copies * (left * loop.xx - right * loop.yy)
        isospin += f.copies * f.isospin * loop.xx
    return t.g_prime**2 * hypercharge, t.g**2 * isospin
