"""Kernels, compiled in this process so that a test can have their results."""

import numba

from sutra.numerics.compiler.declarations import OPTIONS, register_kernels


def compiled(function):
    register_kernels()
    return numba.njit(**OPTIONS)(function)
