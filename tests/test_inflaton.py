import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sutra.errors import InputError
from tests.helpers import DATA, model, parameters_in, read_columns

CLASSES = ("polynomial", "cosine", "exponential")


def single(potential, **settings):
    own = model("v", kind="inflaton", potential=potential, **settings)
    found = own.evaluate({})
    values = {name: column[0] for name, column in found.values.items()}
    return values | {"status": own.statuses[found.status[0]], "allowed": found.allowed[0]}


@pytest.mark.parametrize("mode", ["grid", "exact"])
@pytest.mark.parametrize("name", CLASSES)
def test_reference_potentials(name, mode):
    """The first rows are the paper's examples."""
    reference, own = read_columns(DATA / f"{name}.csv"), model(name, mode=mode, data="paper")
    parameters = parameters_in(reference, own)
    found, status = own.evaluate(parameters), reference[f"{mode}_status"]
    expected = [x.replace("_", "-") if x.startswith("no_") else "ok" for x in status]
    assert [own.statuses[i] for i in found.status] == expected
    assert found.allowed.tolist() == (status == "viable").tolist()
    assert own.fitness(parameters).tolist() == found.values["fitness"].tolist()
    for key in (key for key in own.observables if f"{mode}_{key}" in reference):
        wanted = reference[f"{mode}_{key}"]
        rows = ~np.isnan(wanted) & ((status == "viable") | (mode == "grid") | (key == "fitness"))
        tolerance = 1e-9 if mode == "grid" else 1e-3 if key in ("N_total", "fitness") else 1e-6
        is_absolute = key.startswith("phi") or key == "fitness"
        limits = {"rtol": 0, "atol": tolerance} if is_absolute else {"rtol": tolerance}
        np.testing.assert_allclose(found.values[key][rows], wanted[rows], err_msg=key, **limits)


def test_the_quadratic_potential():
    v = single("1e-11 * phi**2", data="paper")
    squared = 16 + 4 * v["N_star"]
    assert (v["phi_e"], v["phi_star"] ** 2) == pytest.approx((4, squared))
    assert (v["n_s"], v["r"]) == pytest.approx((1 - 8 / squared, 32 / squared))
    assert v["alpha_s"] == pytest.approx(-32 / squared**2)
    assert v["A_s"] == pytest.approx(1e-11 * squared**2 / (48 * np.pi**2))


def test_starobinsky():
    v = single("(1 - exp(-sqrt(2/3) * phi))**2", normalise=True)
    y, end = np.exp(np.sqrt(2 / 3) * v["phi_star"]), 1 + 2 / np.sqrt(3)
    assert v["N_star"] == pytest.approx(0.75 * (y - end - np.log(y / end)))
    assert v["r"] == pytest.approx(64 / (3 * (y - 1) ** 2))
    assert v["A_s"] == pytest.approx(2.1e-9, rel=1e-3)
    assert v["allowed"]


@pytest.mark.parametrize("f", [5, 7, 15])
def test_natural_inflation(f):
    v = single(f"1e-9 * (1 + cos(phi / {f}))")
    assert v["phi_m"] == pytest.approx(np.pi * f)
    sines = np.abs(np.sin(np.array([v["phi_e"], v["phi_star"]]) / (2 * f)))
    assert v["N_star"] == pytest.approx(2 * f**2 * np.log(sines[0] / sines[1]))


def test_a_hilltop_without_its_minimum():
    v = single("1 - (phi / 15)**4", normalise=True)
    x, end = v["phi_star"], v["phi_e"]
    assert v["N_star"] == pytest.approx(15**4 / 8 * (x**-2 - end**-2) + (x**2 - end**2) / 8)
    assert single("1 - (phi / 15)**4", hilltop=False)["status"] == "no-vacuum"


