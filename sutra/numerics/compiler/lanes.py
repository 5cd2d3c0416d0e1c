"""The arithmetic, comparisons and choices of lanes."""

import math
import operator
import struct
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target

from sutra.numerics import lanes
from sutra.numerics.compiler.instructions import instruction
from sutra.numerics.compiler.kinds import LANES, MASK, InLanes, leaves, with_leaves
from sutra.numerics.lanes import WIDTH

FLAGS = ("contract", "nsz", "arcp")
_COMPARISONS = {operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">="}
_WORDS = ir.VectorType(ir.IntType(64), WIDTH)


def _define(
    functions: Any, build: Callable[..., Any], takes: Any = LANES, gives: Any = None
) -> None:
    """For arguments that are all of the type `takes`, once single values are spread."""

    def signature_for(*kinds: Any) -> Any:
        fits = takes in kinds and all(x == takes or isinstance(x, takes.accepts) for x in kinds)
        return (gives or takes)(*[takes] * len(kinds)) if fits else None

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return build(builder, *values)

    for function in functions:
        instruction(function, signature_for, emit, *((InLanes,) * n for n in range(1, 7)))


def _of_llvm(name: str, builder: Any, *values: Any) -> Any:
    kind = ir.FunctionType(LANES.in_machine, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, values)


def _arithmetic(name: str, builder: Any, *values: Any) -> Any:
    return getattr(builder, name)(*values, flags=FLAGS)


def _compare(symbol: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.fcmp_ordered(symbol, a, b)


def _extreme(symbol: str, builder: Any, *values: Any) -> Any:
    """As in Python, the first stands unless another beats it, so a NaN there is kept."""
    return reduce(lambda a, b: builder.select(_compare(symbol, builder, b, a), b, a), values)


def _near_one(builder: Any, x: Any) -> Any:
    """Counted from the bits of sqrt(1/2), those of x have n above the 52 of the mantissa."""
    (root_half,) = struct.unpack("q", struct.pack("d", math.sqrt(0.5)))
    bits, shift = builder.bitcast(x, _WORDS), _WORDS(52)
    n = builder.ashr(builder.sub(bits, _WORDS(root_half)), shift)
    m = builder.bitcast(builder.sub(bits, builder.shl(n, shift)), x.type)
    short = builder.trunc(n, ir.VectorType(ir.IntType(32), WIDTH))  # more processors convert these
    return cgutils.pack_array(builder, [m, builder.sitofp(short, x.type)])


def _sum(builder: Any, x: Any) -> Any:
    terms = [builder.extract_element(x, ir.IntType(32)(lane)) for lane in range(WIDTH)]
    while len(terms) > 1:
        terms = list(map(builder.fadd, terms[::2], terms[1::2], strict=True))
    return terms[0]


def _power(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A constant exponent becomes multiplications."""
    return _of_llvm(f"powi.v{WIDTH}f64.i32", builder, *values)


def _where_signature(condition: Any, chosen: Any, otherwise: Any) -> Any:
    if kind := cpu_target.typing_context.unify_pairs(*map(types.unliteral, (chosen, otherwise))):
        kind = with_leaves(kind, lambda _: LANES) if condition == MASK else kind
        return kind(types.unliteral(condition), kind, kind)
    return None


def _where(_context: Any, builder: Any, signature: Any, values: Any) -> Any:
    condition, *choices = values
    if not isinstance(signature.return_type, types.BaseTuple):
        return builder.select(condition, *choices)
    result = choices[0]
    for path, _ in leaves(signature.return_type):
        parts = (builder.extract_value(choice, path) for choice in choices)
        result = builder.insert_value(result, builder.select(condition, *parts), path)
    return result


def _count(symbol: str, bits: int, _context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Compares the bits of a mask with `bits`."""
    if signature.args[0] != MASK:
        return values[0]
    word = ir.IntType(WIDTH)
    return builder.icmp_unsigned(symbol, builder.bitcast(values[0], word), word(bits))


def _truth_signature(condition: Any) -> Any:
    return types.boolean(MASK if condition == MASK else types.boolean)


_define((operator.add, operator.iadd), partial(_arithmetic, "fadd"))
_define((operator.sub, operator.isub), partial(_arithmetic, "fsub"))
_define((operator.mul, operator.imul), partial(_arithmetic, "fmul"))
_define((operator.truediv, operator.itruediv), partial(_arithmetic, "fdiv"))
_define((operator.neg,), partial(_arithmetic, "fneg"))
for _function in (math.sqrt, math.exp, math.copysign, math.floor):
    _define((_function,), partial(_of_llvm, f"{_function.__name__}.v{WIDTH}f64"))
_define((abs,), partial(_of_llvm, f"fabs.v{WIDTH}f64"))
_define((lanes.sum_of_lanes,), _sum, gives=types.float64)
_define((max,), partial(_extreme, ">"))
_define((min,), partial(_extreme, "<"))
_define((lanes.near_one,), _near_one, gives=types.UniTuple(LANES, 2))
instruction(
    operator.pow,
    lambda x, n: LANES(x, types.int32) if x == LANES and isinstance(n, types.Integer) else None,
    _power,
    (InLanes, types.Integer),
)

for _test, _symbol in (_COMPARISONS | {operator.eq: "=="}).items():
    _define((_test,), partial(_compare, _symbol), gives=MASK)
_define((operator.ne,), lambda builder, a, b: builder.fcmp_unordered("!=", a, b), gives=MASK)
_define((operator.and_, operator.iand), ir.IRBuilder.and_, MASK)
_define((operator.or_, operator.ior), ir.IRBuilder.or_, MASK)
_define((operator.invert,), ir.IRBuilder.not_, MASK)

instruction(lanes.where, _where_signature, _where)
instruction(lanes.some, _truth_signature, partial(_count, "!=", 0))
instruction(lanes.every, _truth_signature, partial(_count, "==", -1))
