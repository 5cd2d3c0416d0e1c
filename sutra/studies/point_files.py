"""The points that `sutra evaluate` is given, on the command line or in a file."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sutra.arrays import Arrays
from sutra.config.sheets import read_sheet
from sutra.errors import InputError, shortened, unknown
from sutra.expressions import Expression
from sutra.models.model import Model

_log = logging.getLogger(__name__)


def read_assignments(model: Model, assignments: Sequence[str]) -> dict[str, float]:
    values = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"{shortened(assignment)} is not NAME=VALUE", source=model.name)
        if name not in model.space.parameters:
            raise InputError(unknown("parameter", name, model.space.parameters), source=model.name)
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
        with pq.ParquetFile(path) as file:
            present = file.schema_arrow.names
            table = file.read([name for name in names if name in present])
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


def gather_points(model: Model, assignments: Sequence[str], path: Path | None) -> Arrays:
    """A column for each parameter. A NAME=VALUE holds for every row, over the file's column."""
    given, names = read_assignments(model, assignments), list(model.space.parameters)
    columns, others = _read_file(path, names) if path else ({}, [])
    count = len(next(iter(columns.values()))) if columns else 1
    constants = {k: v for k, v in model.space.defaults.items() if k not in columns} | given
    columns |= {name: np.full(count, value) for name, value in constants.items()}
    if missing := [name for name in names if name not in columns]:
        cause = f"no value for {', '.join(missing)}; " + (
            f"the other columns are {shortened(others, 200)}"
            if others
            else f"give it as {missing[0]}=VALUE"
        )
        raise InputError(cause, source=str(path or model.name))
    if others:
        _log.warning(
            "%s: passing over columns that are not parameters: %s", path, ", ".join(others)
        )
    return {name: columns[name] for name in names}
