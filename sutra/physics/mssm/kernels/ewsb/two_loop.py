"""The two-loop effective potential without electroweak gauge couplings, and its derivatives.

It has the orders alpha_s (alpha_t + alpha_b), (alpha_t + alpha_b)^2 and alpha_tau^2, and is built
from the general form in Martin, hep-ph/0111209; compare Espinosa and Zhang, hep-ph/0003246.
"""

from math import sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.loops import KAPPA, Mass, set_mass
from sutra.numerics.matrices import Symmetric, Vec2, dot, times
from sutra.numerics.records import Vector, vector
from sutra.numerics.sunrise import sunrise
from sutra.physics.mssm.kernels.tree.masses import set_flavour_masses, set_higgs_bosons
from sutra.physics.mssm.kernels.tree.particles import (
    THIRD_FAMILY,
    Flavour,
    Tree,
    chirality,
    closed_loop,
    direction,
    own_first,
    vev,
)
from sutra.physics.mssm.kernels.tree.vertices import (
    charged_sfermion,
    even_sfermion,
    odd_sfermion,
)


@vector
class TwoLoopTerms(Vector):
    d: float  # the tadpoles (dV/dv_i)/v_i
    u: float
    matrix: Symmetric  # the second derivatives of V, less the tadpoles


NO_TERMS = TwoLoopTerms(0.0, 0.0, Symmetric(0.0, 0.0, 0.0))


@kernel
def _set_higgsinos(t: Tree) -> None:
    """A Dirac fermion of mass mu. The gauginos keep no couplings, so they are left empty."""
    set_mass(t.charginos[0].mass, t.mu, t.ln_q2)
    t.charginos[0].higgsino_plus = t.charginos[0].higgsino_minus = 1.0
    for i in range(2):
        chi, sign = t.neutralinos[i], 1.0 - 2 * i
        set_mass(chi.mass, -sign * t.mu, t.ln_q2)
        chi.higgsino_d, chi.higgsino_u = sqrt(0.5), sign * sqrt(0.5)


@kernel
def set_gaugeless(gaugeless: Tree, t: Tree, m_a2: float) -> None:
    """The limit g = g' = 0 of `t`, but for the third family's masses, which `potential` sets."""
    gaugeless.ln_q2, gaugeless.g3, gaugeless.mu = t.ln_q2, t.g3, t.mu
    gaugeless.v_d, gaugeless.v_u = t.v_d, t.v_u
    set_mass(gaugeless.massless, 0.0, t.ln_q2)
    set_mass(gaugeless.gluino, t.gluino.m, t.ln_q2)
    _set_higgsinos(gaugeless)
    set_higgs_bosons(gaugeless, m_a2)
    for i in range(2):  # each doublet has one mass; rounding must not split it
        set_mass(gaugeless.even[i].mass, gaugeless.odd[i].mass.m, t.ln_q2)
    for k in range(THIRD_FAMILY):
        source, f = t.flavours[k], gaugeless.flavours[k]
        f.y, f.a = source.y, source.a
        f.soft_left, f.soft_right = source.soft_left, source.soft_right


@kernel
def _fermion_pair(x: Mass, y: Mass, scalar: Mass, squares: float, product: float) -> float:
    """Martin's f_FFS and f_(FbarFbar)S: two fermions and a scalar.

    `squares` is left^2 + right^2 of their coupling, and `product` is left * right.
    """
    i = sunrise(x, y, scalar)
    kinetic = x.a0 * y.a0 - (x.a0 + y.a0) * scalar.a0 + (x.sq + y.sq - scalar.sq) * i
    return squares * kinetic + 4 * product * x.m * y.m * i


@inlined
def _strong(t: Tree, f: Flavour) -> float:
    """The order g3^2: quark-gluon, squark-gluon, four-squark and quark-squark-gluino diagrams."""
    quark, loop = f.fermion, closed_loop(f)
    total = quark.a0**2 - 2 * quark.sq * sunrise(t.massless, quark, quark)
    total += 0.25 * (loop.xx**2 + loop.yy**2 - 2 * loop.xy**2)
    for i in range(2):
        sf = f.sfermions[i]
        total += 0.25 * sf.mass.a0**2 + sf.mass.sq * sunrise(t.massless, sf.mass, sf.mass)
        total += _fermion_pair(t.gluino, quark, sf.mass, 1.0, -sf.left * sf.right)
    return 8 * t.g3**2 * total


@inlined
def _neutral_higgs(t: Tree, f: Flavour, i: int) -> float:
    """Martin's FFS, SS and SSS diagrams with the neutral bosons of doublet i and flavour f."""
    even, odd, mass = direction(t.even[i]), direction(t.odd[i]), t.odd[i].mass
    first, second = f.sfermions[0], f.sfermions[1]
    y_sq = (f.y * own_first(f, even)[0]) ** 2
    cubic = even_sfermion(t, f, even)
    to_first, to_second = times(cubic, chirality(first)), times(cubic, chirality(second))
    mixed = dot(to_first, chirality(second)) ** 2 + odd_sfermion(t, f, odd) ** 2
    return (
        _fermion_pair(f.fermion, f.fermion, mass, y_sq, 0.0)
        + y_sq * mass.a0 * (first.mass.a0 + second.mass.a0)
        - 0.5 * dot(to_first, chirality(first)) ** 2 * sunrise(mass, first.mass, first.mass)
        - 0.5 * dot(to_second, chirality(second)) ** 2 * sunrise(mass, second.mass, second.mass)
        - mixed * sunrise(mass, first.mass, second.mass)
    )


