import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sutra.errors import InputError
from sutra.expressions import Expression
from sutra.expressions.printing import as_text


def value(text, **values):
    return Expression(text, values)({k: np.array([v], dtype=float) for k, v in values.items()}, 1)[
        0
    ]


def _combined(parts):
    binary = st.tuples(parts, st.sampled_from([" + ", " - ", " * ", " / "]), parts).map("".join)
    return (
        binary | parts.map("({})".format) | parts.map("-{}".format) | parts.map("sin({})**2".format)
    )


arithmetic = st.recursive(
    st.sampled_from(["x", "y", "2.5", "x**-y", "y**x**2"]), _combined, max_leaves=8
)


@given(arithmetic)
def test_arithmetic_means_what_it_means_in_python(text):
    try:
        expected, ours = (
            eval(text, {"sin": math.sin, "x": 0.7, "y": 1.3}),
            value(text, x=0.7, y=1.3),
        )
    except ZeroDivisionError, InputError:
        return
    assert ours == pytest.approx(expected)
    assert value(as_text(Expression(text, "xy").tree), x=0.7, y=1.3) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 < x < 3", 1),
        ("1 < x < 2", 0),
        ("x > 3 or not x > 5 and x == 2", 1),
        ("x * (x > 1)", 2),
        ("2 * x^2", 8),
        ("max(1, x, -4) + where(x > 1, 10, 20)", 12),
        ("x > 5 and sqrt(-x) > 0", 0),
    ],
)
def test_conditions_and_functions(text, expected):
    assert value(text, x=2) == expected


def test_lambda_is_a_name():
    assert value("lambda * 2", **{"lambda": 4}) == 8


def test_an_undefined_value_meets_no_condition():
    assert math.isnan(value("not sqrt(x) > 1", x=-1))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("m_glunio > 3", "did you mean 'm_gluino'"),
        ("sqr(x)", "did you mean 'sqrt'"),
        ("__import__('os')", "unknown function"),
        ("x.real", "expected an operator"),
        ("2 x", "expected an operator"),
        ("x +", "ends where"),
        ("sin(x, x)", "takes 1"),
        ("9**9**9**9", "not a finite number"),
        ("(" * 5000 + "x" + ")" * 5000, "nested more than"),
        ("+".join("x" * 5000), "operations in a row"),
        ("x" + " " * 30000, "the limit is"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Expression(text, ["x", "m_gluino"])


def test_the_longest_sum_evaluates():
    assert value("+".join("x" * 400), x=1) == 400


@given(st.floats(-10, 10), st.sampled_from(["-1 < x < 2", "x < -3 or x > 1", "not x**2 > 4"]))
def test_margins_are_positive_where_a_condition_holds(x, text):
    least = min(margin.distance for margin in Expression(text, "x").margins({"x": x}))
    assert least == 0 or (least > 0) == bool(value(text, x=x))