@pytest.mark.parametrize("mode", ["grid", "exact"])
@pytest.mark.parametrize(
    ("potential", "status"),
    [
        ("1e-10", "no-vacuum"),
        ("1e-10 * phi", "no-vacuum"),
        ("1e-10 * phi**3", "no-vacuum"),
        ("1e-30 * exp(phi + cos(phi))", "no-vacuum"),
        ("exp(phi**4)", "not-finite"),
        ("sqrt(phi)", "not-finite"),
        ("1e-11 * phi**2 + 1e-25 / (phi - 3.05)", "pole"),
        ("1e-11 * phi**2 + 1e-25 / (phi + 20.05)**2", "pole"),
        ("phi**2 / (phi**2 - 6.1 * phi + 9.3025)", "pole"),
    ],
)
def test_bad_potentials_get_a_status(potential, status, mode):
    v = single(potential, mode=mode)
    assert (v["status"], v["allowed"]) == (status, False)


def test_oscillations_between_the_nodes_are_not_mistaken_for_a_vacuum():
    assert single("phi * cos(phi**4)")["status"] == "unresolved"


@pytest.mark.parametrize(
    "same",
    [
        "1e-10 * (sinh(phi / 3) / cosh(phi / 3))**2",
        "1e-10 * (1 - 1 / cosh(phi / 3)**2)",
        "1e-10 * sin(atan(sinh(phi / 3)))**2",
        "1e-10 * abs(tanh(phi / 3))**1.5 * sqrt(abs(tanh(phi / 3)))",
        "1e-10 * ((2**(phi / 1.5 / log(2)) - 1) / (e**(phi / 1.5) + 1))**2",
        "1e-10 * tanh(asinh(sinh(phi / 3)))**2 + 3e-10",
    ],
)
def test_one_potential_written_in_many_ways(same):
    first, second = single("1e-10 * tanh(phi / 3)**2"), single(same)
    for key in ("n_s", "r", "A_s", "alpha_s", "excursion"):
        assert second[key] == pytest.approx(first[key], rel=1e-5)


@given(st.floats(-20, 20), st.sampled_from([-1, 1]))
def test_shifts_and_reflections_change_no_observable(shift, sign):
    x = f"({sign} * (phi - {shift!r}))"
    moved, plain = (single(f"1e-10 * (1 - exp(-0.5 * {y}))**2") for y in (x, "phi"))
    assert [moved[k] for k in ("n_s", "r", "A_s")] == pytest.approx(
        [plain[k] for k in ("n_s", "r", "A_s")]
    )


def test_ones_own_windows():
    starobinsky = {"potential": "(1 - exp(-sqrt(2/3) * phi))**2", "normalise": True}
    assert not single(**starobinsky, data="act-dr6")["allowed"]
    assert single(**starobinsky, data={"base": "act-dr6", "efolds_offset": 68})["allowed"]
    assert not single(**starobinsky, data={"r_max": 1e-3})["allowed"]


def test_a_step_is_no_potential():
    with pytest.raises(InputError, match="not smooth"):
        single("max(phi, 1)")


def test_the_mode_equations_differ_by_the_second_order_of_slow_roll():
    """Stewart and Lyth's corrections, from our first-order n_s, r and running."""
    solved, c = read_columns(DATA / "mode_equations.csv"), np.euler_gamma + np.log(2) - 2
    for i, potential in enumerate(solved["potential"]):
        ours = single(str(potential), vacuum_window=5, field_range=30, max_excursion=25)
        epsilon = ours["r"] / 16
        eta = (ours["n_s"] - 1 + 6 * epsilon) / 2
        xi2 = 8 * epsilon * eta - 12 * epsilon**2 - ours["alpha_s"] / 2
        tilt = -(5 / 3 + 12 * c) * epsilon**2 + (8 * c - 1) * epsilon * eta + eta**2 / 3
        tilt -= (c - 1 / 3) * xi2
        ratio = 1 + 2 / 3 * (3 * c - 1) * (2 * epsilon - eta)
        assert ours["allowed"]
        assert ours["n_s"] + 2 * tilt == pytest.approx(solved["n_s"][i], abs=1e-4)
        assert ours["r"] * ratio == pytest.approx(solved["r"][i], rel=2e-3)