@inlined
def _charged_higgs(t: Tree, up: Flavour, down: Flavour, i: int) -> float:
    """The same diagrams with the charged boson of doublet i."""
    higgs, mass = direction(t.charged[i]), t.charged[i].mass
    y_d, y_u = down.y * higgs[0], up.y * higgs[1]
    up_loop, down_loop = closed_loop(up), closed_loop(down)
    total = _fermion_pair(up.fermion, down.fermion, mass, y_u**2 + y_d**2, y_u * y_d)
    total += mass.a0 * (y_u**2 * (up_loop.yy + down_loop.xx) + y_d**2 * (down_loop.yy + up_loop.xx))
    for j in range(2):
        y = down.sfermions[j]
        coupling = charged_sfermion(t, up, down, higgs, chirality(y))
        for k in range(up.states):
            x = up.sfermions[k]
            total -= dot(coupling, chirality(x)) ** 2 * sunrise(mass, x.mass, y.mass)
    return total


@inlined
def _higgsinos(t: Tree, f: Flavour, partner: Flavour) -> float:
    """FFS diagrams with a higgsino, a sfermion of `f`, and the fermion of `f` or `partner`."""
    higgsino, total = t.charginos[0].mass, 0.0
    for i in range(f.states):
        sf = f.sfermions[i]
        left, right = f.y * sf.right, partner.y * sf.left
        total += _fermion_pair(partner.fermion, higgsino, sf.mass, left**2 + right**2, left * right)
        if f.charge != 0:
            total += _fermion_pair(f.fermion, higgsino, sf.mass, f.y**2, 0.0)
    return total


@kernel
def potential(t: Tree, v_d: float, v_u: float) -> float:
    """V at these vevs. Without gauge couplings, the Higgs states do not depend on them."""
    t.v_d, t.v_u = v_d, v_u
    for k in range(THIRD_FAMILY):
        set_flavour_masses(t, t.flavours[k])
    total = 0.0
    for k in range(THIRD_FAMILY):
        f, partner = t.flavours[k], t.flavours[k ^ 1]
        loop = closed_loop(f)
        f_terms = f.y**2 * (loop.yy * (loop.xx + closed_loop(partner).xx) + f.colours * loop.xy**2)
        yukawa = f_terms + _higgsinos(t, f, partner)
        for i in range(2):
            if f.charge != 0:
                yukawa += _neutral_higgs(t, f, i)
            if f.isospin > 0:
                yukawa += _charged_higgs(t, f, partner, i)
        total += f.colours * yukawa
        if f.colours > 1:
            total += _strong(t, f)
    return KAPPA**2 * total


@inlined
def _step(t: Tree, fraction: float) -> float:
    """The step of a finite difference, in GeV. It grows with the sparticle masses, as rounding
    does.
    """
    return fraction * sqrt(max(1.0, t.gluino.sq * 1e-7, t.flavours[0].soft_left * 1e-7))


@kernel
def two_loop_tadpoles(t: Tree, v: Vec2) -> TwoLoopTerms:
    """Without the matrix, which costs more. `t` is as `set_gaugeless` left it, here and below."""
    (v_d, v_u), h = v, _step(t, 0.005)
    centre = potential(t, v_d, v_u)
    down, up = potential(t, v_d + h, v_u) - centre, potential(t, v_d, v_u + h) - centre
    return TwoLoopTerms(down / (h * v_d), up / (h * v_u), NO_TERMS.matrix)


@kernel
def two_loop_curvature(t: Tree) -> Vec2:
    """4 v^2 d^2V/d(v^2)^2 at fixed beta: the term of the Higgs boson that lies along the vev.

    Also returns the step of its finite difference, as a fraction of v^2.
    """
    v_d, v_u = vev(t)
    heaviest = max(t.gluino.sq, t.flavours[0].soft_left, t.mu**2, t.odd[1].mass.sq)
    h = min(0.5, max(0.02, 4e-6 * sqrt(heaviest)))  # rounding errors grow with the masses
    total = 0.0
    for i in range(-1, 2):
        stretch = sqrt(1 + i * h)
        total += (1.0 if i else -2.0) * potential(t, stretch * v_d, stretch * v_u)
    return 4 * total / (h * h * (v_d**2 + v_u**2)), h


@kernel
def two_loop_terms(t: Tree, v: Vec2) -> TwoLoopTerms:
    """By central differences."""
    (v_d, v_u), h = v, _step(t, 0.5)
    centre = potential(t, v_d, v_u)
    d_above, d_below = potential(t, v_d + h, v_u), potential(t, v_d - h, v_u)
    u_above, u_below = potential(t, v_d, v_u + h), potential(t, v_d, v_u - h)
    diagonal = potential(t, v_d + h, v_u + h) + potential(t, v_d - h, v_u - h) - 2 * centre
    dd, uu = d_above + d_below - 2 * centre, u_above + u_below - 2 * centre
    slope_d, slope_u = 0.5 * h * (d_above - d_below) / v_d, 0.5 * h * (u_above - u_below) / v_u
    matrix = Symmetric(dd - slope_d, 0.5 * (diagonal - dd - uu), uu - slope_u)
    return 1 / h**2 * TwoLoopTerms(slope_d, slope_u, matrix)
