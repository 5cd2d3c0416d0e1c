"""A function with its first two derivatives, at a row of field values."""

from typing import Annotated

from sutra.numerics.jit import inlined

LANES = 128
Lanes = Annotated[list[float], LANES + 8]  # loops may look a little ahead
type Jet = tuple[float, float, float]  # a value, and its first two derivatives


class Jets:
    v: Lanes
    d1: Lanes
    d2: Lanes


@inlined
def chain(top: Jets, i: int, outer: Jet) -> None:
    """The chain rule: lane i, which holds u(phi), becomes f(u), given f, f' and f'' there."""
    value, first, second = outer
    top.d2[i] = second * top.d1[i] ** 2 + first * top.d2[i]
    top.v[i], top.d1[i] = value, first * top.d1[i]
