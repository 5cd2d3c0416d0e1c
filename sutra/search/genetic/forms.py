"""Expression trees whose constants are placeholders, and the one form that equivalent trees share.

Every placeholder is free, so a constant absorbs whatever it can: C*(C*x) is C*x, and exp(C + x) is
C*exp(x). A whole potential also has a free scale, offset and origin of the field.
"""

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

from sutra.expressions.syntax import Node, apply, number, variable


class Form(NamedTuple):
    operation: str  # "+" and "*" have any number of arguments; "pow" and functions have one
    arguments: tuple[Form, ...] = ()
    power: float = 1.0


CONSTANT, FIELD = Form("C"), Form("phi")


def nodes(form: Form) -> Iterator[Form]:
    yield form
    for argument in form.arguments:
        yield from nodes(argument)


def size(form: Form) -> int:
    """As a binary tree."""
    return sum(max(1, len(node.arguments) - 1) for node in nodes(form))


def constants(form: Form) -> int:
    return sum(node == CONSTANT for node in nodes(form))


def _joined(operation: str, parts: list[Form]) -> Form:
    return parts[0] if len(parts) == 1 else Form(operation, tuple(sorted(parts)))


def _parts(operation: str, *forms: Form) -> list[Form]:
    return [
        x for form in forms for x in (form.arguments if form.operation == operation else [form])
    ]


def _is_scaled(term: Form) -> bool:
    return CONSTANT in _parts("*", term)


def _core(term: Form) -> Form:
    """Without its coefficient."""
    return (
        term if term == CONSTANT else _joined("*", [x for x in _parts("*", term) if x != CONSTANT])
    )


def _unscaled(form: Form) -> Form | None:
    """If a constant can be taken out of it as a factor: what is left."""
    terms = _parts("+", form)
    if form == CONSTANT or not all(map(_is_scaled, terms)):
        return None
    first = min((term for term in terms if term != CONSTANT), key=_core)
    terms.remove(first)
    return _joined("+", _parts("+", _core(first), *terms))


def _sum(terms: list[Form]) -> Form:
    counts = Counter(map(_core, terms))
    alike = {
        core
        for core, count in counts.items()
        if count > 1 and (core == CONSTANT or not constants(core))
    }
    merged = [_product([CONSTANT, core]) for core in sorted(alike)]
    return _joined("+", merged + [term for term in terms if _core(term) not in alike])


def _product(factors: list[Form]) -> Form:
    is_scaled = CONSTANT in factors or any(map(_unscaled, factors))
    factors = _parts(
        "*", *(_unscaled(factor) or factor for factor in factors if factor != CONSTANT)
    )
    exponents = [factor.arguments[0] for factor in factors if factor.operation == "exp"]
    powers: dict[Form, float] = {}
    kept = [Form("exp", (_sum(_parts("+", *exponents)),))] if exponents else []
    for factor in factors:
        base = factor.arguments[0] if factor.operation == "pow" else factor
        if factor.operation != "exp" and constants(base):
            kept.append(factor)
        elif factor.operation != "exp":
            powers[base] = powers.get(base, 0) + factor.power
    kept += [_power(base, power) for base, power in powers.items() if power]
    if not kept:
        return CONSTANT
    if is_scaled and len(kept) == 1 and kept[0].operation == "+":
        terms = kept[0].arguments
        if sum(not _is_scaled(term) for term in terms) == 1:
            return _sum([_product([CONSTANT, term]) for term in terms])
    return _joined("*", [CONSTANT] * is_scaled + kept)


def _power(base: Form, power: float) -> Form:
    if power == 1:
        return base
    if rest := _unscaled(base):
        return _product([CONSTANT, _power(rest, power)])
    if base.operation == "*" and power == int(power):
        return _product([_power(factor, power) for factor in base.arguments])
    if base.operation == "pow" and power == int(power):
        return _power(base.arguments[0], base.power * power)
    if base.operation == "exp" and _unscaled(base.arguments[0]):
        return base
    return Form("pow", (base,), power)


def _simplified(form: Form) -> Form:
    operation, arguments = form.operation, [_simplified(argument) for argument in form.arguments]
    if form == FIELD:
        return form
    if all(argument == CONSTANT for argument in arguments):
        return CONSTANT
    if operation in ("+", "*"):
        return (_sum if operation == "+" else _product)(_parts(operation, *arguments))
    (inner,) = arguments
    if operation == "pow":
        return _power(inner, form.power)
    if operation == "exp" and CONSTANT in _parts("+", inner):
        return _product([CONSTANT, Form("exp", (_without_offset(inner),))])
    if {operation, inner.operation} == {"exp", "log"}:
        return inner.arguments[0]
    return Form(operation, (inner,))


def _without_offset(form: Form) -> Form:
    return _joined("+", [term for term in _parts("+", form) if term != CONSTANT] or [CONSTANT])


def _unshifted(form: Form) -> Form:
    if form.operation == "+" and _core(_without_offset(form)) == FIELD:
        return _without_offset(form)
    return form._replace(arguments=tuple(map(_unshifted, form.arguments)))


def canonical(form: Form, may_shift: bool = True) -> Form:
    for _ in range(20):
        before, form = form, _without_offset(_simplified(form))
        form = _unscaled(form) or form
        if may_shift and sum(node == FIELD for node in nodes(form)) == 1:
            form = _unshifted(form)
        if form == before:
            break
    return form


def as_tree(form: Form, values: Iterator[Node]) -> Node:
    """With these in the places of its constants, in order."""
    if not form.arguments:
        return next(values) if form == CONSTANT else variable(form.operation)
    arguments = [as_tree(argument, values) for argument in form.arguments]
    if form.operation == "pow":
        return apply("**", arguments[0], number(form.power))
    if form.operation in ("+", "*"):
        return reduce(lambda a, b: apply(form.operation, a, b), arguments)
    return apply(form.operation, *arguments)


def from_nested(nested: list[Any]) -> Form:
    """The inverse of writing a form as JSON."""
    return Form(nested[0], tuple(map(from_nested, nested[1])), nested[2])
