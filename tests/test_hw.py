import numpy as np
import pytest

from sutra.numerics.records import layout
from sutra.physics.hw.kernels import doublets
from sutra.physics.hw.kernels.interface import M_W, M_Z, PHOTON, TOP, G, Z
from tests.helpers import DATA, model, parameters_in, point, read_columns
from tests.kernels import compiled

POINT = {"tan_beta": 3, "mu": 400, "a_t": 600, "a_b": -300, "m_sf": 350, "m2": 250}
SETS = ("tb", "other_fermions", "stop_sbottom", "other_sfermions", "ino")


def loops(top=None, uv_pole=0.0, d_terms=1.0, **changes):
    """The form factors of each set of graphs, by boson."""
    hw = model("hw", ino_loops=True)
    hw.shared["uv_pole"], hw.shared["d_terms"] = uv_pole, d_terms
    if top:
        hw.shared["families"][0, TOP] = top
    inputs = parameters_in(point(**POINT | changes), hw)
    found = hw.predictions(hw.prepare(inputs, 1))[0]
    return {name: found["loops"][name]["bosons"] for name in SETS}


@pytest.mark.parametrize(
    ("ino_loops", "column"), [(False, "sigma_pb"), (True, "sigma_with_ino_pb")]
)
def test_reference_points(ino_loops, column):
    reference, hw = read_columns(DATA / "hw.csv"), model("hw", ino_loops=ino_loops)
    points = hw.evaluate(parameters_in(reference, hw))
    assert points.allowed.tolist() == (reference["status"] == "allowed").tolist()
    np.testing.assert_allclose(points.values["sigma_pb"], reference[column], rtol=1e-6)
    for name in set(hw.observables) & set(reference) - {"sigma_pb"}:
        known = points.status == 0
        np.testing.assert_allclose(points.values[name][known], reference[name][known], rtol=1e-6)


@pytest.mark.parametrize("name", SETS)
def test_each_set_is_finite_and_obeys_the_ward_identity(name):
    form, shifted = loops()[name], loops(uv_pole=7.0)[name]
    for factor in "FGHE":
        np.testing.assert_allclose(shifted[factor], form[factor], rtol=1e-8)
    s, photon = 500.0**2, form[PHOTON]
    ward = photon["F"] + photon["G"] * (s + M_W**2 - 250**2) / 2 + photon["E"] * s
    assert abs(ward) < 1e-8 * abs(photon["F"])


@pytest.mark.parametrize(("m_t", "ratio"), [(3000, 1.073), (10000, 1.010)])
def test_heavy_top(m_t, ratio):
    leading = G * M_Z / 3 * 3 * G**2 * m_t**2 / (64 * np.pi**2 * M_W**2)
    found = loops(top=(m_t, 0, 2 / 3, 3))["tb"][Z]["F"].real
    assert found / leading == pytest.approx(ratio, abs=6e-4)


def test_heavy_sparticles_decouple():
    squarks = [m**2 * loops(m_sf=m)["stop_sbottom"][Z]["F"] for m in (4000, 8000)]
    inos = [m**2 * loops(mu=m, m2=0.6 * m, m_sf=2000)["ino"][Z]["F"] for m in (4000, 8000)]
    assert squarks[0] == pytest.approx(squarks[1], rel=0.02)
    assert inos[0] == pytest.approx(inos[1], rel=0.02)


def test_custodial_limit_leaves_only_h():
    form = loops(top=(100, 100, 0.5, 3), tan_beta=1)["tb"]
    assert abs(form["H"]).max() > 1e-7
    assert abs(form["F"]).max() < 1e-12
    assert abs(form["G"]).max() < 1e-17


def test_supersymmetric_limit():
    form = loops(top=(174.3, 1e-3, 2 / 3, 3), d_terms=0, m_sf=0, mu=0, a_t=0, a_b=0)
    np.testing.assert_allclose(form["tb"]["G"] + form["stop_sbottom"]["G"], -form["tb"]["H"], 1e-5)


def test_goldstone_couplings_of_inos_follow_from_those_of_the_w():
    inos = np.zeros(1, layout(doublets.Inos)).view(np.recarray)[0]
    diagonalise = compiled(lambda *arguments: doublets.diagonalise_inos(*arguments))
    cos, sin = np.cos(1.2), np.sin(1.2)
    diagonalise(inos, np.rec.array([(400.0, 250.0)], names="mu,m2")[0], cos, sin)
    for j in range(4):
        for i in range(2):
            (w_l, w_r), (y_l, y_r) = doublets.ino_couplings(inos, i, j, sin, -cos)
            up, down = inos.m_chargino[i], inos.neutralino[j, j]
            assert M_W * y_r == pytest.approx(up * w_l - down * w_r, abs=1e-7)
            assert M_W * y_l == pytest.approx(up * w_r - down * w_l, abs=1e-7)


def test_top_and_bottom_alone():
    hw = model("hw")
    inputs = point(**{k: [v] * 4 for k, v in POINT.items()} | {"tan_beta": [1, 2.5, 10, 50]})
    one_charge = hw.evaluate(parameters_in(inputs, hw)).values["sigma_tb_pb"] / 2
    assert one_charge == pytest.approx([1.70662e-4, 2.70354e-5, 1.40464e-6, 1.99115e-7], rel=5e-6)
