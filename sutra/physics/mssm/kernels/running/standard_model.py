"""The Standard Model between the top quark's mass and the sparticles', in the MS-bar scheme.

The equations are those of Buttazzo and others, arXiv:1307.3536: two loops, and three without
the electroweak couplings. Their quartic coupling is half of ours, with which the tree-level Higgs
mass is v sqrt(quartic).
"""

from math import sqrt
from typing import NamedTuple

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.loops import KAPPA
from sutra.numerics.ode import dormand_prince
from sutra.numerics.records import Vector, vector
from sutra.physics.mssm.kernels.interface import Measured


@vector
class Squares(Vector):
    """The squares of the gauge and Yukawa couplings, and the quartic coupling itself."""

    hypercharge: float
    weak: float
    strong: float
    top: float
    bottom: float
    tau: float
    quartic: float


class Electroweakinos(NamedTuple):
    present: float  # 1 above their masses, and 0 below
    sin_sq_2beta: float


@inlined
def fermi_vev(sm: Measured) -> float:
    return 1 / sqrt(sqrt(2) * sm.g_fermi)


@kernel
def couplings_at_top_mass(sm: Measured) -> Squares:
    """With a guess of the quartic coupling, which enters the others' running only at two loops.

    In m_t and alpha_s this interpolates the matching of HSSUSY (arXiv:1710.03760), and holds in
    `RESUMMED_RANGES`. The other inputs enter as they do at tree level.
    """
    t, a, per_vev = sm.m_t - 172.6, (sm.alpha_s - 0.118) / 0.001, 246.22 / fermi_vev(sm)
    electroweak = per_vev * sm.m_z / 91.1879
    return Squares(
        (0.35853 * electroweak) ** 2,
        (0.64775 * electroweak) ** 2,
        (1.16339 - 0.00046 * t + 0.00448 * a) ** 2,
        ((0.93170 + 0.00556 * t - 0.00064 * a) * per_vev) ** 2,
        (0.01554 * per_vev * sm.m_b / 4.186) ** 2,
        (0.01001 * per_vev * sm.m_tau / 1.77693) ** 2,
        0.25,
    )


@kernel
def higgs_pole_mass(sm: Measured, quartic: float) -> float:
    """From the quartic coupling at the top quark's mass, by the same interpolation."""
    tree = fermi_vev(sm) * sqrt(quartic)
    return tree + 1.267 - 0.003 * (tree - 125) + 0.014 * (sm.m_t - 172.6)


@kernel
def electroweakino_term(c: Squares, quartic: float, sin_sq_2beta: float) -> float:
    """What they add to 16 pi^2 d(quartic)/d(ln Q) (from arXiv:1407.4081, eq. 12)."""
    g1, g2 = c.hypercharge, c.weak
    return 2 * quartic * (3 * g2 + g1) - (5 - 2 * sin_sq_2beta) * g2**2 - 2 * g2 * g1 - g1**2


@inlined
def _quartic_slope(c: Squares) -> float:
    """16 pi^2 d(lambda)/d(ln Q^2), for the paper's lambda."""
    g1, g2, g3, top, bottom, tau, quartic = c
    h = 0.5 * quartic
    one = h * (12 * h + 6 * top + 6 * bottom + 2 * tau - 9 / 2 * g2 - 3 / 2 * g1)
    one += -3 * top**2 - 3 * bottom**2 - tau**2 + 9 / 16 * g2**2 + 3 / 16 * g1**2 + 3 / 8 * g2 * g1
    two = (
        h * h * (-156 * h - 72 * top + 54 * g2 + 18 * g1)
        + h * top * (-3 / 2 * top + 40 * g3 + 45 / 4 * g2 + 85 / 12 * g1)
        + h * (-73 / 16 * g2**2 + 629 / 48 * g1**2 + 39 / 8 * g2 * g1)
        + top**2 * (15 * top - 16 * g3 - 4 / 3 * g1)
        + top * (-9 / 8 * g2**2 - 19 / 8 * g1**2 + 21 / 4 * g2 * g1)
        + (915 * g2**3 - 379 * g1**3 - 289 * g2**2 * g1 - 559 * g2 * g1**2) / 96
    )
    three = (
        h**2 * (6011.35 * h**2 + 873 * h * top + 1768.26 * top**2 + 160.77 * top * g3)
        + h * top * (-223.382 * top**2 - 662.866 * top * g3 + 356.968 * g3**2)
        + top**2 * (-243.149 * top**2 + 250.494 * top * g3 - 50.201 * g3**2)
    )
    return one + KAPPA * (two + KAPPA * three)


@kernel
def _slope(c: Squares, inos: Electroweakinos) -> Squares:
    """d/d(ln Q). Beyond one loop, the small coupling of b has only QCD, and the tau's nothing."""
    g1, g2, g3, top, bottom, tau, quartic = c
    u1 = 41 / 6 + KAPPA * (199 / 18 * g1 + 9 / 2 * g2 + 44 / 3 * g3 - 17 / 6 * top)
    su2 = -19 / 6 + KAPPA * (3 / 2 * g1 + 35 / 6 * g2 + 12 * g3 - 3 / 2 * top)
    su3 = -7 + KAPPA * (11 / 6 * g1 + 9 / 2 * g2 - 26 * g3 - 2 * top)
    su3 += KAPPA**2 * (65 / 2 * g3**2 + top * (15 * top - 40 * g3))
    higgs = 3 * top + 3 * bottom + tau - 9 / 4 * g2 + inos.present * (3 * g2 + g1) / 2
    quark = higgs - 8 * g3 - KAPPA * g3**2 * (108 + 619.35 * KAPPA * g3)
    top_two_loop = (
        top * (-12 * top - 6 * quartic + 36 * g3 + 225 / 16 * g2 + 131 / 16 * g1)
        + 3 / 2 * quartic**2 + g3 * (9 * g2 + 19 / 9 * g1)
        - 23 / 4 * g2**2 + 1187 / 216 * g1**2 - 3 / 4 * g2 * g1
    )  # fmt: skip
    top_three_loop = top * (top * (58.6028 * top + 99 * quartic - 157 * g3) + 363.764 * g3**2)
    top_loops = KAPPA * (top_two_loop + KAPPA * top_three_loop)
    ino_term = inos.present * electroweakino_term(c, quartic, inos.sin_sq_2beta)
    return 2 * KAPPA * Squares(
        g1 * g1 * (u1 + 2 / 3 * inos.present),
        g2 * g2 * (su2 + 2 * inos.present),
        g3 * g3 * su3,
        top * (quark + 3 / 2 * (top - bottom) - 17 / 12 * g1 + top_loops),
        bottom * (quark + 3 / 2 * (bottom - top) - 5 / 12 * g1),
        tau * (higgs + 3 / 2 * tau - 15 / 4 * g1),
        2 * _quartic_slope(c) + 0.5 * ino_term,
    )  # fmt: skip


_step = dormand_prince(_slope)


@kernel
def run_standard_model(c: Squares, span: float, inos: Electroweakinos) -> Squares:
    """Over this difference of ln Q. A fixed number of steps keeps the result smooth."""
    for _ in range(2):
        c = _step(c, 0.5 * span, inos)
    return c
