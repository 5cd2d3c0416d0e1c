"""Complex two- and three-point integrals for V*(q) -> W(k) H(p), in LoopTools' conventions."""

from math import copysign, log, pi, sqrt
from typing import Annotated, NamedTuple

from sutra.numerics.complex_lanes import Complex, complex_dilog, complex_log
from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import sum_of_lanes, where
from sutra.numerics.loops import Mass, b0, b1
from sutra.numerics.memory import enter_lane, read, room_for, write

_LEAST = 1e-30  # GeV^2: stands for a massless state inside a logarithm, where the limit is smooth
_INFINITESIMAL = 1e-30  # the imaginary part of a real root


class Kinematics(NamedTuple):
    s: float
    p2: float  # m_H+-^2
    k2: float  # M_W^2
    root: float  # the square root of Källén's function of the three


class Root:
    """A zero x of the Feynman denominator of two propagators."""

    x: Complex
    ln_minus: Complex  # ln(-x)
    ln_rest: Complex  # ln(1 - x)


class Bubble:
    """Two propagators in one channel: all that triangles with this side share."""

    b0: complex
    conjugate: int  # the roots are complex, and only the first is kept
    roots: Annotated[list[Root], 2]  # if real: x + i0 and a smaller x - i0


class _Side:
    """What a triangle adds to a root of one of its sides."""

    y: float
    weights: Complex  # of the real and of the imaginary part


_new_roots, _new_sides = room_for(Root, in_lanes=True), room_for(_Side, in_lanes=True)
_new_side = room_for(_Side)


class Triangle(NamedTuple):
    c0: complex
    c1: complex
    c2: complex
    c00: complex
    c22: complex
    c_plus: complex  # C12 + C22
    b_s: complex
    b_p: complex
    b_k: complex


@inlined
def _ln_of_real(x: float, i0: float) -> Complex:
    """ln(x + i0), where `i0` is the sign of the infinitesimal imaginary part."""
    return Complex(log(max(abs(x), 1e-300)), where(x < 0, i0 * pi, 0.0))


@inlined
def _real_roots(p2: float, a: float, b: float, root: float) -> tuple[float, float]:
    """The roots of p2 x^2 - (p2 + a - b) x + a, the larger first, with no cancellation."""
    middle = p2 + a - b
    far = 0.5 * (middle + copysign(root, middle))
    return max(far / p2, a / far), min(far / p2, a / far)


@kernel
def set_bubble(bubble: Bubble, p2: float, first: Mass, second: Mass) -> None:
    """B0, and the roots of its Feynman denominator with the logarithms that C0 needs.

    Above threshold Im B0 = pi sqrt(lambda)/p^2, with lambda Källén's function.
    """
    a, b = max(first.sq, _LEAST), max(second.sq, _LEAST)
    kallen = (p2 - a - b) ** 2 - 4 * a * b
    root = sqrt(abs(kallen))
    is_open = kallen > 0 and p2 > a + b
    bubble.b0 = complex(b0(p2, first, second), pi * root / p2 if is_open else 0.0)
    bubble.conjugate = kallen < 0
    if kallen < 0:
        zero, real, imaginary = bubble.roots[0], 0.5 * (p2 + a - b) / p2, 0.5 * root / p2
        write(zero.x, Complex(real, imaginary))
        write(zero.ln_minus, complex_log(Complex(-real, -imaginary)))
        write(zero.ln_rest, complex_log(Complex(1 - real, -imaginary)))
        return
    x, rest = _real_roots(p2, a, b, root), _real_roots(p2, b, a, root)
    for i in range(2):
        zero, i0 = bubble.roots[i], 2.0 * i - 1
        write(zero.x, Complex(x[i], -i0 * _INFINITESIMAL))
        write(zero.ln_minus, _ln_of_real(-x[i], i0))
        write(zero.ln_rest, _ln_of_real(rest[1 - i], i0))


