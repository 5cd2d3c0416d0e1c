"""The points that `sutra evaluate` is given, on the command line or in a file."""

import logging
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from sutra.arrays import Arrays, count_of
from sutra.config.sheets import read_sheet
from sutra.errors import InputError, shortened, unknown
from sutra.expressions import Expression
from sutra.models.model import Model

_log = logging.getLogger(__name__)


def check_parameter(model: Model, name: str) -> None:
    if name not in model.space.parameters:
        raise InputError(unknown("parameter", name, model.space.parameters), source=model.name)


def read_assignments(model: Model, assignments: Sequence[str]) -> dict[str, float]:
    values = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"{shortened(assignment)} is not NAME=VALUE", source=model.name)
        check_parameter(model, name)
        if name in values:
            raise InputError("it is given twice", name, source=model.name)
        try:
            values[name] = Expression(text, []).tree.value
        except InputError:
            raise InputError(
                f"{shortened(text)} is not a number", name, source=model.name
            ) from None
    return values


def _read_parquet(path: Path, names: list[str]) -> tuple[Arrays, list[str]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, pre_buffer=False) as file:
            present = file.schema_arrow.names
            table = file.read([name for name in names if name in present], use_threads=False)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"cannot read it as Parquet: {error}", source=str(path)) from None
    columns = {}
    for name in table.column_names:
        try:
            columns[name] = table[name].cast(pa.float64()).to_numpy()
        except pa.ArrowException:
            raise InputError("the column is not of numbers", name, source=str(path)) from None
        for row in np.flatnonzero(~np.isfinite(columns[name])):
            raise InputError(f"row {row + 1} has no finite number", name, source=str(path))
    if not len(table) or not columns:
        raise InputError(f"it has no rows with any of {', '.join(names)}", source=str(path))
    return columns, [name for name in present if name not in names]


def _read_file(path: Path, names: list[str]) -> tuple[Arrays, list[str]]:
    if path.suffix.lower() == ".parquet":
        return _read_parquet(path, names)
    sheet = read_sheet(path, names)
    return {name: sheet.numbers(name) for name in sheet.columns}, sheet.others


def completed(model: Model, columns: Arrays, given: dict[str, float], source: str) -> Arrays:
    """A column for each parameter. A `given` value holds for every row, over any column."""
    count = count_of(columns)
    constants = {k: v for k, v in model.space.defaults.items() if k not in columns} | given
    columns = columns | {name: np.full(count, value) for name, value in constants.items()}
    if missing := [name for name in model.space.parameters if name not in columns]:
        raise InputError(f"no value for {', '.join(missing)}", source=source)
    return {name: columns[name] for name in model.space.parameters}


def gather_points(model: Model, assignments: Sequence[str], path: Path | None) -> Arrays:
    given = read_assignments(model, assignments)
    columns, others = _read_file(path, list(model.space.parameters)) if path else ({}, [])
    for other in others:
        # a misspelt column must not give way to a default in silence
        for name in get_close_matches(
            other.lower(), set(model.space.defaults) - {*columns, *given}, 1, 0.85
        ):
            raise InputError(
                f"the column {other!r} is no parameter; did you mean {name!r}?", source=str(path)
            )
    points = completed(model, columns, given, str(path or model.name))
    if others:
        _log.warning(
            "%s: passing over columns that are not parameters: %s", path, ", ".join(others)
        )
    return points
