"""Loop integrals and special functions, in lanes, as the MSSM calculator has them."""

from math import atan2, log, log1p, pi, sqrt
from typing import Annotated

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad

from sutra.numerics import loops, matrices, special, sunrise
from sutra.numerics.complex_lanes import Complex, complex_dilog
from sutra.numerics.memory import room_for
from sutra.physics.mssm.kernels.observables.muon_one_loop import (
    chargino_functions,
    neutralino_functions,
)
from sutra.physics.mssm.kernels.running.boundary import messenger_thresholds
from tests.kernels import compiled, in_lanes

LN_Q2 = log(500.0**2)
sizes = st.floats(1, 4).map(lambda exponent: 10**exponent)


class Masses:
    of: Annotated[list[loops.Mass], 3]


new_masses = room_for(Masses, in_lanes=True)


@in_lanes
def two_point(given):
    """B0, B1, B22-tilde and H, of s and two masses."""
    s, masses = given[0], new_masses()
    x, y = masses.of[0], masses.of[1]
    loops.set_mass(x, given[1], LN_Q2)
    loops.set_mass(y, given[2], LN_Q2)
    b = loops.b0(s, x, y)
    return b, loops.b1(s, x, y, b), loops.b22_tilde(s, x, y, b), loops.loop_h(s, x, y, b)


@in_lanes
def three_masses(given):
    """C0 at rest, and the vacuum integral I."""
    m = new_masses().of
    for i in range(3):
        loops.set_mass(m[i], given[i], LN_Q2)
    return loops.c0_at_rest(m[0], m[1], m[2]), sunrise.sunrise(m[0], m[1], m[2])


elementary = in_lanes(lambda x: (log(x[0]), log1p(x[0]), atan2(x[0], x[1])))
dilog_and_clausen = in_lanes(lambda x: (special.dilog(x[0]), special.clausen(x[0])))
of_logarithms = in_lanes(lambda x: complex_dilog(Complex(x[0], x[1]), Complex(x[2], x[3])))
messengers = in_lanes(lambda x: messenger_thresholds(x[0]))
neutralinos = in_lanes(lambda x: neutralino_functions(x[0]))
charginos = in_lanes(lambda x: chargino_functions(x[0]))


def test_elementary_functions_are_good_to_a_few_bits():
    rng = np.random.default_rng(0)
    for x, y in rng.normal(size=(2000, 2)) * 10.0 ** rng.choice([-200, -9, 0, 0, 0, 9], (2000, 2)):
        expected = log(x) if x > 0 else np.nan, log1p(x) if x > -1 else np.nan, atan2(x, y)
        np.testing.assert_allclose(elementary(x, y)[:3], expected, rtol=1e-15, atol=0)
    assert np.isnan([elementary(x, 1)[0] for x in (0, np.inf, np.nan)]).all()


def test_complex_dilogarithm_takes_the_logarithm_on_any_sheet():
    rng = np.random.default_rng(0)
    for z in rng.normal(size=(300, 2)) @ [1, 1j] * 10 ** rng.uniform(-2, 3, 300):
        u, ln_z = -np.log(1 - z), np.log(z) + 2j * pi * rng.integers(-1, 2)
        found = complex(*of_logarithms(u.real, u.imag, ln_z.real, ln_z.imag)[:2])
        assert found == pytest.approx(complex(mpmath.polylog(2, z)), abs=1e-12)


def feynman_integral(weight, s, x, y):
    """Of weight(t) ln|chi/Q^2|, with chi = (1 - t) x + t y - t (1 - t) s."""
    roots = np.roots([s, y - x - s, x])
    cuts = sorted({0, 1, *(float(r.real) for r in roots if 0 < r.real < 1)})

    def integrand(t):
        chi = abs((1 - t) * x + t * y - t * (1 - t) * s)
        return weight(t) * (mpmath.log(chi) - LN_Q2) if chi else 0

    return float(mpmath.quad(integrand, cuts))


@given(sizes | st.just(0.0), sizes, sizes | st.just(0.0))
def test_b0_and_b1_equal_their_feynman_integrals(p, m1, m2):
    expected = [-feynman_integral(w, p * p, m1 * m1, m2 * m2) for w in (lambda t: 1, lambda t: t)]
    assert two_point(p * p, m1, m2)[:2] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("light", [0.0, 4.0, 2999.0])
