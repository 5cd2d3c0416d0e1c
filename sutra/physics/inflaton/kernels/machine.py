"""Runs a tape on a row of field values, and carries two derivatives along."""

from math import asin, asinh, atan, copysign, log, sqrt, tanh
from typing import Annotated, Any

import numpy as np

from sutra.numerics.jit import inlined, kernel
from sutra.physics.inflaton.kernels.elementary import exp, sin_cos
from sutra.physics.inflaton.kernels.interface import (
    MAX_CONSTANTS,
    MAX_INSTRUCTIONS,
    MAX_STACK,
    Op,
    Tape,
)
from sutra.physics.inflaton.kernels.jets import LANES, Jet, Jets, Lanes, chain
from sutra.physics.inflaton.kernels.sharpness import (
    singular_power,
    watch_function,
    watch_high_power,
)

STRIDE = 64  # points of a walk that are evaluated together
COUNTING = np.arange(float(LANES))

_POSITIVE, _NEGATIVE = 1, 2


class Machine:
    phi: Lanes
    sharpness: Lanes  # in mode `exact`; see that module
    stack: Annotated[list[Jets], MAX_STACK]  # the potential is left at the bottom
    tape: Tape
    constants: Annotated[list[float], MAX_CONSTANTS]
    signs: Annotated[list[int], MAX_INSTRUCTIONS]  # the signs that each denominator has had
    has_pole: int  # in mode `grid`, from those
    is_exact: int
    # Always STRIDE, but hidden from the compiler, which would unroll a short loop of known length
    # in place of running it in vector lanes.
    stride: int


@inlined
def _polynomial(m: Machine, top: Jets, slot: int, count: int, values_only: bool) -> None:
    c0, c1, c2, c3, c4, c5, c6 = m.constants[slot : slot + 7]
    if values_only:
        for i in range(count):
            x = m.phi[i]
            top.v[i] = c0 + x * (c1 + x * (c2 + x * (c3 + x * (c4 + x * (c5 + x * c6)))))
        return
    for i in range(count):
        x = m.phi[i]
        top.v[i] = c0 + x * (c1 + x * (c2 + x * (c3 + x * (c4 + x * (c5 + x * c6)))))
        top.d1[i] = c1 + x * (2 * c2 + x * (3 * c3 + x * (4 * c4 + x * (5 * c5 + x * (6 * c6)))))
        top.d2[i] = 2 * c2 + x * (6 * c3 + x * (12 * c4 + x * (20 * c5 + x * (30 * c6))))


@inlined
def _chain_power(top: Jets, i: int, p: float, lower: float) -> None:
    """`lower` is the base to the power p - 2."""
    x = top.v[i]
    chain(top, i, (lower * x * x, p * lower * x, p * (p - 1) * lower))


@kernel
def _power(top: Jets, p: float, count: int) -> None:
    if p in (2.0, 3.0, 4.0):
        for i in range(count):
            x = top.v[i]
            _chain_power(top, i, p, (x if p > 2 else 1.0) * (x if p > 3 else 1.0))
    elif p == -1:
        for i in range(count):
            _chain_power(top, i, p, 1 / top.v[i] ** 3)
    elif abs(p) < 64 and p == int(p):
        for i in range(count if p != 1 else 0):
            _chain_power(top, i, p, top.v[i] ** int(p - 2) if top.v[i] else 0.0)
    else:
        for i in range(count):
            _chain_power(top, i, p, top.v[i] ** (p - 2))


@kernel
def _watch_denominator(m: Machine, instruction: int, top: Jets, count: int) -> None:
    for i in range(count):
        v, d1, d2 = top.v[i], top.d1[i], top.d2[i]
        m.signs[instruction] |= _POSITIVE if v > 0 else _NEGATIVE
        # a zero with no change of sign: the osculating parabola touches it nearby
        touches = abs(d1) < 0.3 * abs(d2) and 0 < 2 * v * d2 < (1 + 1e-6) * d1 * d1
        m.has_pole |= v == 0 or touches or m.signs[instruction] == _POSITIVE | _NEGATIVE


