"""The code of `numerics.memory`."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_type_hints

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils

from sutra.numerics import memory
from sutra.numerics.compiler.instructions import instruction
from sutra.numerics.compiler.kinds import LANES, has_lanes, leaves, record_in_lanes, with_leaves
from sutra.numerics.lanes import WIDTH
from sutra.numerics.records import components, layout

_INDEX = ir.IntType(64)


def _vector_type(cls: Any) -> Any:
    if cls is float:
        return types.float64
    return types.BaseTuple.from_types([_vector_type(x) for x in get_type_hints(cls).values()], cls)


def _as_held(place: Any, kind: Any) -> Any:
    """This kind of tuple, with the numbers that a record or an array holds."""
    if isinstance(place, types.Record):
        fits = tuple(place.fields) == components(kind.instance_class)
    else:  # the type of a row of a matrix does not tell its length
        fits = getattr(place, "nitems", 1e9) >= len(list(leaves(kind)))
    if not fits:
        raise TypeError(f"{place} does not hold a {kind}")
    return with_leaves(kind, lambda _: LANES if has_lanes(place) else types.float64)


def _addresses(context: Any, builder: Any, place_type: Any, place: Any, kind: Any) -> Any:
    """The path to each number of a tuple of this kind, and its address."""
    if isinstance(place_type, types.Array):
        place = context.make_array(place_type)(context, builder, place).data
    for i, (path, leaf) in enumerate(leaves(kind)):
        first = builder.bitcast(place, context.get_value_type(leaf).as_pointer())
        yield path, builder.gep(first, [_INDEX(i)])


def _read(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.return_type
    result = context.get_value_type(kind)(ir.Undefined)
    for path, address in _addresses(context, builder, signature.args[1], values[1], kind):
        result = builder.insert_value(result, builder.load(address), path)
    return result


def _write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    place_type, kind = signature.args
    for path, address in _addresses(context, builder, place_type, values[0], kind):
        builder.store(builder.extract_value(values[1], path), address)
    return context.get_dummy_value()


def _lane_signature(in_lanes: Any, _lane: Any, record: Any) -> Any:
    is_alike = list(in_lanes.fields) == list(record.fields) and in_lanes.size == WIDTH * record.size
    return types.none(in_lanes, types.intp, record) if is_alike else None


def _copy(enters: bool, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    in_lanes, record = (builder.bitcast(x, _INDEX.as_pointer()) for x in values[::2])
    with cgutils.for_range(builder, _INDEX(signature.args[2].size // 8)) as loop:
        place = builder.add(builder.mul(loop.index, _INDEX(WIDTH)), values[1])
        there, here = builder.gep(in_lanes, [place]), builder.gep(record, [loop.index])
        builder.store(builder.load(here if enters else there), there if enters else here)
    return context.get_dummy_value()


def _room(context: Any, builder: Any, signature: Any, _: Any) -> Any:
    """On the stack."""
    kind = signature.return_type
    with builder.goto_entry_block():
        room = builder.alloca(context.get_data_type(kind))
    room.align = LANES.bitwidth // 8
    cgutils.memset(builder, room, _INDEX(kind.size), 0)
    return room


def register_room(room: Callable[[], Any]) -> None:
    cls, in_lanes = memory.ROOMS[room]
    instruction(
        room, record_in_lanes(cls) if in_lanes else numba.from_dtype(layout(cls)), _room, ()
    )


instruction(
    memory.read, lambda cls, x: _as_held(x, _vector_type(cls.instance_class))(cls, x), _read
)
instruction(memory.write, lambda place, kind: types.none(place, _as_held(place, kind)), _write)
instruction(memory.enter_lane, _lane_signature, partial(_copy, True))
instruction(memory.leave_lane, _lane_signature, partial(_copy, False))
