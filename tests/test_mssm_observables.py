"""The resummed Higgs mass, and what else is computed from a spectrum."""

import numpy as np
import pytest
from scipy.integrate import quad

from sutra.physics.mssm.kernels.observables.muon_two_loop import pseudoscalar_loop
from tests.helpers import DATA, model, parameters_in, point, read_columns
from tests.kernels import in_lanes

f_ps = in_lanes(lambda x: (pseudoscalar_loop(x[0]),))

CMSSM = {"m0": 500, "m12": 800, "a0": -900, "tan_beta": 20, "sign_mu": 1}
GMSB = {"lambda_susy": 1e5, "m_mess": 2e5, "n5": 3, "tan_beta": 30, "sign_mu": 1}


def degenerate(mass, **changes):
    """A pMSSM point in which all masses are equal."""
    names = ["mu", "m_a_pole", "M1", "M2", "M3", *(f"m{x}_{i}" for x in "QUDLE" for i in (1, 3))]
    values = dict.fromkeys(names, mass) | {"A_t": 0, "A_b": 0, "A_tau": 0, "tan_beta": 10} | changes
    return point(**dict(zip(values, np.broadcast_arrays(*values.values()), strict=True)))


def test_a_nearly_massless_bino_has_a_mass_that_is_linear_in_m1():
    m1 = np.array([0, 1e-6, 1e-3, 0.03, 0.3, 3, 6])
    mass = model("pmssm").evaluate(degenerate(3000.0, M1=m1, mu=-3600)).values["m_neutralino1"]
    assert mass == pytest.approx(np.polyval(np.polyfit(m1[-2:], mass[-2:], 1), m1), abs=1e-4)


def test_the_higgs_mass_agrees_with_feynhiggs_and_hssusy():
    reference = read_columns(DATA / "higgs.csv")
    at_scale = {"tan_beta_scale": "high", "higgs_inputs": {"scale": "high"}}
    ours = model("pmssm", parameters={"Q": 1000}, high_scale="Q", **at_scale)
    given = reference | {"tan_beta": reference["tan_beta_q"], "Q": reference["scale"]}
    values = ours.evaluate(parameters_in(given, ours)).values
    error = np.abs(values["m_h"] - reference["m_h_feynhiggs"])
    assert np.isfinite(error).mean() > 0.95
    assert np.nanmedian(error) < 0.4
    assert np.nanpercentile(error, 95) < 1.0
    assert np.mean(error < values["m_h_error"]) > 0.9
    heavy = reference["scale"] >= 1000  # HSSUSY has no terms of order v^2/Q^2
    assert np.nanmedian(np.abs(values["m_h"] - reference["m_h_hssusy"])[heavy]) < 0.15


def test_the_higgs_mass_of_the_cmssm():
    reference, cmssm = read_columns(DATA / "higgs_cmssm.csv"), model("cmssm")
    values = cmssm.evaluate(parameters_in(reference, cmssm)).values
    assert values["m_h"] == pytest.approx(reference["m_h_feynhiggs"], abs=0.6)


def test_the_higgs_mass_is_smooth_from_300_gev_to_100_tev():
    mass = np.geomspace(300, 1e5, 300)
    m_h = model("pmssm").evaluate(degenerate(mass, A_t=mass)).values["m_h"]
    assert (np.diff(m_h) > 0).all()
    assert np.abs(np.diff(m_h, 2)).max() < 0.004


def test_no_hole_opens_where_the_running_m_a_at_mz_passes_through_zero():
    mass = np.linspace(1150, 1230, 400)
    assert (model("pmssm").evaluate(degenerate(mass, A_t=mass)).status == 0).all()


def test_resummation_changes_little_where_logarithms_are_small():
    resummed, fixed = (
        model("pmssm", higgs_mass=x).evaluate(degenerate(400, m_a_pole=[100, 130, 200, 400])).values
        for x in ("resummed", "fixed-order")
    )
    assert resummed["m_h"] == pytest.approx(fixed["m_h"], abs=1.5)
    assert resummed["m_hh"] == pytest.approx(fixed["m_hh"], abs=1.5)


