"""All that is needed to go on with a run, as one file of plain arrays."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from sutra.arrays import Arrays, prefixed, stacked, unprefixed
from sutra.config.document import Table
from sutra.errors import InputError
from sutra.runs.files import replacing

# The results of one call of `Run.map`, by the first row of each share and the one after it.
type Results = dict[tuple[int, int], Arrays]


def _packed(results: Results) -> Arrays:
    """A few long arrays, as thousands of short ones are slow to store."""
    if not results:
        return {"tasks": np.zeros(0, dtype=int)}
    tables = list(results.values())
    lengths = {name: np.array([len(table[name]) for table in tables]) for name in tables[0]}
    return (
        {"tasks": np.array(list(results))}
        | prefixed("data/", stacked(tables))
        | prefixed("n/", lengths)
    )


def _unpacked(arrays: Arrays) -> Results:
    pieces = {
        name: np.split(column, np.cumsum(arrays[f"n/{name}"])[:-1])
        for name, column in unprefixed("data/", arrays).items()
    }
    shares = arrays["tasks"].tolist()
    return {tuple(x): {k: v[i] for k, v in pieces.items()} for i, x in enumerate(shares)}


def save_arrays(path: Path, arrays: Arrays, compress: bool = False) -> None:
    with replacing(path) as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **arrays)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, KeyError, TypeError, ValueError, BadZipFile, zlib.error) as error:
        raise InputError(f"this file of the run is damaged: {error}", source=str(path)) from None


def load_arrays(path: Path) -> Arrays:
    with _reading(path), path.open("rb") as stream, np.load(stream, allow_pickle=False) as file:
        return dict(file)


@dataclass
class Checkpoint:
    states: dict[str, Arrays] = field(default_factory=dict)  # by stage, as last committed
    # Work done since the last commit. Stages repeat their calls in order, and find it here.
    journal: list[Results] = field(default_factory=list)
    parts: dict[str, int] = field(default_factory=dict)  # how many part files each table has
    unit_files: int = 0
    evaluations: int = 0
    tally: Table = field(default_factory=dict)  # counts of failed points and the like
    first_stage: Table = field(default_factory=dict)  # its evaluations and columns, once it is over

    def save(self, path: Path) -> None:
        index = vars(self) | {"states": list(self.states), "journal": len(self.journal)}
        arrays: Arrays = {"index": np.array(json.dumps(index))}
        for i, state in enumerate(self.states.values()):
            arrays |= prefixed(f"state{i}/", state)
        for i, results in enumerate(self.journal):
            arrays |= prefixed(f"call{i}/", _packed(results))
        save_arrays(path, arrays)

    @classmethod
    def load(cls, path: Path) -> Checkpoint:
        if not path.exists():
            return cls()
        arrays = load_arrays(path)
        with _reading(path):
            index = json.loads(arrays["index"].item())
            states = {k: unprefixed(f"state{i}/", arrays) for i, k in enumerate(index["states"])}
            journal = [_unpacked(unprefixed(f"call{i}/", arrays)) for i in range(index["journal"])]
            return cls(**index | {"states": states, "journal": journal})