@pytest.mark.parametrize("p", [1e-8, 1e-3, 0.1, 0.9, 1.0, 1.4, 10])
def test_b1_keeps_its_digits_for_a_momentum_far_below_a_mass(p, light):
    with mpmath.workdps(40):
        expected = -mpmath.quad(
            lambda t: t * (mpmath.log((1 - t) * light**2 + t * 9e6 - t * (1 - t) * p * p) - LN_Q2),
            [0, 1],
        )
    assert two_point(p * p, light, 3000.0)[1] == pytest.approx(float(expected), abs=1e-7)


@pytest.mark.parametrize("ratio", [1e-6, 0.0499, 0.0501])
def test_b0_of_equal_masses_on_both_sides_of_its_series(ratio):
    m = 700.0
    expected = -feynman_integral(lambda t: 1, ratio * m * m, m * m, m * m)
    assert two_point(ratio * m * m, m, m)[0] == pytest.approx(expected, abs=1e-13)


def test_a_photon_stays_massless():
    b, _, b22, h = two_point(0.0, 173.0, 173.0)
    assert b22 == pytest.approx(0, abs=1e-8)
    assert 2 * h + 4 * 173.0**2 * b == pytest.approx(0, abs=1e-8)


@given(sizes, sizes, sizes)
def test_c0_at_rest_equals_its_euclidean_integral(a, b, c):
    def integrand(u):
        k = np.exp(u)
        return -k * k / ((k + a * a) * (k + b * b) * (k + c * c))

    expected = quad(integrand, -10, 50, epsabs=0, limit=200)[0]
    assert three_masses(a, b, c)[0] == pytest.approx(expected, rel=1e-5)


@given(st.floats(-50, 0.999))
def test_dilogarithm(x):
    assert dilog_and_clausen(x)[0] == pytest.approx(float(mpmath.polylog(2, x).real), abs=1e-13)


@given(st.floats(1e-6, 2 * pi - 1e-6))
def test_clausen_function(angle):
    assert dilog_and_clausen(angle)[1] == pytest.approx(float(mpmath.clsin(2, angle)), abs=1e-13)


def test_vacuum_integral_in_its_closed_limits():
    m, x, ln = 300.0, 300.0**2, log(300.0**2) - LN_Q2
    assert three_masses(0, m, m)[1] == pytest.approx(x * (-(ln**2) + 4 * ln - 5))
    assert three_masses(0, 0, m)[1] == pytest.approx(x * (-(ln**2) / 2 + 2 * ln - 2.5 - pi**2 / 6))
    constant = 3 * sqrt(3) * float(mpmath.clsin(2, 2 * pi / 3))
    assert three_masses(m, m, m)[1] == pytest.approx(x * (-1.5 * ln**2 + 6 * ln - 7.5 + constant))


@given(sizes, sizes)
def test_vacuum_integral_is_continuous_across_its_threshold(a, b):
    below, above = (three_masses(a, b, (a + b) * f)[1] for f in (1 - 1e-8, 1 + 1e-8))
    assert below == pytest.approx(above, abs=1e-5 * (a + b) ** 2)


def test_messenger_functions_at_the_end_of_their_range():
    g, f = messengers(1 - 1e-9)[:2]
    assert (g, f) == pytest.approx((log(4), log(4) + log(4) ** 2 / 2 - pi**2 / 6), abs=1e-6)


@pytest.mark.parametrize(
    ("functions", "edge"),
    [(messengers, 0.01), (neutralinos, 1.01), (charginos, 0.99)],
)
def test_series_meet_the_full_formulas(functions, edge):
    assert functions(edge - 1e-9) == pytest.approx(functions(edge + 1e-9), abs=2e-6)


def test_small_matrices_against_lapack():
    singular = compiled(lambda top, bottom: matrices.singular_system(top, bottom))
    for x in np.random.default_rng(1).normal(size=(20, 4, 4)):
        m, rows = x + x.T, np.empty((4, 4))
        matrices.diagonalise(m, rows)
        assert rows @ (x + x.T) @ rows.T == pytest.approx(
            np.diag(sorted(np.linalg.eigvalsh(x + x.T), key=abs)), abs=1e-9
        )
        light, heavy, u, v = singular(tuple(x[0, :2]), tuple(x[1, :2]))
        assert (heavy, abs(light)) == pytest.approx(np.linalg.svd(x[:2, :2])[1])
        assert np.array(u) @ x[:2, :2] @ np.array(v) == pytest.approx(light)
