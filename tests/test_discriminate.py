from math import sqrt
from pathlib import Path

import numpy as np
import pytest

from sutra.errors import InputError
from sutra.models.kinds.formula import FormulaModel
from sutra.models.model import Variation
from sutra.report.summaries import summarise
from tests.helpers import ROOT, checksums, formula

ORIGIN = formula({"u": "1 + 0*s", "v": "1 + s"}, s=(-0.5, 0.5))  # a segment of the line u = 1


def against(other, search=None, **settings):
    return {
        "discriminate": {"models": ["line", "other"], **settings},
        "search": search or {"max_evaluations": 15_000},
        "models": {"line": ORIGIN, "other": other},
    }


def said(record):
    return " ".join(x for x in summarise(record).blocks if isinstance(x, str))


CHI = {"measure": "chi2", "uncertainties": 1}
PLANE = {"x": (0, 5), "y": (0, 5)}


@pytest.mark.parametrize("seed", range(3))
def test_a_minimum_on_a_curved_constraint(run, seed):
    disc = formula({"u": "x", "v": "y"}, ["(x - 3)**2 + (y - 3)**2 < 1"], **PLANE)
    record = run(against(disc, **CHI) | {"seed": seed})
    assert record.result["delta"] == pytest.approx(sqrt(2**2 + 1.5**2) - 1, rel=1e-4)
    held = " ".join(record.result["pairs"][0]["held_by"])
    assert "s at its upper bound" in held
    assert "< 1" in held


@pytest.mark.parametrize("seed", range(10))
def test_a_narrow_second_basin(run, seed):
    wide = "0.5 * exp(-((x - 1)**2 + (y - 1)**2) / 4)"
    narrow = "0.9 * exp(-((x - 4.2)**2 + (y - 4.4)**2) / 0.1**2)"
    record = run(
        against(formula({"u": f"2 - max({wide}, {narrow})", "v": "1 + x/20"}, **PLANE), **CHI)
        | {"seed": seed}
    )
    assert record.result["delta"] == pytest.approx(0.1, rel=1e-3)
    assert record.table("minima")["delta"][1].as_py() == pytest.approx(0.5, rel=1e-3)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, sqrt((1 + 1.5**2) / (3**2 + 4.5**2))),
        ({"measure": "largest"}, 2 / 3),
        (
            {"measure": "chi2", "uncertainties": {"u": 0.5, "v": "10%"}},
            sqrt(2**2 + (1.5 / 0.225) ** 2),
        ),
        ({"scales": {"u": 1e9, "v": 1}}, 1 / 3),
    ],
)
def test_each_measure_at_a_known_corner(run, settings, expected):
    record = run(against(formula({"u": "2 + x", "v": "3 + y"}, **PLANE), **settings))
    assert record.result["delta"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 0.5 / sqrt(7.25)),
        ({"measure": "largest"}, 0.4),
        (CHI, 0.5),
        ({"refine": False} | CHI, 0.5),
    ],
)
def test_values_beyond_reach_count_as_the_reach(run, settings, expected):
    """Both u are beyond reach, and only the other's v is."""
    models = {
        "p": formula({"u": "5 + x", "v": "1 + 0*x"}, x=(0, 1)),
        "q": formula({"u": "9 + x", "v": "2 + x"}, x=(0, 1)),
    }
    table = {"models": ["p", "q"], "reach": {"u": 0.5, "v": 1.5}, **settings}
    record = run({"discriminate": table, "models": models})
    assert record.result["delta"] == pytest.approx(expected)
    assert "both models, so no help: u. Beyond reach in one model: v." in said(record)


def test_nobody_is_told_to_measure_what_is_beyond_reach(run):
    other = formula({"u": "9 + x", "v": "2 + y"}, **PLANE)
    record = run(against(other, reach={"u": 0.5}, which_masses=1))
    assert record.table("which_masses")["observables"].to_pylist() == ["v"]
    with pytest.raises(InputError, match=r"reach.*unknown observable"):
        run(against(other, reach={"w": 1}))


@pytest.mark.parametrize("order", [1, -1])
def test_a_benchmark_point_against_a_whole_model(run, order):
    config = against(formula({"u": "x", "v": "y"}, x=4, y=5.5), **CHI)
    config["discriminate"]["models"] = ["line", "other"][::order]
    assert run(config).result["delta"] == pytest.approx(5)


