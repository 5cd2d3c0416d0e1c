"""The dilogarithm and Clausen's function, to double precision."""

from fractions import Fraction
from math import comb, factorial, log, log1p, pi

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import where

ZETA2, ZETA3 = pi**2 / 6, 1.2020569031595942


def _even_bernoulli_numbers(count: int) -> list[Fraction]:
    """B_2, B_4, ..."""
    numbers = [Fraction(1)]
    for n in range(1, 2 * count + 1):
        numbers.append(
            -sum((comb(n + 1, k) * b for k, b in enumerate(numbers)), Fraction()) / (n + 1)
        )
    return numbers[2::2]


_BERNOULLI = list(enumerate(_even_bernoulli_numbers(20), start=1))
DILOG = tuple(float(b / factorial(2 * n + 1)) for n, b in _BERNOULLI[:10])
_CLAUSEN = tuple(float(abs(b) / (2 * n * factorial(2 * n + 1))) for n, b in _BERNOULLI)


@inlined
def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """c_0 + c_1 x + ..., for an even count. Two Horner chains run side by side."""
    even, odd, x2 = coefficients[-2], coefficients[-1], x * x
    for i in range(len(coefficients) - 4, -1, -2):
        even = even * x2 + coefficients[i]
        odd = odd * x2 + coefficients[i + 1]
    return even + x * odd


@inlined
def dilog_series(u: float) -> float:
    """Li2(1 - exp(-u)) for |u| <= 1.3 ('t Hooft and Veltman)."""
    return u - 0.25 * u * u + u * u * u * polynomial(DILOG, u * u)


@kernel
def dilog_of_logs(ln_x: float, ln_rest: float) -> float:
    """Li2(x) for -1 <= x < 1, given ln|x| and ln(1 - x); above 1/2 by Euler's reflection."""
    is_low = ln_rest > -0.7
    series = dilog_series(-where(is_low, ln_rest, ln_x))
    return where(is_low, series, ZETA2 - ln_x * ln_rest - series)


@kernel
def dilog(x: float) -> float:
    """Li2(x) for x < 1; below -1 by way of Li2(1/x)."""
    is_far, ln_size = x < -1, log(max(abs(x), 1e-300))
    near = dilog_of_logs(ln_size, log1p(-where(is_far, 1 / x, x)))
    return where(is_far, -near - ZETA2 - 0.5 * ln_size**2, near)


@inlined
def clausen(angle: float) -> float:
    """Cl2 for 0 <= angle <= 2 pi, by its series in Bernoulli numbers."""
    theta = max(min(angle, 2 * pi - angle), 1e-300)
    value = theta * (1 - log(theta) + theta * theta * polynomial(_CLAUSEN, theta * theta))
    return where(angle <= pi, value, -value)
