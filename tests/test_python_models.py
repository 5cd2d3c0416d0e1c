import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from sutra.errors import InputError
from sutra.report.summaries import summarise
from tests.helpers import model, point

SOURCE = """
import os, time
import numpy as np

def f(x):
    print("chatter")
    if np.any(x == 2): raise ValueError("no such luck")
    if np.any(x == 3): os._exit(7)
    if np.any(x == 4): time.sleep(60)
    return {"y": np.where(x == 5, np.nan, 10 * x)}
"""


def python_model(source, **table):
    Path("user.py").write_text(source)
    return model(
        "user", kind="python", function="user.py:f", parameters={"x": {"min": 0, "max": 1}}, **table
    )


@pytest.mark.parametrize("table", [{}, {"chunk": 4}, {"batch": True}])
def test_an_error_a_crash_or_a_hang_costs_that_point_alone(table):
    with closing(python_model(SOURCE, timeout=1, **table)) as user:
        points = user.evaluate(point(x=[1, 2, 3, 4, 5, 6]))
    assert [user.statuses[s] for s in points.status] == [
        "ok",
        "error",
        "crashed",
        "timed-out",
        "not-finite",
        "ok",
    ]
    np.testing.assert_array_equal(points.values["y"], [10, *[np.nan] * 4, 60])
    assert "ValueError: no such luck (line 7)" in points.reason[1]
    assert points.reason[2] == "exit status 7"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def f(x:", "SyntaxError"),
        ("def g(x): pass", "no function 'f'"),
        ("def f(x): return x", "not a dict"),
    ],
)
def test_a_broken_file_is_refused_with_its_own_message(source, cause):
    with pytest.raises(InputError, match=cause):
        python_model(source)


def test_a_batch_of_integers_does_not_overflow_and_masks_are_kept():
    source = "import numpy as np\ndef f(x, n): return {'big': 10**n, 'root': np.ma.sqrt(x - 0.5)}"
    Path("user.py").write_text(source)
    ranges = {"x": {"min": 0, "max": 1}, "n": {"min": 1, "max": 25, "scale": "integer"}}
    with closing(
        model("m", kind="python", function="user.py:f", batch=True, parameters=ranges)
    ) as m:
        points = m.evaluate(point(x=[1, 0.25], n=[19, 1]))
    assert points.values["big"][0] == pytest.approx(1e19)
    assert [m.statuses[i] for i in points.status] == ["ok", "not-finite"]


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_a_function_may_use_multiprocessing(method):
    source = f"""
import multiprocessing
def twice(x): return 2 * x
def f(x):
    with multiprocessing.get_context("{method}").Pool(2) as pool:
        return {{"y": sum(pool.map(twice, [x, x]))}}
"""
    with closing(python_model(source, timeout=60, observables=["y"])) as user:
        assert user.evaluate(point(x=[1, 2])).values["y"].tolist() == [4, 8]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a pool does not fork")
@pytest.mark.parametrize("first", ["", "multiprocessing.set_start_method('fork')"])
def test_a_default_pool_sees_the_users_module_as_it_stands(first):
    source = f"""
import multiprocessing
{first}
factor = 1
def scaled(x): return factor * x
with multiprocessing.Pool(1) as pool:
    (offset,) = pool.map(scaled, [100])
def f(x):
    global factor
    factor = 3
    with multiprocessing.Pool(2) as pool:
        return {{"y": offset + sum(pool.map(scaled, [x, x]))}}
"""
    with closing(python_model(source, timeout=60, observables=["y"])) as user:
        assert user.evaluate(point(x=[1, 2])).values["y"].tolist() == [106, 112]


def test_a_pool_that_a_function_keeps_is_cleared_away():
    source = """
import functools, multiprocessing, multiprocessing.util, pathlib
pool = functools.cache(lambda: multiprocessing.get_context("forkserver").Pool(1))
def f(x):
    pathlib.Path("folder.txt").write_text(multiprocessing.util.get_temp_dir())
    return {"y": pool().apply(abs, [-x])}
"""
    with closing(python_model(source, timeout=60, observables=["y"])) as user:
        assert user.evaluate(point(x=[2])).values["y"].tolist() == [2]
        assert (folder := Path(Path("folder.txt").read_text())).exists()
    assert not folder.exists()


def test_exceptions_stand_at_the_top_of_a_summary(run):
    Path("user.py").write_text("def f(x): return {'y': x if x < 0.5 else typo}")
    own = {"kind": "python", "function": "user.py:f", "parameters": {"x": {"min": 0, "max": 1}}}
    search = {"method": "random", "iterations": 2, "points": 50}
    record = run({"scan": {"model": "m"}, "search": search, "models": {"m": own}})
    count = int((record.table()["x"].to_numpy() >= 0.5).sum())
    assert record.result["failed"] == {"error": count}
    assert summarise(record).blocks[0].startswith(f"{count} points ({count} %) raised an exception")
    assert "NameError: name 'typo'" in summarise(record).blocks[0]
