"""Measured values with uncertainties, from a config's table or from a file."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from sutra.config.schema import Settings, checked
from sutra.config.sheets import read_sheet
from sutra.config.uncertainties import is_uncertainty, read_uncertainty
from sutra.errors import InputError, unknown, within

_HEADINGS = {
    "observable": ("observable", "name", "quantity"),
    "value": ("value", "measured", "central"),
    "error": ("error", "uncertainty", "sigma", "err"),
}


class Measurement(Settings):
    """One measurement. `[value, error]` is short for it."""

    value: float
    """The measured value."""
    error: Annotated[Any, checked(is_uncertainty, 'a positive number or a percentage such as "1%"')]
    """One standard deviation: a number, or a percentage of the value."""

    @property
    def sigma(self) -> float:
        absolute, relative = read_uncertainty(self.error) or (0.0, 0.0)
        return absolute + relative * abs(self.value)


def _from_table(table: dict[str, Any], names: Collection[str]) -> dict[str, Measurement]:
    measurements = {}
    for name, entry in table.items():
        with within(name):
            if name not in names:
                raise InputError(unknown("observable", name, names))
            if isinstance(entry, list) and len(entry) == 2:
                entry = {"value": entry[0], "error": entry[1]}
            if not isinstance(entry, dict):
                raise InputError("must be [value, error] or { value = ..., error = ... }")
            measurements[name] = Measurement.read(entry)
            if measurements[name].sigma == 0:
                raise InputError("a percentage of zero is no uncertainty", "error")
    return measurements


def _from_file(path: Path, names: Collection[str]) -> dict[str, Measurement]:
    sheet = read_sheet(path, [heading for group in _HEADINGS.values() for heading in group])
    columns = []
    for wanted, group in _HEADINGS.items():
        if len(found := [heading for heading in group if heading in sheet.columns]) != 1:
            cause = f"it needs one column {wanted!r}, and has {' and '.join(found) or 'none'}"
            raise InputError(cause, source=str(path))
        columns += found
    name_column, value_column, error_column = columns
    cells = [cell.strip() for cell in sheet.columns[error_column]]
    values = sheet.numbers(value_column)
    errors = sheet.numbers(error_column, [x.removesuffix("%") for x in cells])
    spellings, measurements = {name.casefold(): name for name in names}, {}
    for row, cell in enumerate(map(str.strip, sheet.columns[name_column])):
        name = cell if cell in names else spellings.get(cell.casefold())
        if name is None:
            raise sheet.error(row, name_column, unknown("observable", cell, names))
        if name in measurements:
            raise sheet.error(row, name_column, f"{name} is measured twice")
        sigma = errors[row] * (abs(values[row]) / 100 if cells[row].endswith("%") else 1)
        if not sigma > 0:
            raise sheet.error(row, error_column, "the uncertainty must be positive")
        measurements[name] = Measurement(value=float(values[row]), error=float(sigma))
    return measurements


def read_measurements(
    given: dict[str, Any] | str, folder: Path, names: Collection[str]
) -> dict[str, Measurement]:
    return (
        _from_file(folder / given, names) if isinstance(given, str) else _from_table(given, names)
    )
