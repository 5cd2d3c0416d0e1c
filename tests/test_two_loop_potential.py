"""The two-loop effective potential in limits that are known."""

from math import log, pi, sqrt

import numpy as np
import pytest

from sutra.numerics.loops import KAPPA, set_mass
from sutra.numerics.records import layout
from sutra.physics.mssm.kernels.ewsb import two_loop
from sutra.physics.mssm.kernels.tree.masses import set_quantum_numbers
from sutra.physics.mssm.kernels.tree.particles import BOTTOM, TAU, TOP, Tree
from tests.kernels import compiled

Q = 3000.0
potential = compiled(two_loop.potential)


def gaugeless(g3, yukawas, soft, trilinear=0.0):
    """With mu = 0, massless Higgs bosons, and one mass for the gluino and the sfermions."""
    t = np.zeros(1, layout(Tree)).view(np.recarray)[0]
    set_quantum_numbers(t)
    t.ln_q2, t.g3 = 2 * log(Q), g3
    for states in (t.even, t.odd, t.charged):
        for state, direction in zip(states, np.eye(2), strict=True):
            state.d, state.u = direction * ((1, 1) if states is t.even else (-1, 1))
            set_mass(state.mass, 0.0, t.ln_q2)
    for mass, value in ((t.massless, 0.0), (t.charginos[0].mass, 0.0), (t.gluino, soft)):
        set_mass(mass, value, t.ln_q2)
    for k in range(4):
        f = t.flavours[k]
        f.y, f.soft_left, f.soft_right = yukawas.get(k, 0.0), soft**2, soft**2
        f.a = f.y * trilinear
    return t


@pytest.mark.parametrize(("fermion", "g3"), [(TOP, 1.1), (TOP, 0), (BOTTOM, 1.1), (TAU, 0)])
def test_the_vacuum_energy_vanishes_with_unbroken_supersymmetry(fermion, g3):
    one_term = KAPPA**2 * 170.0**4
    assert abs(potential(gaugeless(g3, {fermion: 1.0}, 0.0), 240.0, 240.0)) < 1e-9 * one_term


@pytest.mark.parametrize("r", [-2.0, 0.0, 1.0, 2.4])
def test_heavy_stops_give_the_known_strong_threshold_of_the_quartic_coupling(r):
    """arXiv:1407.4081, eq. 36, with all masses equal to Q and r = X_t/Q."""
    v, step = 100.0, 0.05
    strong = [
        sum(sign * potential(gaugeless(g3, {TOP: 1.0}, Q, r * Q), 1.0, v * sqrt(1 + i * step))
            for sign, g3 in ((1, 1.0), (-1, 0.0)))
        for i in (-1, 0, 1)
    ]  # fmt: skip
    curvature = 4 * (strong[0] - 2 * strong[1] + strong[2]) / (step * v * v) ** 2
    ln = log(v**2 / 2 / Q**2)
    standard_model = 16 * KAPPA**2 * (3 * ln**2 + ln)
    top_shift = 4 / 3 * KAPPA * (r - 1) * 12 * KAPPA * (2 * r**2 - r**4 / 6 - 2 * ln - 1)
    known = (-12 * r - 6 * r**2 + 14 * r**3 + r**4 / 2 - r**5) / (96 * pi**4)
    assert curvature - standard_model + top_shift == pytest.approx(known, abs=5e-5)