@inlined
def _dilogs(zero: Root, y: float) -> Complex:
    """Li2((y - 1)/(y - x)) - Li2(y/(y - x))."""
    ln_gap = complex_log(Complex(y, 0.0) - read(Complex, zero.x))
    first = complex_dilog(ln_gap - read(Complex, zero.ln_rest), _ln_of_real(y - 1, 1.0) - ln_gap)
    second = complex_dilog(ln_gap - read(Complex, zero.ln_minus), _ln_of_real(y, 1.0) - ln_gap)
    return first - second


@kernel
def _c0(
    kin: Kinematics, n: tuple[float, ...], bubbles: tuple[Bubble, ...], reverse: tuple[bool, ...]
) -> complex:
    """For the squared masses n ('t Hooft and Veltman, Nucl. Phys. B 153, 365).

    It has a term for each root of each side, and those go side by side, in lanes.
    """
    roots, sides, side = _new_roots(), _new_sides(), _new_side()
    p, root = (kin.s, kin.p2, kin.k2), kin.root
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        y = p[i] * (p[i] - p[j] - p[k] + 2 * n[i] - n[j] - n[k]) - (p[j] - p[k]) * (n[j] - n[k])
        y = (y + root * (p[i] - n[j] + n[k])) / (2 * root * p[i])
        side.y, sign = (1 - y, -1.0) if reverse[i] else (y, 1.0)
        conjugate = bubbles[i].conjugate
        write(side.weights, sign * (Complex(2.0, 0.0) if conjugate else Complex(1.0, 1.0)))
        for zero in range(1 if conjugate else 2):
            enter_lane(roots, 2 * i + zero, bubbles[i].roots[zero])
            enter_lane(sides, 2 * i + zero, side)
    weights = sides.weights
    terms = where(weights.real != 0, _dilogs(roots, sides.y), Complex(0.0, 0.0))
    real, imaginary = (
        sum_of_lanes(weights.real * terms.real),
        sum_of_lanes(weights.imag * terms.imag),
    )
    return complex(real / root, imaginary / root)


@kernel
def triangle(
    kin: Kinematics,
    masses: tuple[Mass, Mass, Mass],
    bubbles: tuple[Bubble, Bubble, Bubble],
    reverse: tuple[bool, bool, bool],
) -> Triangle:
    """The tensor integrals, by Passarino and Veltman's reduction.

    The bubbles are (s, m2, m1), (p^2, m0, m2) and (k^2, m1, m0), or their `reverse`.
    """
    s, p2, k2, _ = kin
    m0, m1, m2 = masses
    a, b, d = m0.sq, m1.sq, m2.sq
    c0 = _c0(kin, (a, b, d), bubbles, reverse)
    b_s, b_p, b_k = bubbles[0].b0, bubbles[1].b0, bubbles[2].b0
    f1, f2 = k2 + a - b, p2 + a - d
    c1, c2 = _solve_gram(kin, b_p - b_s - f1 * c0, b_k - b_s - f2 * c0)
    c00 = 0.25 * (1 + b_s + 2 * a * c0 + f1 * c1 + f2 * c2)
    b1_s, b1_p = -b1(s, m1, m2, b_s), -b1(p2, m0, m2, b_p)
    c12, c22 = _solve_gram(kin, b1_p - b1_s - f1 * c2, -b1_s - f2 * c2 - 2 * c00)
    return Triangle(c0, c1, c2, c00, c22, c12 + c22, b_s, b_p, b_k)


@inlined
def _solve_gram(kin: Kinematics, first: complex, second: complex) -> tuple[complex, complex]:
    """The solution x of K x = (first, second), for the Gram matrix K_ij = 2 p_i.p_j of (k, p)."""
    mixed, inverse = kin.k2 + kin.p2 - kin.s, -1 / kin.root**2
    return (
        (2 * kin.p2 * first - mixed * second) * inverse,
        (2 * kin.k2 * second - mixed * first) * inverse,
    )