@kernel
def _rare_function(op: int, x: float) -> Jet:
    if op == Op.LOG.value:
        return log(x), 1 / x, -1 / (x * x)
    if op == Op.ABS.value:
        return abs(x), copysign(1.0, x), 0.0
    if op == Op.TANH.value:
        t = tanh(x)
        return t, 1 - t * t, -2 * t * (1 - t * t)
    if op == Op.ATAN.value:
        return atan(x), 1 / (1 + x * x), -2 * x / (1 + x * x) ** 2
    if op == Op.ASIN.value:
        return asin(x), 1 / sqrt(1 - x * x), x / sqrt(1 - x * x) ** 3
    return asinh(x), 1 / sqrt(1 + x * x), -x / sqrt(1 + x * x) ** 3


@kernel
def _function(op: int, top: Jets, count: int) -> None:
    if op == Op.EXP.value:
        for i in range(count):
            e = exp(top.v[i])
            chain(top, i, (e, e, e))
    elif op in (Op.COS.value, Op.SIN.value):
        for i in range(count):
            s, c = sin_cos(top.v[i])
            value, first = (c, -s) if op == Op.COS.value else (s, c)
            chain(top, i, (value, first, -value))
    else:
        for i in range(count):
            chain(top, i, _rare_function(op, top.v[i]))


@kernel
def _combine(op: int, a: Jets, b: Jets, count: int) -> None:
    if op == Op.ADD.value:
        for i in range(count):
            a.v[i], a.d1[i], a.d2[i] = a.v[i] + b.v[i], a.d1[i] + b.d1[i], a.d2[i] + b.d2[i]
    else:
        for i in range(count):
            a.d2[i] = a.d2[i] * b.v[i] + 2 * a.d1[i] * b.d1[i] + a.v[i] * b.d2[i]
            a.v[i], a.d1[i] = a.v[i] * b.v[i], a.d1[i] * b.v[i] + a.v[i] * b.d1[i]


@inlined
def _interpret(m: Machine, count: int) -> None:
    height = -1
    for i in range(count if m.is_exact else 0):
        m.sharpness[i] = 0.0
    for k in range(m.tape.length):
        op, slot = m.tape.ops[k], m.tape.slots[k]
        height += op == Op.POLYNOMIAL.value
        top = m.stack[height]
        if op == Op.POLYNOMIAL.value:
            _polynomial(m, top, slot, count, False)
        elif op == Op.AFFINE.value:
            factor, offset = m.constants[slot], m.constants[slot + 1]
            for i in range(count):
                chain(top, i, (factor * top.v[i] + offset, factor, 0.0))
        elif op == Op.POWER.value:
            p = m.constants[slot]
            if m.is_exact and (p < 0 or p != np.rint(p)):
                singular_power(top, p, m.sharpness, count)
                continue
            if p < 0:
                _watch_denominator(m, k, top, count)
            elif m.is_exact and p > 8:
                watch_high_power(top, p, m.sharpness, count)
            _power(top, p, count)
        elif op in (Op.ADD.value, Op.MULTIPLY.value):
            height -= 1
            _combine(op, m.stack[height], top, count)
        else:
            if m.is_exact:
                watch_function(op, top, m.sharpness, count)
            _function(op, top, count)


@inlined
def run(m: Machine, count: int, values_only: bool = False) -> Jets:
    """The potential at the first `count` lanes of `m.phi`."""
    if m.tape.length == 1:
        _polynomial(m, m.stack[0], 0, count, values_only)
    else:
        _interpret(m, count)
    return m.stack[0]


@inlined
def load_nodes(m: Machine, nodes: Any, first: int, lanes: int) -> None:
    """Fill every lane, as a loop's remainder is slow; the last node repeats."""
    own = nodes[first:]
    count = min(lanes, len(own))
    if count < lanes:
        last = nodes[-1]
        for i in range(lanes):
            m.phi[i] = last
        for i in range(count):
            m.phi[i] = own[i]
    else:
        for i in range(lanes):
            m.phi[i] = own[i]


@inlined
def jet_at(m: Machine, phi: float) -> Jet:
    m.phi[0] = phi
    jets = run(m, 1)
    return jets.v[0], jets.d1[0], jets.d2[0]
