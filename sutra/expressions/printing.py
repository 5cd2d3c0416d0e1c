"""A tree as text that parses back to it."""

from sutra.expressions.syntax import BINDING, NOT, SIGN, Node

ATOM = 10


def binding_of(node: Node) -> int:
    if node.operation == "neg" or node.value < 0:
        return SIGN
    return NOT if node.operation == "not" else BINDING.get(node.operation, ATOM)


def _operand(node: Node, weakest: int) -> str:
    return as_text(node) if binding_of(node) >= weakest else f"({as_text(node)})"


def as_text(node: Node) -> str:
    operation, binding = node.operation, binding_of(node)
    if operation == "number":
        return repr(node.value).removesuffix(".0")
    if operation == "name":
        return node.name
    if operation in ("neg", "not"):
        return ("-" if operation == "neg" else "not ") + _operand(node.arguments[0], binding)
    if operation not in BINDING:
        return f"{operation}({', '.join(map(as_text, node.arguments))})"
    left, right = node.arguments
    if operation == "**":
        return f"{_operand(left, ATOM)}**{_operand(right, ATOM)}"
    chains = binding == BINDING["<"]
    return f"{_operand(left, binding + chains)} {operation} {_operand(right, binding + 1)}"
