"""The two-loop vacuum integral I(x, y, z) of Ford, Jack and Jones, as in Martin, hep-ph/0111209."""

from math import atan2, log, pi, sqrt

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.loops import Mass
from sutra.numerics.special import ZETA2, clausen, dilog_of_logs


@inlined
def _xi(x: Mass, y: Mass, z: Mass) -> float:
    """The function xi(x, y, z) of Martin's closed form for I, with z the heaviest."""
    kallen = (z.sq - x.sq - y.sq) ** 2 - 4 * x.sq * y.sq
    if kallen == 0:
        return 0.0
    if x.sq == 0:  # the last formula below, for a = 0 and b = y/z
        ln_y, ln_rest = y.ln - z.ln, log((z.sq - y.sq) / z.sq)
        rest = ZETA2 - dilog_of_logs(ln_y, ln_rest) - ln_y * ln_rest
        return (z.sq - y.sq) * ((x.ln - z.ln) * ln_y + 2 * rest)
    root = sqrt(abs(kallen))
    if kallen < 0:
        # the three masses are the sides of a triangle (Davydychev and Tausk)
        opposite_x = 2 * atan2(root, y.sq + z.sq - x.sq)
        opposite_y = 2 * atan2(root, x.sq + z.sq - y.sq)
        opposite_z = 2 * pi - opposite_x - opposite_y
        return -2 * root * (clausen(opposite_x) + clausen(opposite_y) + clausen(opposite_z))
    # the dilogarithms' arguments a and b obey a (1 - b) = x/z and b (1 - a) = y/z
    ln_rest_a = log((z.sq - x.sq + y.sq + root) / (2 * z.sq))
    ln_rest_b = log((z.sq + x.sq - y.sq + root) / (2 * z.sq))
    ln_x, ln_y = x.ln - z.ln, y.ln - z.ln
    ln_a, ln_b = ln_x - ln_rest_b, ln_y - ln_rest_a
    dilogs = dilog_of_logs(ln_a, ln_rest_a) + dilog_of_logs(ln_b, ln_rest_b)
    return root * (2 * ln_a * ln_b - ln_x * ln_y - 2 * dilogs + 2 * ZETA2)


@kernel
def sunrise(x: Mass, y: Mass, z: Mass) -> float:
    """I(x, y, z), renormalised at Q. The logarithm that a massless state carries drops out."""
    if x.sq > z.sq:
        x, z = z, x
    if y.sq > z.sq:
        y, z = z, y
    products = (
        (x.sq - y.sq - z.sq) * y.ln * z.ln
        + (y.sq - x.sq - z.sq) * x.ln * z.ln
        + (z.sq - x.sq - y.sq) * x.ln * y.ln
    )
    return 0.5 * (products - _xi(x, y, z) - x.sq - y.sq - z.sq) - 2 * (x.a0 + y.a0 + z.a0)
