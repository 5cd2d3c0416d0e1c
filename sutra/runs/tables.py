"""Tables on disk, as Parquet or CSV, written and read in pieces.

Arrow waits for ever if the machine refuses it a thread. So sutra passes `use_threads=False`, and
filters by masks, as a filter by `pc.field` cannot be told to use none.
"""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv as pa_csv

from sutra.arrays import Arrays
from sutra.runs.files import replacing
from sutra.shortages import check_room_for_threads

BATCH_BYTES = 16_000_000
# A spreadsheet runs a cell that starts with one of these, so CSV gets an apostrophe before it.
_ACTIVE = ("=", "+", "-", "@", "\t", "\r", "'")


def labels(codes: Any, names: Sequence[str]) -> pa.Array:
    """The text column whose row i is names[codes[i]]."""
    indices = pa.array(np.asarray(codes, dtype=np.int32))
    return pa.DictionaryArray.from_arrays(indices, pa.array(names, pa.string())).dictionary_decode()


def footprint_column(name: str) -> str:
    """A value's column in the table `footprints`, whose own `side` an inflaton model also has."""
    return "model.side" if name == "side" else name


def as_arrays(table: pa.Table) -> Arrays:
    return {name: table[name].to_numpy() for name in table.column_names}


def rows_with(table: pa.Table, **values: object) -> pa.Table:
    """The rows that have these values in these columns."""
    import pyarrow.compute as pc  # slow to import

    masks = [pc.equal(table[column], value) for column, value in values.items()]
    return table.filter(reduce(pc.and_, masks)) if masks else table


def top_row(table: pa.Table, column: str) -> dict[str, Any]:
    """The first row at which a column is highest."""
    return table.slice(int(table[column].to_numpy().argmax()), 1).to_pylist()[0]


def inert(text: str) -> str:
    return f"'{text}" if text.startswith(_ACTIVE) else text


def _each_text(table: pa.Table, change: Any) -> pa.Table:
    columns = []
    for column in table.columns:
        if column.type == pa.string():
            encoded = column.combine_chunks().dictionary_encode()
            column = labels(encoded.indices, [change(x) for x in encoded.dictionary.to_pylist()])
        columns.append(column)
    return pa.table(columns, names=table.column_names)


def _evenly(pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """The same rows in pieces of one size, so that a file does not show how they arrived."""
    waiting = None
    for piece in pieces:
        waiting = piece if waiting is None else pa.concat_tables([waiting, piece])
        size = rows_in_batch(waiting.num_columns)
        while len(waiting) > size:
            yield waiting.slice(0, size).combine_chunks()
            waiting = waiting.slice(size)
    if waiting is not None:
        yield waiting.combine_chunks()


def rows_in_batch(columns: int) -> int:
    return max(1000, BATCH_BYTES // (8 * max(columns, 1)))


def _writer(file: BinaryIO, schema: pa.Schema, is_csv: bool) -> Any:
    if is_csv:
        header = io.StringIO()
        csv.writer(header, lineterminator="\n").writerow(map(inert, schema.names))
        file.write(header.getvalue().encode())
        return pa_csv.CSVWriter(
            file, schema, write_options=pa_csv.WriteOptions(include_header=False)
        )
    import pyarrow.parquet as pq  # it loads 50 MB of libraries, which CSV does not need

    # floats neither repeat nor compress, and trying costs most of the time
    exact = [field.name for field in schema if field.type != pa.float64()]
    return pq.ParquetWriter(
        file, schema, use_dictionary=exact, compression="none", write_statistics=False
    )


def write_stream(file: BinaryIO, pieces: Iterable[pa.Table], is_csv: bool) -> dict[str, Any]:
    """Write at least one piece. Returns the count of rows and the columns' types."""
    batches = _evenly(pieces)
    first, rows = next(batches), 0
    with _writer(file, first.schema, is_csv) as writer:
        for batch in chain([first], batches):
            writer.write_table(_each_text(batch, inert) if is_csv else batch)
            rows += len(batch)
    return {"rows": rows, "columns": {field.name: str(field.type) for field in first.schema}}


def write_table(path: Path, pieces: Iterable[pa.Table]) -> dict[str, Any]:
    """In the format that the name says."""
    with replacing(path) as file:
        return {"file": path.name} | write_stream(file, pieces, path.suffix.lower() == ".csv")


def read_table(
    path: Path, types: Mapping[str, str] | None = None, columns: Sequence[str] | None = None
) -> Iterator[pa.Table]:
    """At least one piece. CSV needs the `types` that `write_table` returned."""
    if path.suffix == ".csv":
        assert types is not None
        check_room_for_threads(2)  # this reader has them in any case
        reader = pa_csv.open_csv(
            path,
            read_options=pa_csv.ReadOptions(
                column_names=list(types), skip_rows_after_names=1, use_threads=False
            ),
            parse_options=pa_csv.ParseOptions(newlines_in_values=True),
            convert_options=pa_csv.ConvertOptions(
                column_types=dict(types), include_columns=columns, null_values=[]
            ),
        )
        yield reader.schema.empty_table()
        for batch in reader:
            yield _each_text(pa.table(batch), lambda text: text.removeprefix("'"))
        return
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, pre_buffer=False) as file:
        yield file.schema_arrow.empty_table().select(columns or file.schema_arrow.names)
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, columns=columns, use_threads=False)
