"""Tree-level masses and mixings from the running parameters (BPMZ, hep-ph/9606211, appendix A)."""

from math import sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.loops import set_mass, set_squared_mass
from sutra.numerics.matrices import (
    Matrix,
    Symmetric,
    Vec2,
    diagonalise,
    dyad,
    eigensystem,
    ordered_eigensystem,
    perpendicular,
    singular_system,
)
from sutra.numerics.memory import write
from sutra.physics.mssm.kernels.parameters import Running
from sutra.physics.mssm.kernels.tree.particles import (
    BOTTOM,
    DOWN,
    ELECTRON,
    FLAVOURS,
    NEUTRINO,
    TAU,
    TAU_NEUTRINO,
    THIRD_FAMILY,
    TOP,
    UP,
    Flavour,
    Higgs,
    Tree,
    own_first,
    vev,
)
from sutra.physics.mssm.kernels.tree.vertices import ROOT2, eta, z_charges


@kernel
def set_quantum_numbers(t: Tree) -> None:
    """What does not depend on the point."""
    for i in range(FLAVOURS):
        f = t.flavours[i]
        is_quark = i % 4 < 2
        f.isospin = -0.5 if i % 2 else 0.5
        f.charge = f.isospin + (1 / 6 if is_quark else -0.5)
        f.colours = 3.0 if is_quark else 1.0
        f.copies = f.colours * (1 if i < THIRD_FAMILY else 2)
        f.states = 1 if f.charge == 0 else 2


@inlined
def sfermion_matrix(t: Tree, f: Flavour) -> Symmetric:
    """Squared masses in (left, right): soft, F and D terms, mixed by m_f (A - mu v_other/v_own)."""
    v_own, v_other = own_first(f, vev(t))
    z_left, z_right = z_charges(t, f)
    d_term = -0.25 * t.g_z * eta(vev(t), vev(t))
    m2 = 0.5 * (f.y * v_own) ** 2
    return Symmetric(
        f.soft_left + m2 + z_left * d_term,
        (f.a * v_own - f.y * t.mu * v_other) / ROOT2,
        f.soft_right + m2 - z_right * d_term,
    )


@kernel
def set_flavour_masses(t: Tree, f: Flavour) -> None:
    """The fermion's mass y v/sqrt(2), and the eigenstates of `sfermion_matrix`."""
    set_mass(f.fermion, f.y * own_first(f, vev(t))[0] / ROOT2, t.ln_q2)
    first_sq, second_sq, mixing = eigensystem(sfermion_matrix(t, f))
    first, second = f.sfermions[0], f.sfermions[1]
    set_squared_mass(first.mass, first_sq, t.ln_q2)
    set_squared_mass(second.mass, second_sq, t.ln_q2)
    first.left, first.right = mixing
    second.left, second.right = perpendicular(mixing)
    t.least_sq = min(t.least_sq, first_sq, second_sq)


@kernel
def set_flavour(t: Tree, f: Flavour, y: float, trilinear: float, soft: Vec2) -> None:
    f.y, f.a = y, y * trilinear
    f.soft_left, f.soft_right = soft
    set_flavour_masses(t, f)


@kernel
def set_sfermions(t: Tree, p: Running, ln_q: float) -> None:
    """The gauge sector and the sfermions."""
    c, a, first, third = p.couplings, p.soft.trilinears, p.soft.scalars.first, p.soft.scalars.third
    t.ln_q2 = 2 * ln_q
    t.g_prime, t.g, t.g3 = sqrt(0.6) * c.g1, c.g2, c.g3
    t.g_z = sqrt(t.g**2 + t.g_prime**2)
    t.sin2_w = (t.g_prime / t.g_z) ** 2
    t.v_d, t.v_u, t.mu = c.v_d, c.v_u, p.mu
    t.m1, t.m2 = p.soft.gauginos.u1, p.soft.gauginos.su2
    v = sqrt(c.v_d**2 + c.v_u**2)
    set_mass(t.massless, 0.0, t.ln_q2)
    set_mass(t.w, 0.5 * t.g * v, t.ln_q2)
    set_mass(t.z, 0.5 * t.g_z * v, t.ln_q2)
    set_mass(t.gluino, p.soft.gauginos.su3, t.ln_q2)
    t.least_sq = 0.0
    set_flavour(t, t.flavours[TOP], c.y_t, a.top, (third.q, third.u))
    set_flavour(t, t.flavours[BOTTOM], c.y_b, a.bottom, (third.q, third.d))
    set_flavour(t, t.flavours[TAU_NEUTRINO], 0.0, 0.0, (third.l, 0.0))
    set_flavour(t, t.flavours[TAU], c.y_tau, a.tau, (third.l, third.e))
    set_flavour(t, t.flavours[UP], 0.0, 0.0, (first.q, first.u))
    set_flavour(t, t.flavours[DOWN], 0.0, 0.0, (first.q, first.d))
    set_flavour(t, t.flavours[NEUTRINO], 0.0, 0.0, (first.l, 0.0))
    set_flavour(t, t.flavours[ELECTRON], 0.0, 0.0, (first.l, first.e))


