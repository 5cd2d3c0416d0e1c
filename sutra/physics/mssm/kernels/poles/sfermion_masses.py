"""One-loop pole masses of the sfermions (BPMZ, hep-ph/9606211, eqs. D.47 to D.50)."""

from math import sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.loops import KAPPA
from sutra.numerics.matrices import (
    ALONG_X,
    ALONG_Y,
    Symmetric,
    Vec2,
    dot,
    dot4,
    ordered_eigensystem,
    times,
)
from sutra.numerics.memory import write
from sutra.physics.mssm.kernels.interface import Spectrum
from sutra.physics.mssm.kernels.poles.scalar_loops import (
    ZERO,
    scalar_and_vector,
    sfermion_d_terms,
    two_fermions,
    two_scalars,
)
from sutra.physics.mssm.kernels.tree import particles
from sutra.physics.mssm.kernels.tree.masses import sfermion_matrix
from sutra.physics.mssm.kernels.tree.particles import (
    Tree,
    chirality,
    closed_loop,
    content,
    direction,
    minus,
    own_first,
    plus,
)
from sutra.physics.mssm.kernels.tree.vertices import (
    ROOT2,
    charged_sfermion,
    chargino_sfermion,
    even_sfermion,
    hypercharges,
    neutralino_sfermion,
    odd_sfermion,
    z_charges,
)


@inlined
def _closed_higgs_loops(t: Tree) -> tuple[Vec2, Vec2]:
    """A0 for the neutral and for the charged component of the doublets (d, u)."""
    neutral_d = neutral_u = charged_d = charged_u = 0.0
    for i in range(2):
        even, odd, charged = t.even[i], t.odd[i], t.charged[i]
        neutral_d += 0.5 * (even.d**2 * even.mass.a0 + odd.d**2 * odd.mass.a0)
        neutral_u += 0.5 * (even.u**2 * even.mass.a0 + odd.u**2 * odd.mass.a0)
        charged_d += charged.d**2 * charged.mass.a0
        charged_u += charged.u**2 * charged.mass.a0
    return (neutral_d, neutral_u), (charged_d, charged_u)


@kernel
def _contact_terms(t: Tree, k: int) -> Symmetric:
    """Loops on a quartic vertex, which do not depend on the momentum."""
    f, partner = t.flavours[k], t.flavours[k ^ 1]
    own, other = closed_loop(f), closed_loop(partner)
    neutral, charged = _closed_higgs_loops(t)
    y_left, y_right = hypercharges(f)
    z_left, z_right = z_charges(t, f)

    hypercharge, isospin = sfermion_d_terms(t)
    hypercharge += 0.5 * t.g_prime**2 * (neutral[1] + charged[1] - neutral[0] - charged[0])
    isospin += 0.5 * t.g**2 * (charged[1] - neutral[1] + neutral[0] - charged[0])
    d_terms = Symmetric(y_left * hypercharge + f.isospin * isospin, 0.0, -y_right * hypercharge)

    # D terms again, where the outer sfermion passes through the loop
    exchange = t.g_prime**2 * Symmetric(
        y_left**2 * own.xx, -y_left * y_right * own.xy, y_right**2 * own.yy
    )
    exchange += Symmetric(t.g**2 * (0.25 * own.xx + 0.5 * other.xx), 0.0, 0.0)
    if f.colours > 1:
        exchange += 4 / 3 * t.g3**2 * Symmetric(own.xx, -own.xy, own.yy)

    neutral_own = own_first(f, neutral)[0]
    charged_own, charged_other = own_first(f, charged)
    mixing = f.colours * f.y * own.xy
    if k < particles.THIRD_FAMILY:  # sbottoms and staus share the F term of H_d
        cousin = t.flavours[k ^ 2]
        mixing += cousin.colours * cousin.y * closed_loop(cousin).xy
    f_terms = Symmetric(
        f.y**2 * (own.yy + neutral_own) + partner.y**2 * (other.yy + charged_other),
        f.y * mixing,
        f.y**2 * (own.xx + other.xx + neutral_own + charged_own),
    )
    seagulls = Symmetric(4 * z_left**2 * t.z.a0 + 2 * t.g**2 * t.w.a0, 0.0, 4 * z_right**2 * t.z.a0)
    return d_terms + exchange + f_terms + seagulls


