"""What a model gives for a batch of parameter points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sutra.arrays import Arrays, Flags, Integers, rows_of, stacked

OK = 0


@dataclass
class Points:
    """A batch of evaluated points. Where there is no prediction, observables are NaN."""

    values: Arrays  # parameters, then observables
    status: Integers  # an index into Model.statuses
    violated: Integers  # 0, or 1 + the index of the first failed constraint
    reason: Any = None  # what went wrong, in words, for models that run other people's code

    def __len__(self) -> int:
        return len(self.status)

    @property
    def allowed(self) -> Flags:
        return np.asarray((self.status == OK) & (self.violated == 0))

    @classmethod
    def joined(cls, batches: list["Points"]) -> "Points":
        """Of a model that has reasons."""
        others = stacked([{k: v for k, v in vars(x).items() if k != "values"} for x in batches])
        return cls(stacked([batch.values for batch in batches]), **others)

    def take(self, rows: Any) -> "Points":
        reason = None if self.reason is None else self.reason[rows]
        return Points(rows_of(self.values, rows), self.status[rows], self.violated[rows], reason)
