"""A potential's expression as instructions, so that no potential needs a compilation of its own."""

from math import log, pi

import numpy as np

from sutra.arrays import Arrays, Floats
from sutra.errors import InputError
from sutra.expressions.expression import evaluate, names_in
from sutra.expressions.syntax import Node, apply, number
from sutra.physics.inflaton.kernels.interface import (
    DEGREE,
    MAX_CONSTANTS,
    MAX_INSTRUCTIONS,
    MAX_STACK,
    TAPE,
    Op,
)

FIELD = "phi"
_ZERO, _ONE = number(0), number(1)

type Monomials = dict[int, Node]  # the coefficient of each power of the field


def _is_constant(node: Node) -> bool:
    return FIELD not in names_in(node)


def _times(a: Node, b: Node) -> Node:
    return b if a == _ONE else a if b == _ONE else apply("*", a, b)


def _combined(operation: str, a: Monomials, b: Monomials) -> Monomials | None:
    if operation in ("+", "-"):
        added = {k: c if operation == "+" else apply("neg", c) for k, c in b.items()}
        return a | {k: apply("+", a[k], c) if k in a else c for k, c in added.items()}
    if operation == "*" and min(len(a), len(b)) == 1:
        return {j + k: _times(x, y) for j, x in a.items() for k, y in b.items()}
    if operation == "/" and list(b) == [0]:
        return {k: apply("/", c, b[0]) for k, c in a.items()}
    if operation == "**" and len(a) == 1 and list(b) == [0] and b[0].value in range(1, DEGREE + 1):
        return {k * int(b[0].value): apply("**", c, b[0]) for k, c in a.items()}
    return None


def monomials(node: Node) -> Monomials | None:
    """If it is a short polynomial as written. Expanding products of sums would lose digits."""
    if _is_constant(node):
        return {0: node}
    if node.operation == "name":
        return {1: _ONE}
    arguments = (_ZERO, *node.arguments) if node.operation == "neg" else node.arguments
    if len(arguments) != 2 or not (
        (b := monomials(arguments[1])) and (a := monomials(arguments[0]))
    ):
        return None
    terms = _combined(node.operation.replace("neg", "-"), a, b)
    return terms if terms and max(terms) <= DEGREE else None


def _inverse(node: Node) -> Node:
    """Factor by factor, so that a pole shows as a change of sign."""
    if node.operation == "*":
        return apply("*", *map(_inverse, node.arguments))
    if node.operation == "**":
        return apply("**", node.arguments[0], apply("neg", node.arguments[1]))
    return apply("**", node, number(-1))


def _rewritten(node: Node) -> Node:
    """In terms of operations that have an instruction."""
    x, y = node.arguments[0], node.arguments[-1]
    match node.operation:
        case "neg":
            return apply("*", number(-1), x)
        case "-":
            return apply("+", x, apply("neg", y))
        case "/":
            return apply("*", x, _inverse(y))
        case "**":
            return apply("exp", apply("*", y, apply("log", x)))
        case "sqrt":
            return apply("**", x, number(0.5))
        case "hypot":
            return apply("sqrt", apply("+", *(apply("**", z, number(2)) for z in (x, y))))
        case "tan":
            return apply("/", apply("sin", x), apply("cos", x))
        case "cosh" | "sinh":
            both = apply("exp", x), apply("exp", apply("neg", x))
            return apply("*", number(0.5), apply("+" if node.operation == "cosh" else "-", *both))
        case "acos":
            return apply("-", number(pi / 2), apply("asin", x))
        case "log10":
            return apply("*", number(1 / log(10)), apply("log", x))
        case "radians" | "degrees":
            return apply("*", apply(node.operation, _ONE), x)
    raise InputError(
        f"{node.operation!r} of {FIELD} is not smooth, and slow roll needs derivatives"
    )


class Program:
    """The instructions, and the parts of the expression that do not depend on the field."""

    def __init__(self, potential: Node) -> None:
        self.tape = np.zeros(1, TAPE)
        self.constants: list[Node] = []
        self._add(potential, 1)

    def _emit(self, op: Op, *constants: Node) -> None:
        tape = self.tape[0]
        if (
            tape["length"] == MAX_INSTRUCTIONS
            or len(self.constants) + len(constants) > MAX_CONSTANTS
        ):
            raise InputError(f"it needs more than {MAX_INSTRUCTIONS} instructions")
        tape["ops"][tape["length"]], tape["slots"][tape["length"]] = op, len(self.constants)
        tape["length"] += 1
        self.constants += constants

    def _add(self, node: Node, height: int) -> None:
        if height > MAX_STACK:
            raise InputError(f"it is nested more than {MAX_STACK} deep")
        operation = node.operation
        if terms := monomials(node):
            self._emit(Op.POLYNOMIAL, *(terms.get(k, _ZERO) for k in range(DEGREE + 1)))
        elif operation in ("+", "*"):
            first, second = sorted(node.arguments, key=_is_constant)
            self._add(first, height)
            if _is_constant(second):
                self._emit(Op.AFFINE, *((_ONE, second) if operation == "+" else (second, _ZERO)))
            else:
                self._add(second, height + 1)
                self._emit(Op.ADD if operation == "+" else Op.MULTIPLY)
        elif operation == "**" and _is_constant(node.arguments[1]):
            self._add(node.arguments[0], height)
            self._emit(Op.POWER, node.arguments[1])
        elif operation.upper() in Op.__members__:
            self._add(node.arguments[0], height)
            self._emit(Op[operation.upper()])
        else:
            self._add(_rewritten(node), height)

    def constants_at(self, values: Arrays, count: int) -> Floats:
        """A row for each point."""
        rows = np.empty((len(self.constants), count)).T
        with np.errstate(all="ignore"):
            for column, node in zip(rows.T, self.constants, strict=True):
                column[:] = evaluate(node, values)
        return rows
