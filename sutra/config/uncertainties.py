"""An uncertainty as users write it: a number, or a percentage."""

import re
from typing import Any, NamedTuple

from sutra.config.schema import is_number

_PERCENTAGE = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*%\s*")


class Uncertainty(NamedTuple):
    absolute: float
    relative: float


def read_uncertainty(value: Any) -> Uncertainty | None:
    if is_number(value):
        return Uncertainty(float(value), 0.0) if value > 0 else None
    match = _PERCENTAGE.fullmatch(value) if isinstance(value, str) else None
    return Uncertainty(0.0, float(match[1]) / 100) if match and float(match[1]) > 0 else None


def is_uncertainty(value: Any) -> bool:
    return read_uncertainty(value) is not None
