"""Kernels are plain Python until something compiles them, so they are called directly here."""

from math import log, pi, sqrt
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad

from sutra.numerics import loops, matrices, special, sunrise
from sutra.physics.mssm.kernels.observables.muon_one_loop import (
    chargino_functions,
    neutralino_functions,
)
from sutra.physics.mssm.kernels.running.boundary import messenger_thresholds
from tests.kernels import compiled

LN_Q2 = log(500.0**2)
sizes = st.floats(1, 4).map(lambda exponent: 10**exponent)


def mass(m):
    state = SimpleNamespace()
    loops.set_mass(state, m, LN_Q2)
    return state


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
    s, x, y = p * p, mass(m1), mass(m2)
    b = loops.b0(s, x, y)
    assert b == pytest.approx(-feynman_integral(lambda t: 1, s, x.sq, y.sq), abs=1e-6)
    assert loops.b1(s, x, y, b) == pytest.approx(
        -feynman_integral(lambda t: t, s, x.sq, y.sq), abs=1e-6
    )


@pytest.mark.parametrize("ratio", [1e-6, 0.0499, 0.0501])
def test_b0_of_equal_masses_on_both_sides_of_its_series(ratio):
    m = mass(700.0)
    expected = -feynman_integral(lambda t: 1, ratio * m.sq, m.sq, m.sq)
    assert loops.b0(ratio * m.sq, m, m) == pytest.approx(expected, abs=1e-13)


def test_a_photon_stays_massless():
    m = mass(173.0)
    b = loops.b0(0.0, m, m)
    assert loops.b22_tilde(0.0, m, m, b) == pytest.approx(0, abs=1e-8)
    assert 2 * loops.loop_h(0.0, m, m, b) + 4 * m.sq * b == pytest.approx(0, abs=1e-8)


@given(sizes, sizes, sizes)
def test_c0_at_rest_equals_its_euclidean_integral(a, b, c):
    def integrand(u):
        k = np.exp(u)
        return -k * k / ((k + a * a) * (k + b * b) * (k + c * c))

    expected = quad(integrand, -10, 50, epsabs=0, limit=200)[0]
    assert loops.c0_at_rest(mass(a), mass(b), mass(c)) == pytest.approx(expected, rel=1e-5)


@given(st.floats(-50, 0.999))
def test_dilogarithm(x):
    assert special.dilog(x) == pytest.approx(float(mpmath.polylog(2, x).real), abs=1e-13)


@given(st.floats(1e-6, 2 * pi - 1e-6))
def test_clausen_function(angle):
    assert special.clausen(angle) == pytest.approx(float(mpmath.clsin(2, angle)), abs=1e-13)


def test_vacuum_integral_in_its_closed_limits():
    m, zero = mass(300.0), mass(0.0)
    x, ln = m.sq, m.ln
    assert sunrise.sunrise(zero, m, m) == pytest.approx(x * (-(ln**2) + 4 * ln - 5))
    assert sunrise.sunrise(zero, zero, m) == pytest.approx(
        x * (-(ln**2) / 2 + 2 * ln - 2.5 - pi**2 / 6)
    )
    constant = 3 * sqrt(3) * float(mpmath.clsin(2, 2 * pi / 3))
    assert sunrise.sunrise(m, m, m) == pytest.approx(x * (-1.5 * ln**2 + 6 * ln - 7.5 + constant))


@given(sizes, sizes)
def test_vacuum_integral_is_continuous_across_its_threshold(a, b):
    below, above = (
        sunrise.sunrise(mass(a), mass(b), mass((a + b) * f)) for f in (1 - 1e-8, 1 + 1e-8)
    )
    assert below == pytest.approx(above, abs=1e-5 * (a + b) ** 2)


def test_messenger_functions_at_the_end_of_their_range():
    g, f = messenger_thresholds(1 - 1e-9)
    assert (g, f) == pytest.approx((log(4), log(4) + log(4) ** 2 / 2 - pi**2 / 6), abs=1e-6)


@pytest.mark.parametrize(
    ("functions", "edge"),
    [(messenger_thresholds, 0.01), (neutralino_functions, 1.01), (chargino_functions, 0.99)],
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
