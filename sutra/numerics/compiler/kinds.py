"""numba's types for lanes, masks, and tuples and records of them, and the conversions to those."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, get_args

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typeconv import Conversion
from numba.extending import lower_cast, models, register_model

from sutra.numerics.lanes import WIDTH
from sutra.numerics.records import VECTORS, Shared, components, layout


class InLanes(types.Type):
    """A value of the type `single` for each lane. One for all of them converts to it."""

    def __init__(self, single: Any, accepts: Any, element: Any, bitwidth: int) -> None:
        super().__init__(f"lanes of {single}")
        self.single, self.accepts, self.bitwidth = single, accepts, bitwidth
        self.in_machine = ir.VectorType(element, WIDTH)

    def can_convert_from(self, _: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, self.accepts) else None


NUMBERS = types.Float | types.Integer
LANES = InLanes(types.float64, NUMBERS, ir.DoubleType(), 64 * WIDTH)
MASK = InLanes(types.boolean, types.Boolean, ir.IntType(1), WIDTH)
register_model(InLanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.in_machine))


@lower_cast(types.Number, InLanes)
@lower_cast(types.Boolean, InLanes)
@lower_cast(types.IntegerLiteral, InLanes)
@lower_cast(types.BooleanLiteral, InLanes)
def _spread(context: Any, builder: Any, kind: Any, lanes: InLanes, value: Any) -> Any:
    value, blank = context.cast(builder, value, kind, lanes.single), lanes.in_machine(ir.Undefined)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), WIDTH)(None))


def class_of(kind: Any) -> Any:
    """Of a named tuple; None for any other type."""
    return getattr(kind, "instance_class", None)


def tuple_like(like: Any, parts: list[Any]) -> Any:
    return types.BaseTuple.from_types(parts, class_of(like))


def _unify(first: Any, context: Any, second: Any) -> Any:
    """So that a sum of vectors in lanes can start from a vector of zeros."""
    if class_of(first) is not class_of(second):
        return None
    parts = [context.unify_pairs(*pair) for pair in zip(first, second, strict=True)]
    return None if None in parts else tuple_like(first, parts)


types.BaseNamedTuple.unify = _unify


@lower_cast(types.BaseNamedTuple, types.BaseNamedTuple)
def _cast_parts(context: Any, builder: Any, kind: Any, wanted: Any, value: Any) -> Any:
    parts = [
        context.cast(builder, builder.extract_value(value, i), *pair)
        for i, pair in enumerate(zip(kind, wanted, strict=True))
    ]
    return context.make_tuple(builder, wanted, parts)


def leaves(kind: Any, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Any]]:
    """The indices that lead to each number of a nested tuple, and its type."""
    if isinstance(kind, types.BaseTuple):
        for i, part in enumerate(kind):
            yield from leaves(part, (*path, i))
    else:
        yield path, kind


def with_leaves(kind: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(kind, types.BaseTuple):
        return tuple_like(kind, [with_leaves(part, change) for part in kind])
    return change(kind)


@cache
def has_lanes(kind: Any) -> bool:
    if isinstance(kind, types.Record):
        return any(has_lanes(part) for _, part in kind.members)
    if isinstance(kind, types.Array):
        return has_lanes(kind.dtype)
    return any(map(has_lanes, kind)) if isinstance(kind, types.BaseTuple) else kind in (LANES, MASK)


@cache
def floats_in_lanes(kind: Any) -> Any:
    return with_leaves(kind, lambda leaf: LANES if isinstance(leaf, types.Float) else leaf)


class _RecordInLanes(types.Record):
    def __init__(self, cls: type, fields: list[Any], size: int) -> None:
        super().__init__(fields, size, aligned=True)
        self.name = f"{cls.__module__}.{cls.__name__} in lanes"  # and not all fields spelt out

    @property
    def dtype(self) -> Any:
        """numpy has no lanes, and numba asks only for the size."""
        return np.dtype((np.void, self.size))


register_model(_RecordInLanes)(models.RecordModel)


@cache
def record_in_lanes(cls: Any) -> Any:
    """Each number of `layout(cls)` takes the room of lanes. One that is shared is in the first."""
    if cls in (int, Shared):
        return numba.from_dtype(layout(cls))
    if cls is float:
        return LANES
    if get_args(cls):
        kind, length = get_args(cls)
        if not get_args(kind):  # a note, and no list
            return record_in_lanes(kind)
        item = record_in_lanes(get_args(kind)[0])
        if isinstance(item, types.NestedArray):
            return types.NestedArray(item.dtype, (length, *item.shape))
        return types.NestedArray(item, (length,))
    dtype: Any = layout(cls)
    kinds = dict.fromkeys(components(cls), float) if cls in VECTORS else cls.__annotations__
    fields = [
        (name, {"type": record_in_lanes(kind), "offset": WIDTH * dtype.fields[name][1]})
        for name, kind in kinds.items()
    ]
    return _RecordInLanes(cls, fields, WIDTH * dtype.itemsize)
