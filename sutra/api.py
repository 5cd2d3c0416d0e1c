"""The Python interface, for notebooks and scripts."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sutra import shortages
from sutra.config.document import Document
from sutra.errors import InputError
from sutra.evaluation import given_points
from sutra.evaluation.point_files import check_parameter, completed
from sutra.launching.launch import Options, launch
from sutra.paths import path
from sutra.runs.progress import Progress
from sutra.runs.record import Record
from sutra.studies.study import load_study

type Config = Path | str | Mapping[str, Any] | None


def _document(config: Config, overrides: Sequence[str]) -> Document:
    if not isinstance(config, Mapping):
        return Document.load(None if config is None else path(config), overrides)
    document = Document(deepcopy(dict(config)))
    for override in overrides:
        document.override(override)
    return document


@shortages.explained()
def run(
    config: Config,
    *,
    out: Path | str | None = None,
    seed: int | None = None,
    overrides: Sequence[str] = (),
    **options: Any,
) -> Record:
    """Run the study of a config, given as a file or as its tables.

    The other options are `workers`, `table_format`, `resume`, `max_time`,
    `checkpoint_interval` and `shard`, a pair (I, N).
    """
    document = _document(config, overrides)
    if seed is not None:
        document.set(("seed",), seed)
    return launch(
        load_study(None, document),
        Options(None if out is None else path(out), **options),
        Progress(),
    )


@shortages.explained()
def evaluate(
    model: str,
    parameters: Mapping[str, Any],
    *,
    config: Config = None,
    overrides: Sequence[str] = (),
    workers: int | None = None,
) -> pa.Table:
    """A row for each point. Each parameter is a number or a one-dimensional array."""
    chosen = given_points.load_model(model, _document(config, overrides))
    for name in parameters:
        check_parameter(chosen, name)
    try:
        columns = np.broadcast_arrays(
            *(np.array(value, dtype=float).ravel() for value in parameters.values())
        )
    except (TypeError, ValueError) as error:
        raise InputError(
            f"parameters must be numbers, or arrays of one length: {error}", source=model
        ) from None
    if columns and not len(columns[0]):
        raise InputError("there are no points", source=model)
    points = completed(chosen, dict(zip(parameters, columns, strict=True)), {}, model)
    return pa.concat_tables(given_points.as_tables(chosen, points, workers, Progress()))


def load(directory: Path | str) -> Record:
    """Open a run directory: see `result`, `config`, `tables` and `table(name)`."""
    return Record(path(directory))
