"""A number for each of several points, which the processor works on at once.

A formula that only adds and multiplies takes these in place of floats, unchanged (see `vectors`).
No lane's result depends on another's.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

WIDTH = 8


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


LANES = LanesType()
_IN_MACHINE = ir.VectorType(ir.DoubleType(), WIDTH)
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _IN_MACHINE))


def from_floats(builder: Any, floats: list[Any]) -> Any:
    """Emit the lanes that hold these machine values."""
    lanes = _IN_MACHINE(ir.Undefined)
    for i, value in enumerate(floats):
        lanes = builder.insert_element(lanes, value, ir.IntType(32)(i))
    return lanes


def _paths(kind: Any) -> list[list[int]]:
    """The indices that lead to each number of a nested tuple."""
    if not isinstance(kind, types.BaseTuple):
        return [[]]
    return [[i, *path] for i, part in enumerate(kind) for path in _paths(part)]


def _in_lanes(kind: Any) -> Any:
    if not isinstance(kind, types.BaseTuple):
        return LANES
    return types.BaseTuple.from_types([_in_lanes(part) for part in kind], kind.instance_class)


def _addresses(context: Any, builder: Any, rows_type: Any, rows: Any, column: int) -> list[Any]:
    height, length = rows_type.shape
    if height != WIDTH or column >= length:
        raise TypeError(f"{rows_type} has no row for each lane with a column {column}")
    data = context.make_array(rows_type)(context, builder, rows).data
    return [builder.gep(data, [ir.IntType(64)(i * length + column)]) for i in range(WIDTH)]


@intrinsic
def _gather(_: Any, rows: Any, like: Any) -> Any:
    kind = _in_lanes(like)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        result = context.get_value_type(kind)(ir.Undefined)
        for column, path in enumerate(_paths(kind)):
            floats = [
                builder.load(x) for x in _addresses(context, builder, rows, values[0], column)
            ]
            result = builder.insert_value(result, from_floats(builder, floats), path)
        return result

    return kind(rows, like), emit


@intrinsic
def _scatter(_: Any, rows: Any, kind: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        for column, path in enumerate(_paths(kind)):
            lanes = builder.extract_value(values[1], path)
            for i, address in enumerate(_addresses(context, builder, rows, values[0], column)):
                builder.store(builder.extract_element(lanes, ir.IntType(32)(i)), address)
        return context.get_dummy_value()

    return types.none(rows, kind), emit


@intrinsic
def _unless_zero(_: Any, test: Any, new: Any, old: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        is_zero, result = builder.fcmp_ordered("==", values[0], _IN_MACHINE(None)), values[1]
        for path in _paths(new):
            choices = (builder.extract_value(value, path) for value in (values[2], values[1]))
            result = builder.insert_value(result, builder.select(is_zero, *choices), path)
        return result

    return (new(test, new, old), emit) if new == old else None


# Kernels. `gather(rows, like)` is a named tuple of lanes, of the class of `like`, from a matrix
# with a row for each lane, and `scatter(rows, lanes)` writes one there.
# `unless_zero(test, new, old)` is `new`, but `old` in the lanes where `test` is zero.
gather: Any = _gather
scatter: Any = _scatter
unless_zero: Any = _unless_zero