@inlined
def vev_direction(t: Tree) -> Vec2:
    """(cos beta, sin beta)."""
    v = sqrt(t.v_d**2 + t.v_u**2)
    return t.v_d / v, t.v_u / v


@inlined
def running_m_a2(p: Running) -> float:
    """b/(sin(beta) cos(beta))."""
    return p.b * (p.couplings.v_d / p.couplings.v_u + p.couplings.v_u / p.couplings.v_d)


@inlined
def even_higgs_matrix(t: Tree, m_a2: float) -> Symmetric:
    """Squared masses in (d, u): m_A^2 along (sin, -cos) of beta, plus M_Z^2 along (cos, -sin)."""
    cos_b, sin_b = vev_direction(t)
    return m_a2 * dyad((sin_b, -cos_b)) + t.z.sq * dyad((cos_b, -sin_b))


@kernel
def _set_higgs_pair(t: Tree, pair: list[Higgs], squares: Vec2, first: Vec2, second: Vec2) -> None:
    set_squared_mass(pair[0].mass, squares[0], t.ln_q2)
    set_squared_mass(pair[1].mass, squares[1], t.ln_q2)
    pair[0].d, pair[0].u = first
    pair[1].d, pair[1].u = second


@kernel
def set_higgs_bosons(t: Tree, m_a2: float) -> None:
    """In Feynman gauge, where Goldstone bosons have the masses of the Z and the W."""
    cos_b, sin_b = vev_direction(t)
    light, heavy, mixing = ordered_eigensystem(even_higgs_matrix(t, m_a2))
    _set_higgs_pair(t, t.even, (light, heavy), mixing, perpendicular(mixing))
    _set_higgs_pair(t, t.odd, (t.z.sq, m_a2), (-cos_b, sin_b), (sin_b, cos_b))
    _set_higgs_pair(t, t.charged, (t.w.sq, m_a2 + t.w.sq), (-cos_b, sin_b), (sin_b, cos_b))


@kernel
def neutralino_matrix(t: Tree, m: Matrix) -> None:
    """In the basis bino, wino, down higgsino, up higgsino."""
    bino, wino = 0.5 * t.g_prime, 0.5 * t.g
    rows = (
        (t.m1, 0.0, -bino * t.v_d, bino * t.v_u),
        (0.0, t.m2, wino * t.v_d, -wino * t.v_u),
        (-bino * t.v_d, wino * t.v_d, 0.0, -t.mu),
        (bino * t.v_u, -wino * t.v_u, -t.mu, 0.0),
    )
    write(m, rows)


@inlined
def chargino_matrix(t: Tree) -> tuple[Vec2, Vec2]:
    """Rows are the negative wino and higgsino, columns the positive ones."""
    return (t.m2, t.g * t.v_u / ROOT2), (t.g * t.v_d / ROOT2, t.mu)


@kernel
def set_electroweakinos(t: Tree) -> None:
    neutralino_matrix(t, t.matrix)
    diagonalise(t.matrix, t.eigenvectors)
    for i in range(4):
        chi, row = t.neutralinos[i], t.eigenvectors[i]
        set_mass(chi.mass, t.matrix[i][i], t.ln_q2)
        chi.bino, chi.wino, chi.higgsino_d, chi.higgsino_u = row[0], row[1], row[2], row[3]
    top, bottom = chargino_matrix(t)
    light, heavy, u, v = singular_system(top, bottom)
    for i in range(2):
        chargino = t.charginos[i]
        set_mass(chargino.mass, heavy if i else light, t.ln_q2)
        chargino.wino_minus, chargino.higgsino_minus = perpendicular(u) if i else u
        chargino.wino_plus, chargino.higgsino_plus = perpendicular(v) if i else v


@kernel
def set_tree(t: Tree, p: Running, m_a2: float, ln_q: float) -> None:
    set_sfermions(t, p, ln_q)
    set_higgs_bosons(t, m_a2)
    set_electroweakinos(t)
