"""Evaluation of expressions over batches of points."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from sutra.arrays import Floats
from sutra.errors import within
from sutra.expressions.operations import COMPARISONS, OPERATIONS
from sutra.expressions.printing import as_text
from sutra.expressions.syntax import Node, number, parse

type Values = Mapping[str, Any]


def evaluate(node: Node, values: Values) -> Any:
    if node.operation == "number":
        return np.float64(node.value)
    if node.operation == "name":
        return np.asarray(values[node.name], dtype=float)
    return OPERATIONS[node.operation].apply(
        *map(evaluate, node.arguments, [values] * len(node.arguments), strict=True)
    )


def names_in(node: Node) -> set[str]:
    return {node.name} if node.name else set().union(*map(names_in, node.arguments))


def _conjuncts(node: Node) -> Iterator[Node]:
    if node.operation == "and":
        for argument in node.arguments:
            yield from _conjuncts(argument)
    else:
        yield node


class Margin(NamedTuple):
    """How far a condition is from failing (negative if it fails), and a size to compare with."""

    distance: Any
    size: Any


def _margin(node: Node, values: Values) -> Margin:
    operation = node.operation
    if operation in ("<", "<=", ">", ">=", "=="):
        a, b = (evaluate(argument, values) for argument in node.arguments)
        gap = -np.abs(a - b) if operation == "==" else b - a if "<" in operation else a - b
        limits = [abs(side.value) for side in node.arguments if side.operation == "number"]
        size = limits[0] if limits else 0.5 * (np.abs(a) + np.abs(b))
        return Margin(gap, np.where(size > 0, size, 1.0))
    if operation in ("and", "or"):
        relative = [m.distance / m.size for m in (_margin(a, values) for a in node.arguments)]
        return Margin(reduce(np.minimum if operation == "and" else np.fmax, relative), 1.0)
    if operation == "not" and node.arguments[0].operation != "==":
        inner = _margin(node.arguments[0], values)
        return Margin(-inner.distance, inner.size)
    return Margin(2 * evaluate(node, values) - 1, 1.0)


class Expression:
    """A formula of the user's, checked against the names that it may use."""

    def __init__(self, source: str | float, names: Collection[str]) -> None:
        self.text = " ".join(str(source).split())
        self.tree = parse(source, names) if isinstance(source, str) else number(source)
        self.names = names_in(self.tree)
        self.parts = list(_conjuncts(self.tree))

    @classmethod
    def of(cls, part: Node) -> Expression:
        """One of the `parts` of another."""
        own = cls(0, ())
        own.text, own.tree, own.names, own.parts = as_text(part), part, names_in(part), [part]
        return own

    @property
    def is_condition(self) -> bool:
        return self.tree.operation in (*COMPARISONS, "and", "or", "not")

    def __call__(self, values: Values, count: int) -> Floats:
        """Its value at `count` points. What is undefined comes out as NaN or infinite."""
        with np.errstate(all="ignore"):
            result = evaluate(self.tree, values)
        return result if np.ndim(result) else np.full(count, result)

    def margins(self, values: Values) -> list[Margin]:
        """For a condition: a margin for each of its `parts`, all of which must hold."""
        with np.errstate(all="ignore"):
            return [_margin(part, values) for part in self.parts]


def expressions_in_order(
    formulas: Mapping[str, Any], names: Iterable[str]
) -> dict[str, Expression]:
    """Each may use `names` and the formulas above it."""
    known, expressions = dict.fromkeys(names), {}
    for name, formula in formulas.items():
        with within(name):
            expressions[name] = Expression(formula, known)
        known[name] = None
    return expressions
