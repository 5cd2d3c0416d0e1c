"""A user's Python function, called with a point's values."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from sutra.arrays import Arrays, rows_of, stacked
from sutra.config.schema import Count
from sutra.errors import InputError, SutraError, unknown
from sutra.models.outside.failures import STATUSES, Unusable
from sutra.models.outside.hosts import Answer, Call, Hosts
from sutra.models.outside.slha_text import sections_of
from sutra.models.points import OK, Quantity
from sutra.models.steps.step import OutsideKeys, Step, Trail, failed_rows

SLHA = "slha"  # the argument, and the key of the result, that is text


class FunctionKeys(OutsideKeys):
    """The keys of a Python function."""

    function: str
    """`"file.py:name"`. It takes values by keyword and returns a dict of numbers."""
    observables: Annotated[list[str], Field(min_length=1)] | None = None
    """The keys of that dict to keep. Left out: all, found by calling it once."""
    batch: bool = False
    """Whether it takes and returns arrays."""
    chunk: Annotated[Count, Field(le=10**6)] | None = None
    """With `batch`, the points in one call: 4096 by default. Without, the fewest that a worker
    takes at once: 1 by default."""

    def located(self, folder: Path) -> Self:
        """With an absolute path for one that is relative to `folder`."""
        path, _, name = self.function.rpartition(":")
        if not path or not name.isidentifier():
            raise InputError('must look like "file.py:name"', "function")
        if not (file := (folder / path).resolve()).is_file():
            raise InputError(f"there is no file {file}", "function")
        chunk = self.chunk or (4096 if self.batch else 1)
        return self.model_copy(update={"function": f"{file}:{name}", "chunk": chunk})


class FunctionStepSettings(FunctionKeys):
    """A step with `kind = "python"`."""

    kind: Literal["python"]
    """Which kind of step this is."""
    observables: list[str] | None = None
    """The keys of the function's dict to keep. Left out: all, found by calling it once."""


class Function(Step):
    precision = 1e-12

    def __init__(self, settings: FunctionKeys, integers: Collection[str]) -> None:
        file, _, name = settings.function.rpartition(":")
        self.settings, self.integers, self.hosts = settings, integers, Hosts(Path(file), name)
        self.quantities = dict.fromkeys(settings.observables or (), Quantity())
        self.chunk = settings.chunk or 1
        self.files, self.children = [Path(file)], self.hosts
        self.seconds = settings.seconds or (1e-5 if settings.batch else 1e-3)
        self.reads, self.reads_slha = [], False

    @cached_property
    def _signature(self) -> dict[str, bool]:
        try:
            return self.hosts.signature()
        except SutraError as error:
            raise InputError(str(error), "function") from None

    def check(self, known: Collection[str]) -> None:
        """It gets the values that its arguments name, or all of them if it has **keywords."""
        takes = self._signature
        for name, is_required in takes.items():
            if is_required and name not in known and name != SLHA:
                raise InputError(f"among its arguments: {unknown('name', name, known)}", "function")
        self.reads = [name for name in known if name in takes or "**" in takes]
        self.reads_slha = SLHA in takes

    def _calls(self, values: Arrays, trails: Sequence[Trail]) -> list[Call]:
        columns: dict[str, Any] = {name: values[name] for name in self.reads}
        if self.reads_slha:
            columns[SLHA] = [trail.slha() for trail in trails]
        if self.settings.batch:  # floats, as arrays of integers overflow in silence
            return [(columns, len(trails))]
        for name in self.reads:
            columns[name] = [
                int(x) if name in self.integers and x.is_integer() else x
                for x in map(float, columns[name])
            ]
        return [({k: v[i] for k, v in columns.items()}, 1) for i in range(len(trails))]

    def _answers(self, values: Arrays, trails: Sequence[Trail]) -> list[Answer]:
        return list(self.hosts.answers(self._calls(values, trails), self.settings.timeout))

    def find_observables(self, trials: Iterable[tuple[Arrays, Trail]]) -> list[str]:
        """The keys of its first answer, among these single points."""
        reasons = []
        for values, trail in trials:
            try:
                (answer,) = self._answers(values, [trail])
            except SutraError as error:
                raise InputError(str(error), "function") from None
            if not isinstance(answer, Unusable):
                return [name for name in answer if name not in self.reads and name != SLHA]
            reasons.append(answer.reason)
        if not reasons:
            raise InputError("no trial point got as far as this step, so list them", "observables")
        cause = f"it failed on {len(reasons)} points out of {len(reasons)}: {reasons[0]}"
        raise InputError(cause, "function")

    def compute(self, values: Arrays, trails: Sequence[Trail]) -> Arrays:
        answers = self._answers(values, trails)
        if not self.settings.batch:
            return stacked(
                [self._rows(x, [trail]) for x, trail in zip(answers, trails, strict=True)]
            )
        if len(trails) > 1 and isinstance(answers[0], Unusable):
            # halve the batch until the bad points stand alone
            halves = slice(len(trails) // 2), slice(len(trails) // 2, None)
            return stacked([self.compute(rows_of(values, half), trails[half]) for half in halves])
        return self._rows(answers[0], trails)

    def _rows(self, answer: Answer, trails: Sequence[Trail]) -> Arrays:
        if isinstance(answer, dict) and (absent := set(self.quantities) - set(answer)):
            answer = Unusable("error", f"the function returned no {min(absent)!r}")
        if isinstance(answer, Unusable):
            return failed_rows(self.quantities, answer, len(trails))
        for trail, text in zip(trails, answer.get(SLHA, ()), strict=False):
            trail.later.append(sections_of(text + "\n"))
        values = {name: answer[name] for name in self.quantities}
        finite = np.isfinite([np.zeros(len(trails)), *values.values()]).all(axis=0)
        status = np.where(finite, OK, STATUSES.index("not-finite"))
        return values | {"status": status, "reason": np.full(len(trails), "")}
