from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from sutra.errors import InputError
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
