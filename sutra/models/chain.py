"""What follows a model's own calculation: derived observables, and steps.

Stage 0 is the own calculation, and stage k is the k-th step. A derived observable and each part of
a constraint belong to the first stage at which all their names are known. A point goes on to the
next stage only while it is allowed.
"""

import json
import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from sutra.arrays import Arrays, Flags, Integers, count_of, rows_of
from sutra.errors import InputError, within
from sutra.expressions import Expression
from sutra.expressions.expression import expressions_in_order
from sutra.models.derived import unit_of
from sutra.models.outside.failures import STATUSES
from sutra.models.points import OK, Quantity
from sutra.models.steps.step import Step, Trail
from sutra.tasks import Mapper, Task, in_this_thread

if TYPE_CHECKING:
    from sutra.models.model import Model

# Columns that travel with the points. No name of a user's can start with #.
REACHED, SECONDS, TRAIL, _SLACK = "#reached", "#seconds", "#trail", "#slack"
EQUAL_WITHIN = 1e-9  # of their size, the two sides of `==` count as equal
_TEXTS_AT_ONCE = 16  # of SLHA, which is far cheaper to write for several points than for each


class Chain:
    def __init__(self, model: Model, own: Mapping[str, Quantity]) -> None:
        settings = model.settings
        self.model, self.steps, self.keeper = model, dict[str, Step](), None
        if settings.steps or settings.keep:  # only then is the machinery for them imported
            from sutra.models.steps.building import step_of
            from sutra.models.steps.keeping import Keeper

            self.keeper = Keeper(settings) if settings.keep else None
            for name, table in (settings.steps or {}).items():
                with within("steps", name):
                    self.steps[name] = step_of(name, table, settings)
        self.has_tasks = settings.steps is not None or bool(self.keeper)  # after the own one
        self.stage_of = dict.fromkeys([*model.inputs, *own], 0)
        self.quantities: dict[str, Quantity] = {}  # what the chain adds
        for stage, step in enumerate(self.steps.values(), start=1):
            self.stage_of |= dict.fromkeys(step.quantities, stage)
            self.quantities |= step.quantities
        with within("derived"):
            self.derived = expressions_in_order(settings.derived or {}, self.stage_of)
        known = dict.fromkeys(model.inputs, Quantity()) | dict(own) | self.quantities
        known |= {name: Quantity(unit) for name, unit in settings.units.items()}
        for name, formula in self.derived.items():
            self.stage_of[name] = self._stage(formula)
            self.quantities[name] = Quantity(unit_of(formula.tree, known))
            known.setdefault(name, self.quantities[name])

    def _stage(self, formula: Expression) -> int:
        return max((self.stage_of[name] for name in formula.names), default=0)

    def check_steps(self) -> None:
        for stage, (name, step) in enumerate(self.steps.items(), start=1):
            with within("steps", name):
                step.check([key for key, known_at in self.stage_of.items() if known_at < stage])

    def check_slha(self) -> None:
        for name, step in list(self.steps.items())[:1]:
            if step.reads_slha and not self.model.has_slha:
                cause = f"a model of the kind {self.model.settings.kind} has no SLHA to give it"
                raise InputError(f"{cause}; give it a `template`", "steps", name)

    @cached_property
    def _limits(self) -> list[tuple[int, int, Expression]]:
        """Each part of a constraint, with its stage and the number of its constraint, from 1."""
        return [
            (self._stage(part), number, part)
            for number, condition in enumerate(self.model.constraints.values(), start=1)
            for part in map(Expression.of, condition.parts)
        ]

    def violated(self, values: Arrays) -> Integers:
        """The first constraint that a point is known to fail; 0 for none."""
        count, has_prediction = len(values["status"]), values["status"] == OK
        violated = np.zeros(count, dtype=np.int64)
        for stage, number, part in reversed(self._limits):
            is_known = has_prediction & (values[REACHED] >= stage) if stage else has_prediction
            violated[~_holds(part, values, count) & is_known] = number
        return violated

    def _derive(self, values: Arrays, stage: int) -> None:
        for name, formula in self.derived.items():
            if self.stage_of[name] == stage:
                values[name] = formula(values, len(values["status"])) + 0.0
                is_lost = ~np.isfinite(values[name]) & (values["status"] == OK)
                status = self.model.statuses.index("not-finite")
                values["status"] = np.where(is_lost, status, values["status"])

    def _go_on(self, values: Arrays, stage: int) -> Flags:
        """Which points meet this stage's limits, or miss them by no more than their slack."""
        going = values["status"] == OK
        for part in (part for known_at, _, part in self._limits if known_at == stage):
            holds = _holds(part, values, len(going))
            if values[_SLACK].any():
                (margin,) = part.margins(values)
                holds |= margin.distance >= -values[_SLACK] * margin.size
            going &= holds
        return going

    def predict(self, inputs: Arrays, count: int, mapper: Mapper, slack: float) -> Arrays:
        """All values, with `status`, and with `reason`, `REACHED` and `SECONDS` if they apply."""
        if not self.has_tasks:
            values = inputs | self.model.predict(inputs, count, mapper)
            self._derive(values, 0)
            return values
        inputs = inputs | {_SLACK: np.full(count, slack)}
        if not (self.model.runs_outside_code and count):
            return self._all_stages(inputs, mapper)
        # its files stay on the worker, so that one task does the own calculation and the steps
        chunk = min(self.model.grain or self.model.chunk, self._chunk)
        return mapper(Task.in_chunks(self._whole, chunk), inputs)

    @property
    def _chunk(self) -> int:
        return min((step.chunk for step in self.steps.values()), default=self.model.chunk)

    def _whole(self, inputs: Arrays) -> Arrays:
        return _plain(self._all_stages(inputs, in_this_thread))

    def _own_stage(self, inputs: Arrays, mapper: Mapper) -> Arrays:
        count = count_of(inputs)
        values = inputs | self.model.predict(inputs, count, mapper, timed=True)
        self._derive(values, 0)
        seconds = np.zeros((count, 1 + len(self.steps)))
        seconds[:, 0] = values[SECONDS]
        return values | {
            **{name: np.full(count, np.nan) for name, stage in self.stage_of.items() if stage},
            "status": values["status"].astype(np.int64),
            "reason": values.get("reason", np.full(count, "")).astype(object),
            REACHED: np.zeros(count, dtype=np.int64),
            SECONDS: seconds,
        }

    def _all_stages(self, inputs: Arrays, mapper: Mapper) -> Arrays:
        values = self._own_stage(inputs, mapper)
        if len(rows := np.flatnonzero(self._go_on(values, 0))):
            task = Task(
                self._later_stages, ceil(_TEXTS_AT_ONCE / self._chunk) * self._chunk, self._chunk
            )
            entering = {k: v[rows] for k, v in values.items() if k not in self._unread}
            for name, column in mapper(task, entering).items():
                values[name][rows] = column
        return values

    @cached_property
    def _unread(self) -> set[str]:
        """The observables that nothing later needs. Each column costs time to send to a rank."""
        own = () if self.keeper else self.model.own_observables
        return set(own) - self.model.names_used((), ())

    @property
    def _needs_slha(self) -> bool:
        is_read = not self.steps or any(step.reads_slha for step in self.steps.values())
        return self.model.has_slha and (is_read or bool(self.keeper))

    def _trails(self, values: Arrays) -> Any:
        if TRAIL in values:
            return values[TRAIL]
        texts = [""] * len(values["status"])
        if self._needs_slha:
            texts = self.model.slha({name: values[name] for name in self.model.space.parameters})
        return np.array([self.new_trail(text) for text in texts])

    def new_trail(self, slha: str = "") -> Trail:
        return Trail(slha, files={} if self.keeper else None)

    def _run_steps(self, values: Arrays) -> Any:
        """Changes `values`, of points that have passed stage 0. Returns their trails."""
        start = time.perf_counter()
        trails, rows = self._trails(values), np.arange(len(values["status"]))
        for stage, (name, step) in enumerate(self.steps.items(), start=1):
            here = rows_of(values, rows)
            here |= (found := step.compute(here, trails[rows]))
            here["status"] = np.array(
                [self.model.statuses.index(STATUSES[i]) for i in found["status"]]
            )
            here["reason"] = np.array([x and f"{name}: {x}" for x in found["reason"].tolist()])
            self._derive(here, stage)
            for key in ("status", "reason", *(k for k, v in self.stage_of.items() if v == stage)):
                values[key][rows] = here[key]
            values[REACHED][rows] = stage
            values[SECONDS][rows, stage] = (time.perf_counter() - start) / len(rows)
            start = time.perf_counter()
            if not len(rows := rows[self._go_on(here, stage)]):
                break
        return trails

    def _later_stages(self, entering: Arrays) -> Arrays:
        with_trails = entering | {TRAIL: self._trails(entering)}
        return in_this_thread(Task.in_chunks(self._through_steps, self._chunk), with_trails)

    def _through_steps(self, chunk: Arrays) -> Arrays:
        values = {name: column.copy() for name, column in chunk.items()}
        trails = self._run_steps(values)
        if self.keeper:
            self._keep(values, trails)
        later = [name for name, stage in self.stage_of.items() if stage]
        return _plain(
            {name: values[name] for name in (*later, "status", "reason", REACHED, SECONDS)}
        )

    def _keep(self, values: Arrays, trails: Any) -> None:
        assert self.keeper
        names = self.keeper.names(values, len(trails))
        for row in np.flatnonzero((values["status"] == OK) & (self.violated(values) == 0)):
            point = {name: float(values[name][row]) for name in self.model.names}
            files = trails[row].files | {"point.json": json.dumps(point, indent=2).encode()}
            if text := trails[row].slha():
                files["point.slha"] = text.encode()
            self.keeper.write(names[row], files)

    def trial(self, parameters: Arrays) -> Iterator[tuple[Arrays, Trail]]:
        """One point as a further step would get it, if it has a prediction."""
        inputs = self.model.with_definitions(parameters, 1) | {_SLACK: np.array([np.inf])}
        values = self._own_stage(inputs, in_this_thread)
        if values["status"][0] == OK:
            trail = self._run_steps(values)[0]
            if values["status"][0] == OK:
                yield values, trail


def _holds(part: Expression, values: Arrays, count: int) -> Flags:
    """An equality holds to the precision to which a search can meet it."""
    if part.tree.operation != "==":
        return part(values, count) == 1
    (margin,) = part.margins(values)
    return np.broadcast_to(margin.distance >= -EQUAL_WITHIN * margin.size, count).copy()


def _plain(values: Arrays) -> Arrays:
    """As a checkpoint can hold them."""
    values = {name: column for name, column in values.items() if name != TRAIL}
    return values | {"reason": values["reason"].astype(str)}
