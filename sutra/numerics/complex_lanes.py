"""Complex numbers as pairs of floats, which can be in lanes, and their dilogarithm."""

from math import atan2, floor, log, pi

from sutra.numerics.jit import inlined, product
from sutra.numerics.lanes import where
from sutra.numerics.records import Vector, vector
from sutra.numerics.special import DILOG, ZETA2


@vector
class Complex(Vector):
    real: float
    imag: float


@product(Complex)
def _complex_product(a: Complex, b: Complex) -> Complex:
    return Complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


@inlined
def _square_size(z: Complex) -> float:
    return z.real * z.real + z.imag * z.imag


@inlined
def complex_log(z: Complex) -> Complex:
    return Complex(0.5 * log(_square_size(z)), atan2(z.imag, z.real))


@inlined
def _real_polynomial(coefficients: tuple[float, ...], z: Complex) -> Complex:
    """Its remainder a z + b on division by the real quadratic of which z is a root (Knuth)."""
    a, b = coefficients[-1], coefficients[-2]
    for i in range(len(coefficients) - 3, -1, -1):
        a, b = b + 2 * z.real * a, coefficients[i] - _square_size(z) * a
    return Complex(a * z.real + b, a * z.imag)


@inlined
def complex_dilog(u: Complex, ln_z: Complex) -> Complex:
    """Li2(z), given u = -ln(1 - z), and ln z on any sheet.

    On the cut, Im u = +-pi says from which side z comes. Far from 0, z goes to 1 - z. If Re u < 0
    it first goes to z/(z - 1), which turns u into -u, and so comes to lie right of the origin.
    """
    is_near, is_turned = _square_size(u) <= 1.69, u.real < 0
    outward, ln_new = where(is_turned, (-1.0 * u, ln_z + u + Complex(0.0, pi)), (u, ln_z))
    v = where(is_near, u, Complex(0.0, 2 * pi * floor(ln_new.imag / (2 * pi) + 0.5)) - ln_new)
    square = v * v
    series = v - 0.25 * square + v * square * _real_polynomial(DILOG, square)
    far = Complex(ZETA2, 0.0) - outward * v - series
    return where(is_near, series, where(is_turned, -1.0 * far - 0.5 * (u * u), far))
