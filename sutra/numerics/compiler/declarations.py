"""Tells numba of the kernels that have been declared."""

from functools import cache
from typing import Any

from numba.extending import register_jitable

from sutra.numerics.compiler import vectors  # noqa: F401  (defines their arithmetic)
from sutra.numerics.jit import KERNELS

# No flag here assumes that values are finite: a bad point must show as NaN, and get a status.
OPTIONS = {"error_model": "numpy", "fastmath": {"contract", "nsz", "arcp"}, "_nrt": False}
OPTIONS |= {"no_cfunc_wrapper": True}


@cache
def _register(function: Any) -> None:
    register_jitable(forceinline=KERNELS[function], **OPTIONS)(function)


def register_kernels() -> None:
    for function in KERNELS:
        _register(function)
