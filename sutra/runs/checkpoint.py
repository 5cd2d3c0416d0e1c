"""All that is needed to go on with a run, as one file of plain arrays."""

import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sutra.arrays import Arrays, prefixed, stacked, unprefixed
from sutra.errors import InputError
from sutra.runs.files import replacing

# The results of one call of `Run.map`, by the number of the task.
Results = dict[int, Arrays]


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
    return {
        int(task): {k: v[i] for k, v in pieces.items()} for i, task in enumerate(arrays["tasks"])
    }


@dataclass
class Checkpoint:
    states: dict[str, Arrays] = field(default_factory=dict)  # by stage, as last committed
    parts: dict[str, int] = field(default_factory=dict)  # how many part files each table has
    evaluations: int = 0
    # Work done since the last commit. Stages repeat their calls in order, and find it here.
    journal: list[Results] = field(default_factory=list)

    def save(self, path: Path) -> None:
        index = {
            "stages": list(self.states),
            "parts": self.parts,
            "evaluations": self.evaluations,
            "calls": len(self.journal),
        }
        arrays: Arrays = {"index": np.array(json.dumps(index))}
        for i, state in enumerate(self.states.values()):
            arrays |= prefixed(f"state{i}/", state)
        for i, results in enumerate(self.journal):
            arrays |= prefixed(f"call{i}/", _packed(results))
        with replacing(path) as file:
            np.savez(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        if not path.exists():
            return cls()
        try:
            with path.open("rb") as stream, np.load(stream, allow_pickle=False) as file:
                arrays = dict(file)
            index = json.loads(arrays["index"].item())
            return cls(
                {name: unprefixed(f"state{i}/", arrays) for i, name in enumerate(index["stages"])},
                index["parts"],
                index["evaluations"],
                [_unpacked(unprefixed(f"call{i}/", arrays)) for i in range(index["calls"])],
            )
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
            raise InputError(f"the checkpoint is damaged: {error}", source=str(path)) from None
