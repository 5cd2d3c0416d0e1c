"""Real parts of the one-loop integrals, in the DR-bar scheme.

Names and signs are those of appendix B of Pierce, Bagger, Matchev and Zhang, hep-ph/9606211
("BPMZ"), so that B1 is minus that of LoopTools. The first argument `s` is the squared momentum.
"""

from math import atan2, factorial, log, log1p, nextafter, pi, sqrt
from typing import NamedTuple

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import Mask, every, some, where
from sutra.numerics.special import polynomial

KAPPA = 1 / (16 * pi**2)
# B0(s, m, m) - B0(0, m, m), in powers of s/m^2 from the first
_EQUAL_MASSES = tuple(factorial(n) ** 2 / (n * factorial(2 * n + 1)) for n in range(1, 9))
_ABOVE_MINUS_ONE = nextafter(-1, 0)


class Mass:
    """A propagator, with the logarithm that every integral needs taken once."""

    m: float  # a fermion's keeps its sign
    sq: float
    ln: float  # ln(m^2/Q^2); for a massless state, ln(1 GeV^2/Q^2)
    a0: float  # the integral A0


class Line(NamedTuple):
    """As much of a `Mass` as is needed once each lane has put its masses in order."""

    sq: float
    ln: float


@inlined
def line(mass: Mass) -> Line:
    return Line(mass.sq, mass.ln)


@inlined
def lighter_first(x: Line, y: Line) -> tuple[Line, Line]:
    return where(x.sq > y.sq, (y, x), (x, y))


@kernel
def set_squared_mass(mass: Mass, sq: float, ln_q2: float) -> None:
    """Also A0(m) = m^2 (1 - ln(m^2/Q^2)) (eq. B.5).

    A tachyon enters loops with |m^2|, as it may be gone once the iteration has settled.
    """
    mass.m, mass.sq = sqrt(abs(sq)), abs(sq)
    mass.ln = log(where(sq != 0, abs(sq), 1.0)) - ln_q2
    mass.a0 = mass.sq * (1 - mass.ln)


@inlined
def set_mass(mass: Mass, m: float, ln_q2: float) -> None:
    set_squared_mass(mass, m * m, ln_q2)
    mass.m = m


@inlined
def b0_at_rest(x: Mass, y: Mass) -> float:
    """B0(0, x, y) = (A0(x) - A0(y))/(x^2 - y^2), or its limit for equal masses."""
    gap = x.sq - y.sq
    return where(abs(gap) <= 1e-5 * x.sq, -0.5 * (x.ln + y.ln), (x.a0 - y.a0) / gap)


@inlined
def _ln_gap(u: float) -> float:
    """ln|1 - u|, with all its digits for a small u, and finite at u = 1."""
    return log1p(max(where(u < 1, -u, u - 2), _ABOVE_MINUS_ONE))


@inlined
def _b0_with_massless(s: float, x: Line) -> float:
    """x may be massless too: its logarithm is then that of 1 GeV."""
    ratio = where(x.sq != 0, s / x.sq, 1 + s)
    return 2 - x.ln + (x.sq / s - 1) * _ln_gap(ratio)


@inlined
def _b0_with_masses(s: float, x: Line, y: Line, is_wanted: Mask) -> float:
    """For x at least as heavy as y, arranged so that nothing cancels when s is far below them."""
    middle = s + x.sq - y.sq
    kallen = middle * middle - 4 * s * x.sq
    root, is_complex, rest = sqrt(abs(kallen)), kallen < 0, 0.0
    if some(is_wanted & ~is_complex):
        # u is the smaller root of x u^2 - (s + x - y) u + s; above threshold both exceed 1
        inverse = 2 / (middle + root)
        u = s * inverse
        rest = (x.sq * inverse - 1) * (y.ln - x.ln) + root / s * _ln_gap(u)
    if some(is_wanted & is_complex):
        angle = atan2(root, x.sq + y.sq - s)
        rest = where(is_complex, ((0.5 * middle - s) * (y.ln - x.ln) - root * angle) / s, rest)
    return 2 - x.ln + rest


