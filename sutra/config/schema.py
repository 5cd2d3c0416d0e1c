"""The base of all settings, and how a failed check becomes one message."""

import math
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from sutra.errors import InputError, shortened, unknown

_WANTED = {
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "a string",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a table",
    "model_type": "a table",
    "finite_number": "a finite number",
}


class Settings(BaseModel):
    """A table of a config. The docstring under each field is its entry in the reference."""

    model_config = ConfigDict(
        extra="forbid", strict=True, frozen=True, allow_inf_nan=False, defer_build=True
    )

    @classmethod
    def read(cls, table: object) -> Self:
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            # a misspelt key also shows as a missing one, and is the better thing to report
            first = min(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
            raise InputError(_cause(cls, first), *first["loc"]) from None

    def as_table(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True, warnings=False)


def _annotation_at(annotation: Any, path: tuple[str | int, ...]) -> Any:
    """The Settings class or the Literal that is wanted at `path`."""
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        if not path:
            return annotation
        return _annotation_at(annotation.model_fields[str(path[0])].annotation, path[1:])
    if get_origin(annotation) is Literal:
        return annotation
    rest = path[1:] if get_origin(annotation) in (dict, list) else path
    return next(filter(None, (_annotation_at(x, rest) for x in get_args(annotation))), None)


def _cause(cls: type[Settings], detail: ErrorDetails) -> str:
    kind, path, given = detail["type"], detail["loc"], detail["input"]
    if kind == "extra_forbidden":
        return unknown("key", str(path[-1]), _annotation_at(cls, path[:-1]).model_fields)
    if kind == "literal_error":
        return unknown("value", str(given), get_args(_annotation_at(cls, path)))
    if kind == "missing":
        return "this key is required"
    if kind == "value_error":
        return str(detail["ctx"]["error"])
    if kind in ("too_short", "too_long"):
        return detail["msg"].replace(" after validation", "").lower()
    wanted = _WANTED.get(kind) or detail["msg"].removeprefix("Input should be ")
    return f"must be {wanted}, not {shortened(given)}"


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308


def checked(test: Callable[[Any], bool], wanted: str) -> Any:
    """A field of several possible types, with one message if it is of none."""

    def check(value: Any) -> Any:
        if not test(value):
            raise ValueError(f"must be {wanted}, not {shortened(value)}")
        return value

    return BeforeValidator(check)


def _whole(value: Any) -> Any:
    """TOML makes 1e6 a float, and people write budgets that way."""
    is_whole = isinstance(value, float) and math.isfinite(value) and value.is_integer()
    return int(value) if is_whole else value


Whole = Annotated[int, BeforeValidator(_whole)]
Count = Annotated[Whole, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
Probability = Annotated[float, Field(ge=0, le=1)]
Formula = Annotated[
    Any,
    checked(lambda x: is_number(x) or isinstance(x, str), "a number or an expression in quotes"),
]


def choice(
    table: Mapping[str, Any], key: str, options: Mapping[str, Any], default: str = ""
) -> str:
    """The value of the key that says which of several schemas `table` follows."""
    name = table.get(key, default)
    if not name:
        raise InputError(f"this key is required; choose from {', '.join(options)}", key)
    if not isinstance(name, str) or name not in options:
        raise InputError(unknown(key, str(name), options), key)
    return name
