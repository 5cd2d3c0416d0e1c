"""Text to a tree. Precedence is Python's; `^` is a power too, and `lambda` an ordinary name."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from sutra.errors import InputError, shortened, unknown
from sutra.expressions.operations import (
    ANY_NUMBER,
    COMPARISONS,
    CONSTANTS,
    FUNCTIONS,
    OPERATIONS,
    SYNONYMS,
)

MAX_LENGTH = 20_000  # characters
MAX_NESTING = 100  # brackets, signs and powers inside each other
MAX_DEPTH = 400  # operations that wait for each other, as in one long sum


class Node(NamedTuple):
    operation: str  # a key of OPERATIONS, "number" or "name"
    arguments: tuple[Node, ...] = ()
    value: float = 0.0
    name: str = ""
    depth: int = 0


def number(value: float) -> Node:
    return Node("number", value=float(value))


def variable(name: str) -> Node:
    return Node("name", name=name)


def apply(operation: str, *arguments: Node) -> Node:
    """The operation on these arguments; worked out at once if they are all numbers."""
    if all(argument.operation == "number" for argument in arguments):
        with np.errstate(all="ignore"):
            value = OPERATIONS[operation].apply(*(np.float64(a.value) for a in arguments))
        if not np.isfinite(value):
            raise InputError(f"a constant part, at {operation!r}, is not a finite number")
        return number(value)
    depth = 1 + max(argument.depth for argument in arguments)
    if depth > MAX_DEPTH:
        raise InputError(f"more than {MAX_DEPTH} operations in a row; split it into definitions")
    return Node(operation, arguments, depth=depth)


_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[^\W\d]\w*)|\*\*|[<>=!]=|\S"
)
_SPELLINGS = {
    "^": "**",
    "\N{MINUS SIGN}": "-",
    "≤": "<=",
    "≥": ">=",
    "\N{MULTIPLICATION SIGN}": "*",
}
NOT, _COMPARE, SIGN = 3, 4, 7
BINDING = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6, "**": 8} | dict.fromkeys(
    COMPARISONS, _COMPARE
)


class _Parser:
    def __init__(self, text: str, names: Collection[str]) -> None:
        self.names = names
        self.tokens = list(_TOKEN.finditer(text))
        self.position = self.nesting = 0

    def peek(self) -> str:
        if self.position == len(self.tokens):
            return ""
        text = self.tokens[self.position].group()
        return _SPELLINGS.get(text, text)

    def take(self) -> str:
        text = self.peek()
        self.position += 1
        return text

    def unexpected(self, wanted: str) -> InputError:
        if not self.peek():
            return InputError(f"the expression ends where {wanted} should follow")
        column = self.tokens[self.position].start() + 1
        return InputError(f"expected {wanted} at character {column}, not {shortened(self.peek())}")

    def expect(self, text: str) -> None:
        if self.peek() != text:
            raise self.unexpected(f"an operator or {text!r}" if text else "an operator")
        self.take()

    def expression(self, binding: int = 0) -> Node:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise InputError(f"the expression is nested more than {MAX_NESTING} deep")
        left, compared = self.operand(), None
        while (strength := BINDING.get(self.peek(), 0)) > binding:
            operator = self.take()
            right = self.expression(SIGN if operator == "**" else strength)
            if strength == _COMPARE and compared is not None:  # a < b < c
                left = apply("and", left, apply(operator, compared, right))
            else:
                left = apply(operator, left, right)
            compared = right if strength == _COMPARE else None
        self.nesting -= 1
        return left

    def operand(self) -> Node:
        kind = self.tokens[self.position].lastgroup if self.peek() else None
        if self.peek() not in ("(", "+", "-") and (kind is None or self.peek() in BINDING):
            raise self.unexpected("a number, a name or '('")
        text = self.take()
        if kind == "number":
            return apply("abs", number(float(text)))  # refuses 1e999
        if text == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        if text == "not":
            return apply("not", self.expression(NOT))
        if text in ("+", "-"):
            inner = self.expression(SIGN)
            return inner if text == "+" else apply("neg", inner)
        return self.call(text) if self.peek() == "(" else self.name(text)

    def name(self, text: str) -> Node:
        if text in self.names:
            return variable(text)
        if text in CONSTANTS:
            return number(CONSTANTS[text])
        raise InputError(unknown("name", text, self.names))

    def call(self, text: str) -> Node:
        function = SYNONYMS.get(text, text)
        if function not in FUNCTIONS:
            if text in self.names:
                raise InputError(f"{text!r} is not a function; for a product, write {text} * (...)")
            raise InputError(unknown("function", text, FUNCTIONS))
        self.take()
        arguments = [self.expression()]
        while self.peek() == ",":
            self.take()
            arguments.append(self.expression())
        self.expect(")")
        wanted = FUNCTIONS[function].arguments
        if len(arguments) < 2 if wanted == ANY_NUMBER else len(arguments) != wanted:
            count = "2 or more" if wanted == ANY_NUMBER else wanted
            raise InputError(f"{text}() takes {count} argument(s), not {len(arguments)}")
        return apply(function, *arguments)


def parse(text: str, names: Collection[str]) -> Node:
    """The tree of `text`, in which only `names` may appear."""
    if len(text) > MAX_LENGTH:
        raise InputError(
            f"the expression has {len(text):,} characters; the limit is {MAX_LENGTH:,}"
        )
    parser = _Parser(text, names)
    tree = parser.expression()
    parser.expect("")
    return tree