@pytest.mark.parametrize(("shift", "is_large"), [(0.1, False), (0.5, True)])
def test_theory_errors_and_traits_come_from_the_model(run, monkeypatch, shift, is_large):
    variations = {"a higher limit": Variation(shifts={"u": shift})}
    monkeypatch.setattr(FormulaModel, "variations", lambda _: variations)
    monkeypatch.setattr(FormulaModel, "traits", lambda _, x: {"u": "big" if x["u"] > 1 else "low"})
    record = run(against(formula({"u": "x", "v": "y"}, ["u > 2"], **PLANE), **CHI))
    varied = record.result["pairs"][0]["sensitivity"]
    assert varied == pytest.approx({"a higher limit": 1 + shift}, rel=1e-3)
    assert ("more than a quarter" in summarise(record).answer) == is_large
    assert "differ in kind: the u is low in line, and big in other" in said(record)


def test_the_papers_delta_is_refused_for_mixed_signs(run):
    with pytest.raises(InputError, match="mixed signs"):
        run(against(formula({"u": "x - 2", "v": "y"}, **PLANE)), out=Path("refused"))
    assert not Path("refused").exists()


def test_no_allowed_pair(run):
    record = run(
        against(formula({"u": "x", "v": "y"}, ["x + y > 11"], **PLANE), {"max_evaluations": 2000})
    )
    assert not record.result["found"]
    assert len(record.table()) == 0
    assert "No pair" in summarise(record).answer


def test_a_region_too_small_to_sample_is_still_found(run):
    dot = formula({"u": "x", "v": "y"}, ["(x - 3)**2 + (y - 1)**2 < 1e-4"], **PLANE)
    assert run(against(dot, **CHI)).result["delta"] == pytest.approx(1.99, rel=1e-3)


def test_each_stage_only_improves_on_the_one_before(run):
    other, search = (
        formula({"u": "2 + x", "v": "y"}, **PLANE),
        {"method": "ga-real", "generations": 2, "runs": 3},
    )
    stages = [{"cross_pair": False, "refine": False}, {"refine": False}, {}]
    records = [run(against(other, search, **settings)) for settings in stages]
    assert records[0].result["delta"] > records[1].result["delta"] > records[2].result["delta"]
    assert [len(record.table()) for record in records] == [3, 3, 3]


def test_three_models_give_a_matrix(run):
    config = against(formula({"u": "2 + x", "v": "y"}, **PLANE), {"max_evaluations": 2000}, **CHI)
    config["models"]["third"] = formula({"u": "-3 - z", "v": "1 + 0*z"}, z=(0, 1))
    config["discriminate"]["models"].append("third")
    record = run(config)
    matrix = np.array([column.to_numpy() for column in record.table("matrix").columns[1:]])
    assert matrix == pytest.approx(np.array([[0, 1, 4], [1, 0, 5], [4, 5, 0]]), abs=1e-4)
    assert "closest of 3 pairs" in summarise(record).answer


def two(a, b, budget=15_000, **settings):
    table = {"models": ["a", "b"], **settings}
    search = {"max_evaluations": budget}
    return {"discriminate": table, "search": search, "models": {"a": a, "b": b}}


@pytest.mark.parametrize(("lowest", "overlap"), [(3, False), (1.41, True)])
def test_a_large_observable_cannot_hide_a_small_one(run, lowest, overlap):
    a, b = (
        formula({"big": "m", "small": small}, m=(1e9, 2e9), x=ends)
        for small, ends in (("x", (1, 2)), ("x^2", (lowest, 4)))
    )
    record = run(two(a, b, 4000))
    assert record.result["overlap"] == overlap
    assert ("no overlap: small differs" in said(record)) != overlap


def test_an_integer_model_overlaps_itself(run):
    whole = {f"x{i}": {"min": 1, "max": 30, "scale": "integer"} for i in range(5)}
    a = formula({f"o{i}": f"x{i} + 2 * x{(i + 1) % 5}" for i in range(5)}, **whole)
    assert run(two(a, a)).result["overlap"]


def test_an_overlap_on_an_island_that_no_sample_hits(run):
    plane = {"x": (1, 2), "y": (1, 2)}
    a = formula({"u": "x", "v": "y"}, ["x < 1.3 or (x - 1.8)^2 + (y - 1.5)^2 < 1e-8"], **plane)
    assert run(two(a, formula({"u": "x", "v": "y"}, ["x > 1.7"], **plane), 4000)).result["overlap"]


