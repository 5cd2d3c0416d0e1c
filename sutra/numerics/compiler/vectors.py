"""Vector arithmetic on named tuples, so that kernels can write `y + h * slope`.

The numbers in them, and the factors, are floats or lanes.
"""

import operator
from collections.abc import Callable
from typing import Any, get_type_hints

from numba import types
from numba.extending import intrinsic, lower_builtin, overload, type_callable

from sutra.numerics.compiler.lanes import LANES, WIDTH, LanesType, from_floats
from sutra.numerics.records import VECTORS, layout


def _class_of(kind: Any) -> Any:
    return getattr(kind, "instance_class", None)


def is_vector(kind: Any) -> bool:
    return _class_of(kind) in VECTORS


def _parts(kind: Any, like: Any) -> list[Any]:
    """The types of its components. A number goes with each component of `like`."""
    return list(kind) if is_vector(kind) else [kind] * len(like)


def _result_type(a: Any, b: Any) -> Any:
    if not is_vector(b):
        return LANES if LANES in (a, b) else types.float64
    parts = [_result_type(x, y) for x, y in zip(_parts(a, b), b, strict=True)]
    return types.BaseTuple.from_types(parts, b.instance_class)


def _componentwise(context: Any, builder: Any, instruction: str, kinds: Any, values: Any) -> Any:
    """Emit `instruction` for each component of the second operand."""
    (a, b), kind = kinds, _result_type(*kinds)
    if not is_vector(b):
        operands = []
        for own, value in zip(kinds, values, strict=True):
            x = value if own == LANES else context.cast(builder, value, own, types.float64)
            operands.append(from_floats(builder, [x] * WIDTH) if own != LANES == kind else x)
        return getattr(builder, instruction)(*operands, flags=("contract", "nsz"))
    results = []
    for i, parts in enumerate(zip(_parts(a, b), b, strict=True)):
        first = builder.extract_value(values[0], i) if is_vector(a) else values[0]
        operands = [first, builder.extract_value(values[1], i)]
        results.append(_componentwise(context, builder, instruction, parts, operands))
    return context.make_tuple(builder, kind, results)


def _is_number(kind: Any) -> bool:
    return isinstance(kind, types.Float | types.Integer | LanesType)


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    """As instructions in the caller, since a function for each would be slow to compile."""
    is_product = instruction == "fmul"

    def typer(a: Any, b: Any) -> Any:
        if is_vector(b):
            alike = _class_of(a) is _class_of(b)
            fits = _is_number(a) if is_product else alike
        else:
            fits = LANES in (a, b) and _is_number(a) and _is_number(b)
        return _result_type(a, b) if fits else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _componentwise(context, builder, instruction, signature.args, values)

    operands = [(LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)]
    factors = (LanesType, types.Number) if is_product else (types.BaseNamedTuple,)
    for symbol in operators:
        type_callable(symbol)(lambda _: typer)
        for pair in (*operands, *((factor, types.BaseNamedTuple) for factor in factors)):
            lower_builtin(symbol, *pair)(emit)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul)


def product(cls: type) -> Callable[[Any], Any]:
    """Make the decorated function the meaning of `a * b` for two vectors of this class."""

    def register(function: Any) -> Any:
        overload(operator.mul, strict=False, jit_options={"forceinline": True, "_nrt": False})(
            lambda a, b: function if _class_of(a) is _class_of(b) is cls else None
        )
        return function

    return register


def _numba_type(cls: Any) -> Any:
    if cls is float:
        return types.float64
    return types.BaseTuple.from_types([_numba_type(x) for x in get_type_hints(cls).values()], cls)


def _as_pointer(context: Any, builder: Any, place_type: Any, place: Any, kind: Any) -> Any:
    """The address of a record or an array of floats, as that of a tuple of this kind."""
    value_type = context.get_value_type(kind)
    if isinstance(place_type, types.Record):
        fits = place_type.dtype == layout(kind.instance_class)
    else:  # the type of a row of a matrix does not tell its length
        fits = 8 * getattr(place_type, "nitems", 1e9) >= context.get_abi_sizeof(value_type)
        place = context.make_array(place_type)(context, builder, place).data
    if not fits:
        raise TypeError(f"{place_type} does not hold a {kind}")
    return builder.bitcast(place, value_type.as_pointer())


def reader(cls: type) -> Callable[[Any], Any]:
    """A kernel that reads a vector of this class from its record, or from an array of floats."""
    kind = _numba_type(cls)

    @intrinsic
    def read(_: Any, array: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            return builder.load(_as_pointer(context, builder, array, values[0], kind))

        return kind(array), emit

    return read


@intrinsic
def _write(_: Any, array: Any, kind: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        builder.store(values[1], _as_pointer(context, builder, array, values[0], kind))
        return context.get_dummy_value()

    return types.none(array, kind), emit


# A kernel that writes a vector to its record, or any tuple of floats to the start of an array.
write: Callable[[Any, Any], None] = _write
