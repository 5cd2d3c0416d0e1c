"""The two-loop vacuum integral I(x, y, z) of Ford, Jack and Jones, as in Martin, hep-ph/0111209."""

from math import atan2, log, pi, sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import some, where
from sutra.numerics.loops import Line, Mass, lighter_first, line
from sutra.numerics.special import ZETA2, clausen, dilog_of_logs


@inlined
def _xi_of_triangle(x: Line, y: Line, z: Line, root: float) -> float:
    """Where the three masses are the sides of a triangle (Davydychev and Tausk)."""
    opposite_x = 2 * atan2(root, y.sq + z.sq - x.sq)
    opposite_y = 2 * atan2(root, x.sq + z.sq - y.sq)
    opposite_z = 2 * pi - opposite_x - opposite_y
    return -2 * root * (clausen(opposite_x) + clausen(opposite_y) + clausen(opposite_z))


@inlined
def _xi_above_threshold(x: Line, y: Line, z: Line, root: float) -> float:
    """The dilogarithms' arguments a and b obey a (1 - b) = x/z and b (1 - a) = y/z."""
    ln_rest_a = log((z.sq - x.sq + y.sq + root) / (2 * z.sq))
    ln_rest_b = log((z.sq + x.sq - y.sq + root) / (2 * z.sq))
    ln_x, ln_y = x.ln - z.ln, y.ln - z.ln
    ln_a, ln_b = ln_x - ln_rest_b, ln_y - ln_rest_a
    dilogs = dilog_of_logs(ln_a, ln_rest_a) + dilog_of_logs(ln_b, ln_rest_b)
    return root * (2 * ln_a * ln_b - ln_x * ln_y - 2 * dilogs + 2 * ZETA2)


@inlined
def _xi(x: Line, y: Line, z: Line) -> float:
    """The function xi(x, y, z) of Martin's closed form for I, with z the heaviest."""
    kallen = (z.sq - x.sq - y.sq) ** 2 - 4 * x.sq * y.sq
    root, xi = sqrt(abs(kallen)), 0.0
    if some(kallen < 0):
        xi = where(kallen < 0, _xi_of_triangle(x, y, z, root), xi)
    if some(kallen > 0):
        xi = where(kallen > 0, _xi_above_threshold(x, y, z, root), xi)
    return xi


@kernel
def sunrise(first: Mass, second: Mass, third: Mass) -> float:
    """I(x, y, z), renormalised at Q. The logarithm that a massless state carries drops out."""
    x, z = lighter_first(line(first), line(third))
    y, z = lighter_first(line(second), z)
    products = (
        (x.sq - y.sq - z.sq) * y.ln * z.ln
        + (y.sq - x.sq - z.sq) * x.ln * z.ln
        + (z.sq - x.sq - y.sq) * x.ln * y.ln
    )
    tadpoles = first.a0 + second.a0 + third.a0
    return 0.5 * (products - _xi(x, y, z) - x.sq - y.sq - z.sq) - 2 * tadpoles
