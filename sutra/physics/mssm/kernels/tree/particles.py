"""The tree-level spectrum at one scale, which is what runs in every loop.

Mixings are real, and fermion masses carry signs. A Higgs state is a direction (d, u) among the
two doublets; a sfermion is a direction (left, right).
"""

from typing import Annotated

from sutra.numerics.jit import inlined
from sutra.numerics.loops import Mass
from sutra.numerics.matrices import Symmetric, Vec2, Vec4
from sutra.numerics.records import Shared
from sutra.physics.mssm.kernels.interface import Row4

# Indices of `Tree.flavours`. Partners in a doublet differ in the last bit.
TOP, BOTTOM, TAU_NEUTRINO, TAU, UP, DOWN, NEUTRINO, ELECTRON = range(8)
FLAVOURS = 8
THIRD_FAMILY = 4  # the flavours with an index below this belong to the third family
# Indices of `Tree.even`, and of `Tree.odd` and `Tree.charged`.
LIGHT, HEAVY = 0, 1
GOLDSTONE, PHYSICAL = 0, 1


class Sfermion:
    mass: Mass
    left: float
    right: float


class Higgs:
    mass: Mass
    d: float
    u: float


class Neutralino:
    mass: Mass
    bino: float
    wino: float
    higgsino_d: float
    higgsino_u: float


class Chargino:
    mass: Mass
    wino_plus: float  # a row of V
    higgsino_plus: float
    wino_minus: float  # a row of U
    higgsino_minus: float


class Flavour:
    """A quark or lepton, and its scalar partners."""

    isospin: Shared
    charge: Shared
    colours: Shared
    copies: Shared  # colours times families
    states: int  # sfermions: a neutrino has one
    y: float
    a: float  # the trilinear coupling, A y
    soft_left: float
    soft_right: float
    fermion: Mass
    sfermions: Annotated[list[Sfermion], 2]  # the mostly left-handed one first


class Tree:
    ln_q2: float
    g_prime: float
    g: float
    g3: float
    g_z: float  # sqrt(g^2 + g'^2)
    sin2_w: float
    v_d: float
    v_u: float
    mu: float
    m1: float
    m2: float
    least_sq: float  # of the sfermions' squared masses; it is negative for a tachyon
    massless: Mass
    w: Mass
    z: Mass
    gluino: Mass
    flavours: Annotated[list[Flavour], FLAVOURS]
    even: Annotated[list[Higgs], 2]
    odd: Annotated[list[Higgs], 2]
    charged: Annotated[list[Higgs], 2]
    neutralinos: Annotated[list[Neutralino], 4]
    charginos: Annotated[list[Chargino], 2]
    matrix: Annotated[list[Row4], 4]  # room for diagonalising
    eigenvectors: Annotated[list[Row4], 4]


@inlined
def chirality(sfermion: Sfermion) -> Vec2:
    return sfermion.left, sfermion.right


@inlined
def direction(higgs: Higgs) -> Vec2:
    return higgs.d, higgs.u


@inlined
def content(chi: Neutralino) -> Vec4:
    return chi.bino, chi.wino, chi.higgsino_d, chi.higgsino_u


@inlined
def plus(chi: Chargino) -> Vec2:
    return chi.wino_plus, chi.higgsino_plus


@inlined
def minus(chi: Chargino) -> Vec2:
    return chi.wino_minus, chi.higgsino_minus


@inlined
def vev(t: Tree) -> Vec2:
    return t.v_d, t.v_u


@inlined
def own_first(f: Flavour, pair: Vec2) -> Vec2:
    """Reorder (d, u) so that the doublet that gives `f` its mass is first; or back again."""
    return (pair[1], pair[0]) if f.isospin > 0 else pair


@inlined
def closed_loop(f: Flavour) -> Symmetric:
    """The sfermions' propagator from a point back to itself: A0 as a (left, right) matrix."""
    first, second = f.sfermions[0], f.sfermions[1]
    gap = first.mass.a0 - second.mass.a0
    shift = gap * first.right * first.right
    return Symmetric(first.mass.a0 - shift, gap * first.left * first.right, second.mass.a0 + shift)
