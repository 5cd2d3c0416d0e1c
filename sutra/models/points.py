"""What a model gives for a batch of parameter points."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sutra.arrays import Arrays, Flags, Integers, rows_of, stacked

OK = 0


class Quantity(NamedTuple):
    unit: str = ""
    label: str = ""  # TeX math


@dataclass
class Points:
    """A batch of evaluated points. Where there is no prediction, observables are NaN."""

    values: Arrays  # parameters, then observables
    status: Integers  # an index into Model.statuses
    violated: Integers  # 0, or 1 + the index of the first failed constraint
    reason: Any = None  # what went wrong, in words, for models that run other people's code
    reached: Any = None  # for a model with steps: how many of them ran
    seconds: Any = None  # likewise: what its own calculation and each step took, as columns

    def __len__(self) -> int:
        return len(self.status)

    @property
    def allowed(self) -> Flags:
        return np.asarray((self.status == OK) & (self.violated == 0))

    def _verdicts(self) -> Arrays:
        return {k: v for k, v in vars(self).items() if k != "values" and v is not None}

    @classmethod
    def joined(cls, batches: list[Points]) -> Points:
        verdicts = stacked([batch._verdicts() for batch in batches])
        return cls(stacked([batch.values for batch in batches]), **verdicts)

    def take(self, rows: Any) -> Points:
        return Points(rows_of(self.values, rows), **rows_of(self._verdicts(), rows))
