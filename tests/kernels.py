"""Kernels, compiled in this process so that a test can have their results."""

from typing import Annotated

import numba
import numpy as np

from sutra.numerics.compiler.declarations import OPTIONS, register_kernels
from sutra.numerics.jit import kernel
from sutra.numerics.lanes import WIDTH
from sutra.numerics.memory import enter_lane, leave_lane, room_for, write
from sutra.numerics.records import layout


class Numbers:
    given: Annotated[list[float], 4]
    found: Annotated[list[float], 4]


new_numbers = room_for(Numbers, in_lanes=True)


def compiled(function):
    register_kernels()
    return numba.njit(**OPTIONS)(function)


def in_lanes(formula):
    """`formula` maps an array of numbers to a tuple. The result is a function of those numbers.

    It is computed twice, alone and among other points, and must give the same bits.
    """
    kernel(formula)

    @compiled
    def fill(rows):
        numbers = new_numbers()
        for lane in range(WIDTH):
            enter_lane(numbers, lane, rows[lane])
        write(numbers.found, formula(numbers.given))
        for lane in range(WIDTH):
            leave_lane(numbers, lane, rows[lane])

    def call(*given):
        alone, among = np.zeros((2, WIDTH), layout(Numbers))
        among["given"] = np.random.default_rng(0).choice([0, 0.1, 1, 90, 2e3], (WIDTH, 4))
        alone["given"][:, : len(given)] = among["given"][3, : len(given)] = given
        fill(alone)
        fill(among)
        np.testing.assert_array_equal(alone["found"][0], among["found"][3])
        return alone["found"][0]

    return call
