"""Transverse self-energies of the Z and the W (BPMZ, hep-ph/9606211, eqs. D.4 and D.9).

Each has three parts: the Standard Model's without the top quark, the top quark's, which is needed
with its pole mass and with its running mass, and what the MSSM adds.
"""

from sutra.numerics.jit import kernel
from sutra.numerics.lanes import every, where
from sutra.numerics.loops import KAPPA, Mass, b0, b22_tilde, loop_h
from sutra.numerics.matrices import Vec2, dot, dot4
from sutra.physics.mssm.kernels.tree.particles import (
    BOTTOM,
    FLAVOURS,
    GOLDSTONE,
    HEAVY,
    LIGHT,
    PHYSICAL,
    TOP,
    Tree,
    content,
    direction,
    minus,
    plus,
)
from sutra.physics.mssm.kernels.tree.vertices import (
    eta,
    w_minus,
    w_plus,
    z_charges,
    z_chargino,
    z_neutralino,
)


@kernel
def _fermions(s: float, x: Mass, y: Mass, coupling: Vec2) -> float:
    """Two fermions with couplings (L, R): (L^2 + R^2) H + 4 L R m_x m_y B0."""
    b = b0(s, x, y)
    return (
        dot(coupling, coupling) * loop_h(s, x, y, b) + 4 * coupling[0] * coupling[1] * x.m * y.m * b
    )


@kernel
def _scalars(s: float, x: Mass, y: Mass, coupling_sq: float) -> float:
    """Two scalars, with their seagull diagrams: -4 coupling^2 B22-tilde."""
    if every(coupling_sq == 0):
        return 0.0
    return where(coupling_sq == 0, 0.0, -4 * coupling_sq * b22_tilde(s, x, y, b0(s, x, y)))


@kernel
def _standard_higgs(s: float, higgs: Mass, vector: Mass) -> float:
    """A Higgs boson along the vev, with the vector boson or its Goldstone boson, over g^2."""
    b = b0(s, higgs, vector)
    return vector.sq * b - b22_tilde(s, higgs, vector, b)


@kernel
def _second_doublet(t: Tree, s: float, vector: Mass, other: Mass) -> float:
    """What h and H add to `_standard_higgs` of h, as they mix and meet the `other` Higgs boson."""
    h, heavy = t.even[LIGHT].mass, t.even[HEAVY].mass
    mixed = eta(direction(t.even[HEAVY]), direction(t.odd[GOLDSTONE])) ** 2  # cos^2(beta - alpha)
    total = mixed * (_standard_higgs(s, heavy, vector) - _standard_higgs(s, h, vector))
    return total + _scalars(s, h, other, mixed / 4) + _scalars(s, heavy, other, (1 - mixed) / 4)


@kernel
def z_top_loop(t: Tree, s: float, top: Mass) -> float:
    """The top quark's term of eq. D.4, with this mass."""
    return 3 * KAPPA * _fermions(s, top, top, z_charges(t, t.flavours[TOP]))


@kernel
def w_top_loop(t: Tree, s: float, top: Mass) -> float:
    """The top-bottom term of eq. D.9, with this top mass."""
    return 1.5 * KAPPA * _fermions(s, top, t.flavours[BOTTOM].fermion, (t.g, 0.0))


@kernel
def z_standard_loops(t: Tree, s: float) -> float:
    """The terms of eq. D.4 with W, Z, h and the light fermions."""
    sin2, cos2 = t.sin2_w, 1 - t.sin2_w
    b = b0(s, t.w, t.w)
    total = t.g_z**2 * (
        _standard_higgs(s, t.even[LIGHT].mass, t.z)
        - 2 * cos2 * (cos2 * (2 * s + t.w.sq) - sin2**2 * t.z.sq) * b
        - (8 * cos2**2 + (cos2 - sin2) ** 2) * b22_tilde(s, t.w, t.w, b)
    )
    for k in range(TOP + 1, FLAVOURS):
        f = t.flavours[k]
        total += f.copies * _fermions(s, f.fermion, f.fermion, z_charges(t, f))
    return KAPPA * total


@kernel
def z_new_loops(t: Tree, s: float) -> float:
    """The terms of eq. D.4 with sparticles and the second Higgs doublet."""
    charged = t.charged[PHYSICAL].mass
    total = t.g_z**2 * _second_doublet(t, s, t.z, t.odd[PHYSICAL].mass)
    total += _scalars(s, charged, charged, (t.g_z * (0.5 - t.sin2_w)) ** 2)
    for k in range(FLAVOURS):
        f = t.flavours[k]
        left, right = z_charges(t, f)
        for i in range(f.states):
            for j in range(i + 1):
                x, y = f.sfermions[i], f.sfermions[j]
                coupling = left * x.left * y.left + right * x.right * y.right
                total += f.copies * (1 if i == j else 2) * _scalars(s, x.mass, y.mass, coupling**2)
    for i in range(4):
        for j in range(i + 1):
            n_i, n_j = t.neutralinos[i], t.neutralinos[j]
            coupling = dot4(z_neutralino(t, content(n_i)), content(n_j))
            total += (0.5 if i == j else 1.0) * _fermions(
                s, n_i.mass, n_j.mass, (coupling, -coupling)
            )
    for i in range(2):
        for j in range(i + 1):
            c_i, c_j = t.charginos[i], t.charginos[j]
            left = dot(z_chargino(t, plus(c_i)), plus(c_j))
            right = dot(z_chargino(t, minus(c_i)), minus(c_j))
            total += (1 if i == j else 2) * _fermions(s, c_i.mass, c_j.mass, (left, right))
    return KAPPA * total


@kernel
def w_standard_loops(t: Tree, s: float) -> float:
    """The terms of eq. D.9 with the gauge bosons, h and the light fermions."""
    sin2, cos2 = t.sin2_w, 1 - t.sin2_w
    with_z, with_photon = b0(s, t.z, t.w), b0(s, t.w, t.massless)
    total = t.g**2 * (
        _standard_higgs(s, t.even[LIGHT].mass, t.w)
        - (1 + 8 * cos2) * b22_tilde(s, t.z, t.w, with_z)
        - (cos2 * (4 * s + t.z.sq + t.w.sq) - sin2**2 * t.z.sq) * with_z
        - sin2 * (8 * b22_tilde(s, t.w, t.massless, with_photon) + 4 * s * with_photon)
    )
    for k in range(TOP + 2, FLAVOURS, 2):
        up, down = t.flavours[k], t.flavours[k + 1]
        total += 0.5 * up.copies * _fermions(s, up.fermion, down.fermion, (t.g, 0.0))
    return KAPPA * total


@kernel
def w_new_loops(t: Tree, s: float) -> float:
    """The terms of eq. D.9 with sparticles and the second Higgs doublet."""
    charged = t.charged[PHYSICAL].mass
    total = t.g**2 * _second_doublet(t, s, t.w, charged)
    total += _scalars(s, t.odd[PHYSICAL].mass, charged, 0.25 * t.g**2)
    for k in range(0, FLAVOURS, 2):
        up, down = t.flavours[k], t.flavours[k + 1]
        for i in range(2):
            for j in range(2):
                x, y = up.sfermions[i], down.sfermions[j]
                total += up.copies * _scalars(s, x.mass, y.mass, 0.5 * (t.g * x.left * y.left) ** 2)
    for i in range(4):
        for j in range(2):
            n, c = t.neutralinos[i], t.charginos[j]
            coupling = dot4(w_plus(t, plus(c)), content(n)), dot4(w_minus(t, minus(c)), content(n))
            total += _fermions(s, n.mass, c.mass, coupling)
    return KAPPA * total
