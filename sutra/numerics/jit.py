"""How kernels are declared. numba is slow to import, so only the `compiler` does that."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from sutra.numerics.machine_code import run_in_turn

KERNELS: dict[Callable[..., Any], bool] = {}  # each, and whether it is always inlined
PRODUCTS: dict[Callable[..., Any], type] = {}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` into the kernels that call it. It may not allocate."""
    KERNELS[function] = False
    return function


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is always merged into its callers, where constant arguments fold away."""
    KERNELS[function] = True
    return function


def product[Function: Callable[..., Any]](cls: type) -> Callable[[Function], Function]:
    """Make the decorated function the meaning of `a * b` for two vectors of this class."""

    def register(function: Function) -> Function:
        PRODUCTS[function] = cls
        return inlined(function)

    return register


def entry_point[Function: Callable[..., Any]](what: str) -> Callable[[Function], Function]:
    """A kernel that Python calls with arrays, numbers and tuples of them, to fill in arrays.

    It runs without the GIL. Users are told `what` is being compiled.
    """

    def decorate(function: Function) -> Function:
        @wraps(function)
        def call(*arguments: Any) -> None:
            run_in_turn((call,), *arguments)

        vars(call)["what"] = what
        return cast(Function, call)

    return decorate