@kernel
def b0(s: float, first: Mass, second: Mass) -> float:
    """B0 (eq. B.6)."""
    y, x = lighter_first(line(first), line(second))
    is_left: Mask = s != 0
    b = 0.0
    if not every(is_left):
        b = b0_at_rest(first, second)
    is_series = is_left & (x.sq == y.sq) & (s < 0.05 * x.sq)
    if some(is_series):  # common, and cheap
        ratio = s / x.sq
        b = where(is_series, ratio * polynomial(_EQUAL_MASSES, ratio) - x.ln, b)
    has_massless = is_left & (y.sq == 0)
    if some(has_massless):
        b = where(has_massless, _b0_with_massless(s, x), b)
    is_left &= ~(is_series | has_massless)
    if some(is_left):
        b = where(is_left, _b0_with_masses(s, x, y, is_left), b)
    return b


@inlined
def b1[Number: (float, complex)](s: float, x: Mass, y: Mass, b: Number) -> Number:
    """B1 (eq. B.9), given b = B0(s, x, y)."""
    gap, total = x.sq - y.sq, x.sq + y.sq
    value = (y.a0 - x.a0 + (s + gap) * b) * (0.5 / s)
    is_at_rest = s <= 1e-7 * total  # nearer to it, that formula is mostly rounding
    if some(is_at_rest):
        apart = (0.5 * total - x.sq * y.sq * (x.ln - y.ln) / gap) / (2 * gap)
        at_rest = 0.5 * b + where(abs(gap) <= 1e-3 * x.sq, gap / (6 * total), apart)
        value = where(is_at_rest, at_rest, value)
    return value


@inlined
def b22_tilde(s: float, x: Mass, y: Mass, b: float) -> float:
    """B22 - (A0(x) + A0(y))/4 (eqs. B.10 and B.14), given b = B0(s, x, y)."""
    total, gap = x.sq + y.sq, y.sq - x.sq
    moving = (total - 0.5 * s) * b + gap * (y.a0 - x.a0 - gap * b) / (2 * s)
    moving += total - s / 3 - x.a0 - y.a0
    return where(s == 0, 0.25 * (x.sq * b + 0.5 * total - x.a0), moving / 6)


@kernel
def loop_f(s: float, scalar: Mass, vector: Mass) -> float:
    """F (eq. B.11): a scalar and a vector boson in a scalar's self-energy, in Feynman gauge."""
    return scalar.a0 - 2 * vector.a0 - (2 * s + 2 * scalar.sq - vector.sq) * b0(s, scalar, vector)


@inlined
def loop_g(s: float, x: Mass, y: Mass, b: float) -> float:
    """G (eq. B.12): two fermions in a scalar's self-energy, given b = B0(s, x, y)."""
    return (s - x.sq - y.sq) * b - x.a0 - y.a0


@inlined
def loop_h(s: float, x: Mass, y: Mass, b: float) -> float:
    """H (eq. B.13): two fermions in a vector boson's self-energy, given b = B0(s, x, y)."""
    return 4 * b22_tilde(s, x, y, b) + (s - x.sq - y.sq) * b


@kernel
def fermion_boson_loop(
    s: float, fermion: Mass, boson: Mass, is_vector: bool
) -> tuple[float, float]:
    """A fermion and a boson in a fermion's self-energy, as in eq. D.18.

    Returns the factor of left^2 + right^2 of the coupling, from B1, and of left * right, from B0.
    """
    b = b0(s, fermion, boson)
    kinetic = b1(s, fermion, boson, b)
    if is_vector:
        return kinetic, -4 * fermion.m * b
    return 0.5 * kinetic, fermion.m * b


@kernel
def c0_at_rest(x: Mass, y: Mass, z: Mass) -> float:
    """C0 at zero momenta, (B0(0, x, y) - B0(0, x, z))/(y^2 - z^2).

    It is symmetric, so of its three forms the one with the widest gap is taken.
    """
    xy, xz, yz = b0_at_rest(x, y), b0_at_rest(x, z), b0_at_rest(y, z)
    rise, gap = xy - xz, y.sq - z.sq
    for other in ((yz - xz, y.sq - x.sq), (xy - yz, x.sq - z.sq)):
        rise, gap = where(abs(other[1]) > abs(gap), other, (rise, gap))
    return where(abs(gap) <= 1e-3 * y.sq, -1.5 / (x.sq + y.sq + z.sq), rise / gap)
