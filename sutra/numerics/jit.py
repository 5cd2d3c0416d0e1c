"""How kernels are declared. numba is slow to import, so only the `compiler` does that."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from sutra.numerics.machine_code import machine_code

Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: dict[Callable[..., Any], bool] = {}  # each, and whether it is always inlined


def kernel(function: Function) -> Function:
    """Compile `function` into the kernels that call it. It may not allocate."""
    KERNELS[function] = False
    return function


def inlined(function: Function) -> Function:
    """A kernel that is always merged into its callers, where constant arguments fold away."""
    KERNELS[function] = True
    return function


def entry_point(what: str) -> Callable[[Function], Function]:
    """A kernel that Python calls with arrays, numbers and tuples of them, to fill in arrays.

    It runs without the GIL. Users are told `what` is being compiled.
    """

    def decorate(function: Function) -> Function:
        @wraps(function)
        def call(*arguments: Any) -> None:
            machine_code(call, what, arguments)

        return cast(Function, call)

    return decorate
