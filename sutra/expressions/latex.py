"""A tree as TeX math."""

import re

from sutra.expressions.printing import ATOM, binding_of
from sutra.expressions.syntax import BINDING, Node

_NAMED = ("cos", "sin", "tan", "log", "tanh", "cosh", "sinh")


def _operand(node: Node, weakest: int) -> str:
    return as_latex(node) if binding_of(node) >= weakest else rf"\left({as_latex(node)}\right)"


def _upright(name: str) -> str:
    return r"\mathrm{" + re.sub(r"[^A-Za-z0-9]", r"\\_", name) + "}"


def as_latex(node: Node) -> str:
    """For arithmetic and functions."""
    first, last = (node.arguments[0], node.arguments[-1]) if node.arguments else (node, node)
    match node.operation:
        case "number":
            digits, _, exponent = f"{node.value:.10g}".partition("e")
            return rf"{digits}\times 10^{{{int(exponent)}}}" if exponent else digits
        case "name":
            return r"\phi" if node.name == "phi" else _upright(node.name)
        case "neg":
            return "-" + _operand(first, BINDING["*"])
        case "+" | "-":
            return f"{as_latex(first)} {node.operation} {_operand(last, BINDING['*'])}"
        case "*":
            joint = r"\cdot " if last.operation == "number" else r"\,"
            return _operand(first, BINDING["*"]) + joint + _operand(last, BINDING["*"])
        case "/":
            return rf"\frac{{{as_latex(first)}}}{{{as_latex(last)}}}"
        case "**":
            return f"{_operand(first, ATOM + (first.operation == 'exp'))}^{{{as_latex(last)}}}"
        case "exp":
            return f"e^{{{as_latex(first)}}}"
    name = f"\\{node.operation}" if node.operation in _NAMED else _upright(node.operation)
    return rf"{name}\left({', '.join(map(as_latex, node.arguments))}\right)"
