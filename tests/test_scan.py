import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import targets
from sutra.errors import InputError
from sutra.report.summaries import summarise
from sutra.search.sampling import reservoir
from tests.helpers import ROOT, formula

ADAPTIVE = ("vegas-scan", "mixture-scan")
CUBE = {f"x{i}": (0, 1) for i in range(4)}
PEAK = "exp(-((x0 - 0.3)**2 + (x1 - 0.4)**2 + (x2 - 0.5)**2 + (x3 - 0.6)**2) / (2 * 0.04**2))"


def scan(model, importance="f", **search):
    return {
        "scan": {"model": "m", "importance": importance},
        "search": search,
        "models": {"m": model},
    }


def test_uniform_sampling_gives_a_broad_integral_and_doubts_a_narrow_one(run):
    result = run(scan(formula({"f": "x0 * x1**2"}, **CUBE), method="random")).result
    assert abs(result["integral"] - 1 / 6) < 3 * result["integral_error"]
    narrow = run(scan(formula({"f": PEAK}, **CUBE), method="random"))
    assert "too few to trust" in str(summarise(narrow))


@pytest.mark.parametrize("method", ADAPTIVE)
def test_weights_give_a_known_integral_and_volume(run, method):
    record = run(
        scan(formula({"f": PEAK}, ["x0 + x1 < 1.5"], **CUBE), method=method, iterations=12)
    )
    result, table = record.result, record.table()
    weight, allowed = table["weight"].to_numpy(), table["allowed"].to_numpy()
    assert abs(result["integral"] - (2 * np.pi * 0.04**2) ** 2) < 3 * result["integral_error"]
    assert abs(result["volume"] - 7 / 8) < 3 * result["volume_error"]
    assert weight @ table["importance"].to_numpy() == pytest.approx(result["integral"])
    assert weight[allowed].sum() == pytest.approx(result["volume"])
    assert weight.sum() == pytest.approx(1, abs=0.1)
    assert len(table) == result["evaluations"] == 24_000


@pytest.mark.parametrize("make", [targets.modes, targets.ridge, targets.ring, targets.valley])
def test_the_mixture_covers_every_part(run, make):
    target = make(16)
    table = run(scan(target.model(), iterations=12)).table()
    is_hit = table["q"].to_numpy() < target.hit
    cube = np.column_stack([table[f"x{i}"] for i in range(16)])
    assert is_hit.mean() > 0.35
    assert target.covered(cube[is_hit]) == target.parts


def test_a_target_spreads_points_over_all_that_reaches_it(run):
    table = run(scan(formula({"f": PEAK}, **CUBE), target=1e-6, iterations=12)).table()
    last = table["f"].to_numpy()[table["iteration"].to_numpy() == 12]
    assert (last > 1e-6).mean() > 0.5
    assert np.median(last[last > 1e-6]) < 1e-2


@pytest.mark.parametrize("method", ADAPTIVE)
@pytest.mark.parametrize("factor", ["1e-200", "1e200"])
def test_the_scale_of_the_importance_does_not_matter(run, method, factor):
    model = formula({"f": "exp(-(x0 / 0.2)**2)"}, **CUBE)
    plain, scaled = (
        run(scan(model, g, method=method, iterations=4)).result for g in ("f", f"{factor} * f")
    )
    assert scaled["integral"] / float(factor) == pytest.approx(plain["integral"], rel=1e-2)
    assert scaled["integral_error"] / float(factor) == pytest.approx(
        plain["integral_error"], rel=0.1
    )


@pytest.mark.parametrize("method", ADAPTIVE)
def test_one_lucky_hit_does_not_collapse_the_map(run, method):
    model = formula({"f": "x0"}, **CUBE)
    lucky = run(scan(model, method=method, iterations=1)).table()["x0"].to_numpy().max()
    table = run(scan(model, f"x0 == {float(lucky)!r}", method=method, iterations=2)).table()
    assert table["importance"].to_numpy().sum() == 1
    low, high = np.percentile(table["x1"].to_numpy()[2000:], [5, 95])
    assert high - low > 0.5


@pytest.mark.parametrize("method", ADAPTIVE)
def test_empty_iterations_and_undefined_importances_are_reported(run, method):
    record = run(
        scan(formula({"f": "x0"}, **CUBE), "0 * sqrt(f - 0.5)", method=method, iterations=3)
    )
    text = " ".join(block for block in summarise(record).blocks if isinstance(block, str))
    assert "3 iterations found nothing" in text
    assert "NaN or infinite" in text
    assert record.result["integral"] == 0


def test_a_negative_importance_is_refused(run, tmp_path):
    with pytest.raises(InputError, match=r"scan\.importance: it is negative"):
        run(scan(formula({"f": "x0 - 0.5"}, **CUBE)), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_without_vegas_only_its_method_is_refused(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "vegas", None)
    peak = formula({"f": PEAK}, **CUBE)
    assert run(scan(peak, method="mixture-scan", iterations=2)).is_complete
    with pytest.raises(InputError, match=r"^search.method: .* install sutra with Python 3\.14"):
        run(scan(peak, method="vegas-scan"))


@given(st.integers(0, 1000), st.booleans())
def test_a_thinned_reservoir_still_counts_all_points(seed, with_ties):
    rng, count = np.random.default_rng(seed), 40_000
    log_g = np.zeros(count) if with_ties else rng.random(count)
    kept = reservoir.thinned(
        {"merit": log_g, "ticket": rng.random(count), "chance": np.ones(count)}
    )
    assert len(kept["chance"]) < 10_000
    assert (1 / kept["chance"]).sum() == pytest.approx(count, rel=0.1)


def test_the_papers_approaches_gain_on_uniform_sampling(run):
    a, b, c = (
        (run(ROOT / "configs" / f"hw_{x}.toml").table()["importance"].to_numpy() > 5e-5).mean()
        for x in "abc"
    )
    assert b > 8 * a
    assert c > 30 * a
