"""What the operators and functions of the language do to arrays."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np


class Operation(NamedTuple):
    apply: Callable[..., Any]
    arguments: int  # ANY_NUMBER: two or more


ANY_NUMBER = -1


def _logical(test: Callable[..., Any]) -> Callable[..., Any]:
    """True is 1 and false is 0, so that `f * (f > 0.1)` works; NaN stays unknown."""

    def apply(*values: Any) -> Any:
        return np.where(reduce(np.logical_or, map(np.isnan, values)), np.nan, test(*values))

    return apply


OPERATORS = {
    "+": Operation(np.add, 2),
    "-": Operation(np.subtract, 2),
    "*": Operation(np.multiply, 2),
    "/": Operation(np.divide, 2),
    "**": Operation(lambda base, exponent: base**exponent, 2),
    "neg": Operation(np.negative, 1),
    "<": Operation(_logical(np.less), 2),
    "<=": Operation(_logical(np.less_equal), 2),
    ">": Operation(_logical(np.greater), 2),
    ">=": Operation(_logical(np.greater_equal), 2),
    "==": Operation(_logical(np.equal), 2),
    "!=": Operation(_logical(np.not_equal), 2),
    "and": Operation(lambda a, b: np.where((a == 0) | (b == 0), 0.0, np.sign(np.abs(a * b))), 2),
    "or": Operation(lambda a, b: np.where((abs(a) > 0) | (abs(b) > 0), 1.0, a + b), 2),
    "not": Operation(_logical(np.logical_not), 1),
}

_OF_ONE_ARGUMENT = (
    *("sqrt", "exp", "log", "log10", "abs", "sign", "floor", "ceil", "radians", "degrees"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh"),
)
FUNCTIONS = {name: Operation(getattr(np, name), 1) for name in _OF_ONE_ARGUMENT} | {
    "atan2": Operation(np.arctan2, 2),
    "hypot": Operation(np.hypot, 2),
    "min": Operation(lambda *values: reduce(np.minimum, values), ANY_NUMBER),
    "max": Operation(lambda *values: reduce(np.maximum, values), ANY_NUMBER),
    "where": Operation(lambda c, a, b: np.where(np.isnan(c), np.nan, np.where(c != 0, a, b)), 3),
}
SYNONYMS = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
CONSTANTS = {"pi": np.pi, "e": np.e}
OPERATIONS = OPERATORS | FUNCTIONS
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