def test_the_w_mass_and_the_muons_moment_decouple():
    values = model("pmssm").evaluate(degenerate([300, 1000, 3000, 30000], tan_beta=30)).values
    # the Standard Model's prediction for these inputs, which moves by 0.5 MeV for each GeV of m_h
    shift = values["m_w"] - (80.352 - 0.00046 * (values["m_h"] - 125))
    assert shift[0] > 0.02
    assert (np.diff(shift) < 0).all()
    assert abs(shift[-1]) < 1e-3
    # 13e-10 tan(beta) (100 GeV/m)^2 is the rule of thumb of hep-ph/0609168
    assert values["delta_amu"][1:3] == pytest.approx([3.9e-10, 4.3e-11], rel=0.1)


@pytest.mark.parametrize("z", [0.01, 0.2499, 0.25, 0.2501, 3, 1000])
def test_the_barr_zee_function_equals_its_integral(z):
    integral = quad(lambda x: np.log(x * (1 - x) / z) / (x * (1 - x) - z), 0, 0.5, limit=200)[0]
    assert f_ps(z)[0] == pytest.approx(2 * z * integral, rel=1e-6)


def test_the_muons_trilinear_term_counts_by_default():
    inputs = point(**CMSSM | {"m0": 100, "a0": -2000, "tan_beta": 3})
    default, without = (
        model("cmssm", **table).evaluate(inputs).values["delta_amu"]
        for table in ({}, {"muon_trilinear": False})
    )
    assert default > 1.1 * without > 0


def test_the_lightest_sparticle_and_its_nature():
    pmssm = model("pmssm")
    light = {"M1": [200, 900, 900, 900], "M2": [900, 200, 900, 900], "mu": [900, 900, -200, 900]}
    values = pmssm.evaluate(degenerate(2000, **light, mE_3=[900, 900, 900, 300])).values
    fractions = np.array([values[f"{x}_fraction"] for x in ("bino", "wino", "higgsino")])
    assert fractions[:, :3] == pytest.approx(np.eye(3), abs=0.02)
    assert fractions.sum(axis=0) == pytest.approx(1)
    assert values["lsp"].tolist() == [1000022, 1000022, 1000022, 1000015]
    assert values["m_lsp"][3] == values["m_stau1"][3]
    traits = pmssm.traits({name: x[2] for name, x in values.items()})
    assert traits == {
        "lightest sparticle": "the neutralino",
        "lightest neutralino": "mostly higgsino",
    }
    assert "m_gravitino" not in values


def test_the_gravitino_of_gauge_mediation():
    gmsb = model("gmsb", gauge_mediation={"c_grav": 2})
    values = {name: x[0] for name, x in gmsb.evaluate(point(**GMSB)).values.items()}
    assert values["m_gravitino"] == pytest.approx(2 * 2.37e-19 * 1e5 * 2e5, rel=1e-3)
    assert (values["lsp"], values["m_lsp"]) == (1000039, values["m_gravitino"])
    assert gmsb.traits(values)["lightest sparticle"] == "the gravitino (then the stau)"


def test_large_trilinear_terms_break_charge_or_colour():
    """The bound is sqrt(6) m for stops, as mHu2 + mu^2 is small, and 3 m for staus."""
    pmssm = model("pmssm", constraints=["ccb < 1"])
    points = pmssm.evaluate(degenerate(2000, A_t=[4700, 5100, 0, 0], A_tau=[0, 0, 5800, 6200]))
    assert points.allowed.tolist() == [True, False, True, False]


def test_a_models_own_name_stands_in_place_of_an_observable():
    mine = model("cmssm", definitions={"scale": "m0"}, soft={"mHu2": "scale**2"})
    assert "scale" not in mine.observables