@kernel
def _boson_loops(t: Tree, k: int, s: float) -> Symmetric:
    """The terms with a sfermion and a gauge or Higgs boson, at momentum s."""
    f, partner = t.flavours[k], t.flavours[k ^ 1]
    z_left, z_right = z_charges(t, f)
    massless = (t.g * f.charge) ** 2 * t.sin2_w + (4 / 3 * t.g3**2 if f.colours > 1 else 0.0)
    total = ZERO
    for i in range(f.states):
        sf = f.sfermions[i]
        total += massless * scalar_and_vector(s, sf.mass, t.massless, chirality(sf))
        total += scalar_and_vector(s, sf.mass, t.z, (z_left * sf.left, z_right * sf.right))
        for j in range(2):
            even = times(even_sfermion(t, f, direction(t.even[j])), chirality(sf))
            odd = odd_sfermion(t, f, direction(t.odd[j]))
            total += two_scalars(s, sf.mass, t.even[j].mass, even)
            total += two_scalars(s, sf.mass, t.odd[j].mass, (odd * sf.right, -odd * sf.left))
    for i in range(partner.states):
        sf = partner.sfermions[i]
        total += scalar_and_vector(s, sf.mass, t.w, (t.g / ROOT2 * sf.left, 0.0))
        for j in range(2):
            charged = charged_sfermion(t, f, partner, direction(t.charged[j]), chirality(sf))
            total += two_scalars(s, sf.mass, t.charged[j].mass, charged)
    return total


@kernel
def _fermion_loops(t: Tree, k: int, s: float) -> Symmetric:
    """The terms with a fermion and a gluino, neutralino or chargino, at momentum s."""
    f, partner = t.flavours[k], t.flavours[k ^ 1]
    total = ZERO
    if f.colours > 1:
        total += 8 / 3 * t.g3**2 * two_fermions(s, t.gluino, f.fermion, ALONG_X, (0.0, -1.0))
    left_l, right_l = neutralino_sfermion(t, f, ALONG_X)
    left_r, right_r = neutralino_sfermion(t, f, ALONG_Y)
    for i in range(4):
        n = content(t.neutralinos[i])
        left, right = (dot4(left_l, n), dot4(left_r, n)), (dot4(right_l, n), dot4(right_r, n))
        total += two_fermions(s, t.neutralinos[i].mass, f.fermion, left, right)
    negative_l, positive_l = chargino_sfermion(t, f, partner, ALONG_X)
    negative_r, positive_r = chargino_sfermion(t, f, partner, ALONG_Y)
    for i in range(2):
        c = t.charginos[i]
        negative = dot(negative_l, minus(c)), dot(negative_r, minus(c))
        positive = dot(positive_l, plus(c)), dot(positive_r, plus(c))
        total += two_fermions(s, c.mass, partner.fermion, negative, positive)
    return total


@inlined
def _corrected(t: Tree, k: int, constant: Symmetric, s: float) -> Symmetric:
    return constant - KAPPA * (_boson_loops(t, k, s) + _fermion_loops(t, k, s))


@kernel
def _pole_masses(t: Tree, k: int) -> tuple[float, float, Vec2]:
    """Two masses and the first state's chirality; NaN for a tachyon.

    With left-right mixing the lighter is first, and without it the left-handed one.
    """
    f = t.flavours[k]
    constant = sfermion_matrix(t, f) - KAPPA * _contact_terms(t, k)
    first, second = f.sfermions[0].mass.sq, f.sfermions[1].mass.sq
    if k >= particles.THIRD_FAMILY or f.states == 1:
        right = _corrected(t, k, constant, second).yy if f.states == 2 else 0.0
        return sqrt(_corrected(t, k, constant, first).xx), sqrt(right), ALONG_X
    light, _, mixing = ordered_eigensystem(_corrected(t, k, constant, min(first, second)))
    _, heavy, _ = ordered_eigensystem(_corrected(t, k, constant, max(first, second)))
    return sqrt(min(light, heavy)), sqrt(max(light, heavy)), mixing


@kernel
def set_sfermion_pole_masses(t: Tree, out: Spectrum) -> None:
    m = out.masses
    m.m_stop1, m.m_stop2, mixing = _pole_masses(t, particles.TOP)
    write(out.mixings.stop, mixing)
    m.m_sbottom1, m.m_sbottom2, mixing = _pole_masses(t, particles.BOTTOM)
    write(out.mixings.sbottom, mixing)
    m.m_stau1, m.m_stau2, mixing = _pole_masses(t, particles.TAU)
    write(out.mixings.stau, mixing)
    m.m_sup_l, m.m_sup_r, _ = _pole_masses(t, particles.UP)
    m.m_sdown_l, m.m_sdown_r, _ = _pole_masses(t, particles.DOWN)
    m.m_selectron_l, m.m_selectron_r, _ = _pole_masses(t, particles.ELECTRON)
    m.m_snu_tau = _pole_masses(t, particles.TAU_NEUTRINO)[0]
    m.m_snu_e = _pole_masses(t, particles.NEUTRINO)[0]
