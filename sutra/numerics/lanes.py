"""A number for each of several points, which the processor works on at once.

A kernel that is given any lanes has all its floats in lanes, and its formulas stay as they are.
A comparison then gives a `Mask`, on which no `if` can decide. So a kernel computes each case that
`some` lane needs, and picks with `where`. No lane's result may depend on another's.

The functions here are instructions of the compiler. Their bodies say what they do to one point.
"""

from math import frexp, sqrt
from typing import Any

WIDTH = 8

type Mask = Any  # a bool for each lane; `&`, `|` and `~` combine them


def where[Value](condition: Mask, chosen: Value, otherwise: Value) -> Value:
    """For numbers, and for tuples of them."""
    return chosen if condition else otherwise


def some(condition: Mask) -> bool:
    return bool(condition)


def every(condition: Mask) -> bool:
    return bool(condition)


def sum_of_lanes(x: float) -> float:
    """For lanes that hold the terms of one point, and not several points."""
    return x


def near_one(x: float) -> tuple[float, float]:
    """m and n of a positive x = m 2^n, with m between sqrt(1/2) and sqrt(2)."""
    n = frexp(x * sqrt(0.5))[1]
    return x / 2.0**n, n
