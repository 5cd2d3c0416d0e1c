"""Tells numba of all that has been declared for kernels."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types
from numba.core.typing.templates import infer_global, make_overload_template

from sutra.numerics.compiler import vectors  # noqa: F401  (defines their arithmetic)
from sutra.numerics.compiler.kinds import LANES, class_of, floats_in_lanes, has_lanes
from sutra.numerics.compiler.lanes import FLAGS
from sutra.numerics.compiler.memory import register_room
from sutra.numerics.elementary import IN_LANES
from sutra.numerics.jit import KERNELS, PRODUCTS
from sutra.numerics.memory import ROOMS

# No flag here assumes that values are finite: a bad point must show as NaN, and get a status.
OPTIONS = {"error_model": "numpy", "fastmath": set(FLAGS), "_nrt": False, "no_cfunc_wrapper": True}


def _overload(called: Any, kernel: Any, applies: Callable[..., bool] = lambda *_: True) -> None:
    """Calling `called` runs `kernel`, for the types of arguments to which it `applies`."""
    options = OPTIONS | {"forceinline": KERNELS[kernel], "no_cpython_wrapper": True}
    base: Any = make_overload_template(called, lambda *_: kernel, options, False, "never")

    class Template(base):
        def generic(self, arguments: Any, named: Any) -> Any:
            if not applies(*arguments):
                return None
            if any(map(has_lanes, arguments)):  # so that each kernel is compiled once for lanes
                arguments = tuple(map(floats_in_lanes, arguments))
            return super().generic(arguments, named)

    infer_global(called, types.Function(Template))


@cache
def _register(function: Any) -> None:
    if function in ROOMS:
        register_room(function)
    elif cls := PRODUCTS.get(function):
        _overload(operator.mul, function, lambda a, b: class_of(a) is class_of(b) is cls)
    elif function in IN_LANES:
        _overload(function, IN_LANES[function], lambda *kinds: LANES in kinds)
    else:
        _overload(function, function)


def register_kernels() -> None:
    for function in (*KERNELS, *ROOMS, *IN_LANES):
        _register(function)
