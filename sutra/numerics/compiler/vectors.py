"""Vector arithmetic on named tuples, so that kernels can write `y + h * slope`.

The numbers in them, and the factors, are floats or lanes.
"""

import operator
from collections.abc import Callable
from typing import Any

from numba import types

from sutra.numerics.compiler.instructions import instruction
from sutra.numerics.compiler.kinds import LANES, NUMBERS, class_of, has_lanes, leaves, with_leaves
from sutra.numerics.records import VECTORS

_FLAGS = ("contract", "nsz")


def _define(name: str, *operators: Callable[..., Any]) -> None:
    is_product = name == "fmul"

    def signature_for(a: Any, b: Any) -> Any:
        fits = a == LANES or isinstance(a, NUMBERS) if is_product else class_of(a) is class_of(b)
        if not (fits and class_of(b) in VECTORS):
            return None
        number = LANES if has_lanes(a) or has_lanes(b) else types.float64
        kind = with_leaves(b, lambda _: number)
        return kind(number if is_product else kind, kind)

    def emit(_context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, result = values
        for path, _ in leaves(signature.return_type):
            first = a if is_product else builder.extract_value(a, path)
            part = getattr(builder, name)(
                first, builder.extract_value(values[1], path), flags=_FLAGS
            )
            result = builder.insert_value(result, part, path)
        return result

    factors = (type(LANES), types.Float) if is_product else (types.BaseNamedTuple,)
    for symbol in operators:
        instruction(symbol, signature_for, emit, *((x, types.BaseNamedTuple) for x in factors))


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul)
