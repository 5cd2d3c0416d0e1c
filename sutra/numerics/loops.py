"""Real parts of the one-loop integrals, in the DR-bar scheme.

Names and signs are those of appendix B of Pierce, Bagger, Matchev and Zhang, hep-ph/9606211
("BPMZ"), so that B1 is minus that of LoopTools. The first argument `s` is the squared momentum.
"""

from math import atan2, factorial, log, log1p, pi, sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.special import Number, polynomial

KAPPA = 1 / (16 * pi**2)
# B0(s, m, m) - B0(0, m, m), in powers of s/m^2 from the first
_EQUAL_MASSES = tuple(factorial(n) ** 2 / (n * factorial(2 * n + 1)) for n in range(1, 9))


class Mass:
    """A propagator, with the logarithm that every integral needs taken once."""

    m: float  # a fermion's keeps its sign
    sq: float
    ln: float  # ln(m^2/Q^2); for a massless state, ln(1 GeV^2/Q^2)
    a0: float  # the integral A0


@kernel
def set_squared_mass(mass: Mass, sq: float, ln_q2: float) -> None:
    """Also A0(m) = m^2 (1 - ln(m^2/Q^2)) (eq. B.5).

    A tachyon enters loops with |m^2|, as it may be gone once the iteration has settled.
    """
    mass.m, mass.sq = sqrt(abs(sq)), abs(sq)
    mass.ln = (log(mass.sq) if sq != 0 else 0.0) - ln_q2
    mass.a0 = mass.sq * (1 - mass.ln)


@inlined
def set_mass(mass: Mass, m: float, ln_q2: float) -> None:
    set_squared_mass(mass, m * m, ln_q2)
    mass.m = m


@kernel
def b0_at_rest(x: Mass, y: Mass) -> float:
    """B0(0, x, y) = (A0(x) - A0(y))/(x^2 - y^2), or its limit for equal masses."""
    gap = x.sq - y.sq
    if abs(gap) <= 1e-5 * x.sq:
        return -0.5 * (x.ln + y.ln)
    return (x.a0 - y.a0) / gap


@kernel
def b0(s: float, first: Mass, second: Mass) -> float:
    """B0 (eq. B.6), arranged so that nothing cancels when s is far below the masses."""
    if s == 0:
        return b0_at_rest(first, second)
    if first.sq == second.sq and s < 0.05 * first.sq:  # common, and cheaper as a series
        ratio = s / first.sq
        return ratio * polynomial(_EQUAL_MASSES, ratio) - first.ln
    x, y = (first, second) if first.sq >= second.sq else (second, first)
    if x.sq == 0:
        return 2 - log(s) - x.ln
    if y.sq == 0:
        rest = abs(1 - s / x.sq)
        return 2 - x.ln + ((x.sq / s - 1) * log(rest) if rest > 0 else 0.0)
    middle = s + x.sq - y.sq
    kallen = middle * middle - 4 * s * x.sq
    root = sqrt(abs(kallen))
    if kallen < 0:
        angle = atan2(root, x.sq + y.sq - s)
        return 2 - x.ln + ((0.5 * middle - s) * (y.ln - x.ln) - root * angle) / s
    # u is the smaller root of x u^2 - (s + x - y) u + s; above threshold both exceed 1
    inverse = 2 / (middle + root)
    u = s * inverse
    ln_rest = log1p(-u) if u < 1 else log(max(u - 1, 1e-300))
    return 2 - x.ln + (x.sq * inverse - 1) * (y.ln - x.ln) + root / s * ln_rest


@inlined
def b1(s: float, x: Mass, y: Mass, b: Number) -> Number:
    """B1 (eq. B.9), given b = B0(s, x, y)."""
    gap = x.sq - y.sq
    if s != 0:
        return (y.a0 - x.a0 + (s + gap) * b) / (2 * s)
    if abs(gap) <= 1e-3 * x.sq:
        return 0.5 * b + gap / (6 * (x.sq + y.sq))
    return 0.5 * b + (0.5 * (x.sq + y.sq) - x.sq * y.sq * (x.ln - y.ln) / gap) / (2 * gap)


@inlined
def b22_tilde(s: float, x: Mass, y: Mass, b: float) -> float:
    """B22 - (A0(x) + A0(y))/4 (eqs. B.10 and B.14), given b = B0(s, x, y)."""
    total = x.sq + y.sq
    if s == 0:
        return 0.25 * (x.sq * b + 0.5 * total - x.a0)
    gap = y.sq - x.sq
    return (
        (total - 0.5 * s) * b
        + gap * (y.a0 - x.a0 - gap * b) / (2 * s)
        + total
        - s / 3
        - x.a0
        - y.a0
    ) / 6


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

    It is symmetric, so the masses are ordered to make that denominator the widest gap.
    """
    if abs(x.sq - y.sq) > abs(y.sq - z.sq):
        x, z = z, x
    if abs(x.sq - z.sq) > abs(y.sq - z.sq):
        x, y = y, x
    if abs(y.sq - z.sq) <= 1e-3 * y.sq:
        return -1.5 / (x.sq + y.sq + z.sq)
    return (b0_at_rest(x, y) - b0_at_rest(x, z)) / (y.sq - z.sq)