@pytest.mark.parametrize("settings", [{}, {"observables": ["u", "v"]}])
def test_each_pair_compares_what_its_own_models_share(run, settings):
    a, b = (formula({"u": "x", "v": v}, x=(1, 2)) for v in (10, 20))
    config = two(a, b, 500, **settings)
    config["models"] |= {"c": formula({"u": "x"}, x=5), "d": formula({"u": "x"}, x=7)}
    config["discriminate"]["models"] += ["c", "d"]
    record = run(config)
    deltas = [pair["delta"] for pair in record.result["pairs"]]
    assert deltas == pytest.approx([10 / sqrt(916), 3 / 7, 5 / 9, 3 / 7, 5 / 9, 1 / 6])
    assert [pair["left_out"] for pair in record.result["pairs"][:2]] == [[], ["v"]]
    assert "do not share them: v." in said(record)
    assert checksums(run(record.directory / "config.toml")) == checksums(record)


def test_a_model_may_have_its_own_observable_called_side(run, monkeypatch):
    monkeypatch.setattr(FormulaModel, "own_columns", ("side",))
    a, b = (formula({"side": value}, x=(1, 2)) for value in ("x", "x + 2"))
    record = run(two(a, b, 500))
    assert record.result["delta"] == pytest.approx(1 / 5)
    assert {"side", "model.side"} <= set(record.table("footprints").column_names)


def test_the_best_set_is_minimised_afresh(run):
    """Each observable overlaps alone; u and v lie on lines that stay apart, and w adds nothing."""
    models = {
        "p": formula({"u": "x", "v": "x", "w": "z"}, x=(1, 2), z=(1, 2)),
        "q": formula({"u": "x", "v": "1.21 * x", "w": "z"}, x=(1, 2), z=(1, 2)),
    }
    record = run({"discriminate": {"models": ["p", "q"], "which_masses": 2}, "models": models})
    one, two = record.table("which_masses").to_pylist()
    assert one["overlap"]
    assert (two["observables"], two["settled"]) == ("u v", True)
    assert two["difference"] == pytest.approx(0.2 / 2.1, rel=0.01)


@pytest.mark.parametrize(
    ("name", "known"), [("gut_vs_euf", 128.4), ("mir_vs_euf", 254.2), ("mir_vs_gut", 96.0)]
)
def test_the_closest_pairs_known_from_softsusy_are_found(run, name, known):
    record = run(ROOT / "configs" / f"{name}.toml")
    assert record.result["fitness"] == pytest.approx(known, rel=0.01)
    assert record.result["evaluations"] <= 15_000
    varied = record.result["pairs"][0]["sensitivity"]
    assert varied["m_h limits lower by m_h_error"] <= record.result["delta"] * 1.001
    assert varied["m_h limits higher by m_h_error"] >= record.result["delta"] * 0.999
    assert ("spread between" in " ".join(map(str, summarise(record).blocks))) == (
        name == "mir_vs_euf"
    )


def test_a_theory_error_that_empties_the_best_basins_is_followed_into_others(run):
    def closest(**keys):
        keys |= {"higgs_mass": "fixed-order", "constraints": {"ccb": False}}
        models = {"gmsb": keys, "amsb": keys}
        return run({"discriminate": {"models": list(models)}, "models": models}, seed=9200).result

    varied = closest()["pairs"][0]["sensitivity"]["Q halved"]
    assert varied == pytest.approx(closest(scale_factor=0.5)["delta"], rel=0.1)


def test_a_model_overlaps_itself(run):
    record = run(ROOT / "configs" / "control.toml")
    assert record.result["delta"] <= 1e-7
    assert "overlap" in summarise(record).answer
    sides = record.table("footprints")["m32"].to_numpy()
    assert len(set(sides)) == len(sides)


def test_one_seed_gives_one_set_of_tables(run):
    first, second = (run(ROOT / "configs" / "smoke.toml", workers=n) for n in (1, 2))
    assert checksums(first) == checksums(second) == checksums(run(first.directory / "config.toml"))
    assert checksums(first) != checksums(run(ROOT / "configs" / "smoke.toml", seed=0))
