"""Evaluation of given points, with no search and no run directory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np

from sutra.arrays import Arrays, Integers, count_of, rows_of
from sutra.config.document import Document
from sutra.config.top_level import check_top_level
from sutra.errors import InputError
from sutra.models.catalogue import Catalogue
from sutra.models.model import Model
from sutra.runs.files import writing_to
from sutra.runs.progress import Progress
from sutra.runs.workers import Workers

if TYPE_CHECKING:
    import pyarrow as pa

_FORMS = ("csv", "parquet", "slha", "dat")
_TEXTS_IN_BATCH = 1000
_CHUNKS_FOR_EACH = 200  # worker, in a batch


class Group(NamedTuple):
    """Those of the given points that belong to one model."""

    model: Model
    parameters: Arrays
    rows: Integers  # their places among all the points


class Given(NamedTuple):
    """Points of one model, or a point from each of several input files."""

    groups: list[Group]
    files: Sequence[Path] = ()

    @classmethod
    def of(cls, model: Model, parameters: Arrays) -> Given:
        return cls([Group(model, parameters, np.arange(count_of(parameters)))])

    @property
    def size(self) -> int:
        return sum(len(group.rows) for group in self.groups)


def load_catalogue(document: Document) -> Catalogue:
    with document.blamed():
        check_top_level(document.tables)
        return Catalogue(document)


def load_model(name: str, document: Document) -> Model:
    """A key such as `sm`, that only a model can have, is taken as this model's."""
    with document.blamed():
        document.move_overrides_under("models", name)
    return load_catalogue(document)[name]


def output_form(out: Path, sources: Iterable[Path], slha: bool) -> str:
    """With `slha`, a name that is not a file's is that of a folder."""
    form = out.suffix.lower().removeprefix(".")
    if slha and (out.is_dir() or form not in _FORMS):
        form = "folder"
    elif form not in _FORMS:
        raise InputError(f"{out} must end in .csv, .parquet, .slha or .dat", source="--out")
    for source in filter(Path.exists, sources) if out.exists() else ():
        if out.samefile(source.parent if form == "folder" and source.suffix == ".slha" else source):
            raise InputError(f"{source} is an input, which could be lost", source="--out")
    return form


def as_slha(given: Given) -> str:
    if given.size != 1:
        raise InputError("an SLHA file holds one point; for many, give --slha --out FOLDER")
    model, parameters, _ = given.groups[0]
    with closing(model):
        return model.slha(parameters)[0]


def as_power_spectra(given: Given) -> str:
    if given.size != 1:
        raise InputError("a file of P(k) holds one point", source="--out")
    model, parameters, _ = given.groups[0]
    with closing(model):
        return model.power_spectra_text(parameters)


def write_slha_files(given: Given, folder: Path, progress: Progress) -> None:
    """Named by row, from 1. Files left from other points would pass for these, so are refused."""
    names = [f"{row + 1:0{len(str(given.size))}d}.slha" for row in range(given.size)]
    if others := {path.name for path in folder.glob("[0-9]*.slha")} - set(names):
        cause = f"{folder} holds files of other points, such as {min(others)}; choose another"
        raise InputError(cause, source="--out")
    progress.stage("Writing SLHA files")
    done = 0
    for model, parameters, rows in given.groups:
        with closing(model), writing_to(folder):
            for start in range(0, len(rows), _TEXTS_IN_BATCH):
                batch = slice(start, start + _TEXTS_IN_BATCH)
                texts = model.slha(rows_of(parameters, batch))
                folder.mkdir(parents=True, exist_ok=True)
                for row, text in zip(rows[batch], texts, strict=True):
                    (folder / names[row]).unlink(missing_ok=True)  # it may be a link
                    (folder / names[row]).write_bytes(text.encode())
                done += len(texts)
                progress.update(done / len(names))


def as_row(model: Model, parameters: Arrays) -> dict[str, Any]:
    """The first point, with the columns of a table of points."""
    with closing(model):
        points = model.evaluate(parameters)
    row = {name: column[0].item() for name, column in points.values.items()}
    row |= {"status": model.statuses[points.status[0]], "allowed": bool(points.allowed[0])}
    row["violated"] = ["", *model.constraints][points.violated[0]]
    return row | ({"reason": str(points.reason[0])} if points.reason is not None else {})


def as_tables(
    model: Model, parameters: Arrays, workers: int | None, progress: Progress
) -> Iterator[pa.Table]:
    from sutra.runs.tables import rows_in_batch  # pyarrow is slow to import
    from sutra.studies.points import points_table

    count, most = count_of(parameters), ceil(rows_in_batch(len(model.names)) / model.chunk)
    progress.stage("Evaluating")
    with closing(model), Workers(workers) as pool:
        size = min(_CHUNKS_FOR_EACH * pool.count, most) * model.chunk
        for start in range(0, count, size):
            points = model.evaluate(rows_of(parameters, slice(start, start + size)), pool.map)
            yield points_table(model, points, points.reason is not None)
            progress.update(min(1, (start + size) / count))


def _table_of_files(given: Given, workers: int | None, progress: Progress) -> pa.Table:
    """With the columns of every file's model: inputs first, and empty where they do not apply."""
    import pyarrow as pa

    pieces = [t for model, x, _ in given.groups for t in as_tables(model, x, workers, progress)]
    table = pa.concat_tables(pieces, promote_options="default")
    inputs = [name for group in given.groups for name in group.parameters]
    predicted = [name for group in given.groups for name in group.model.observables]
    table = table.select(list(dict.fromkeys([*inputs, *predicted, *table.column_names])))
    table = table.take(np.argsort(np.concatenate([group.rows for group in given.groups])))
    return table.add_column(0, "file", pa.array(map(str, given.files), pa.string()))


def write_points(
    given: Given, out: Path | BinaryIO, workers: int | None, progress: Progress
) -> None:
    """To a file in the format that its name says, or as CSV to a stream."""
    from sutra.runs.tables import write_stream, write_table

    if given.files:
        tables = iter([_table_of_files(given, workers, progress)])
    else:
        tables = as_tables(given.groups[0].model, given.groups[0].parameters, workers, progress)
    if isinstance(out, Path):
        write_table(out, tables)
    else:
        write_stream(out, tables, is_csv=True)
