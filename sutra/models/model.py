"""What every kind of model has in common."""

import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from enum import IntEnum
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from sutra.arrays import Arrays, Floats, count_of
from sutra.errors import InputError, unknown, within
from sutra.expressions import Expression
from sutra.expressions.expression import expressions_in_order, names_in
from sutra.expressions.printing import as_text
from sutra.models.chain import REACHED, SECONDS, TRAIL, Chain
from sutra.models.outside.children import Children
from sutra.models.outside.failures import STATUSES
from sutra.models.parameters import Range
from sutra.models.points import OK, Points
from sutra.models.points import Quantity as Quantity
from sutra.models.settings import ModelSettings, space_of
from sutra.tasks import Mapper, Task, in_this_thread

# The columns that sutra adds to tables of points.
RESERVED = (
    *("status", "reason", "allowed", "violated", "run", "generation", "iteration", "importance"),
    *("weight", "density", "fitness", "delta", "chi2", "objective", "pair", "side", "model"),
    *("family", "members", "visited"),
)


def status_names(statuses: type[IntEnum]) -> tuple[str, ...]:
    return tuple(status.name.lower().replace("_", "-") for status in statuses)


class Limit(NamedTuple):
    text: str
    names: set[str]


class Variation(NamedTuple):
    """A theory error, as a change to a model."""

    changes: Mapping[str, Any] = {}  # to keys of its table
    # by how much each limit on these observables is raised: a number, or an expression
    shifts: Mapping[str, float | str] = {}


class Model(ABC):
    """Maps a batch of parameter points to observables. A bad point is a row with a status."""

    schema: ClassVar[type[ModelSettings]]
    statuses: tuple[str, ...]  # "ok" is first
    has_reasons = False  # whether a failure comes with words of its own
    runs_outside_code = False  # in its own calculation
    has_slha = False  # whether its points have SLHA, from `slha` or from a `TRAIL` of `compute`
    own_constraints: ClassVar[tuple[str, ...]] = ()  # those that it adds, which `false` can drop
    read_directly: Collection[str] = ()  # the names that its own calculation is known to use
    seconds = 1e-3  # about what a point costs; never measured, so that a seed fixes the budgets
    precision = 1e-12  # the relative numerical error of a prediction
    is_smooth = False  # whether local searches repay more than sampling does
    calculator_spread = 0.0  # the relative difference between codes that compute the same model
    own_columns: tuple[str, ...] = ()  # observables that have a reserved name
    always_known: tuple[str, ...] = ()  # observables that stand even without a prediction
    chunk: int  # the most points that `compute` takes at once
    grain: int | None = None  # as a `Task` has it; left out, one chunk

    def __init__(
        self, name: str, settings: ModelSettings, observables: Mapping[str, Quantity]
    ) -> None:
        self.name, self.settings = name, settings
        self.files: list[Path] = []  # other inputs that its results depend on
        self.processes: list[Children] = []  # what `close` ends
        self.own_observables = list(observables)
        self.space = space_of(settings)
        with within("definitions"):
            self.definitions = expressions_in_order(settings.definitions, settings.parameters)
        self.inputs = [*settings.parameters, *self.definitions]
        self.chain = Chain(self, observables)
        groups = {"parameters": settings.parameters, "definitions": settings.definitions}
        steps = {
            f"steps.{key}.observables": step.quantities for key, step in self.chain.steps.items()
        }
        self._check_names(
            {**groups, "observables": observables, **steps, "derived": self.chain.derived}
        )
        self.chain.check_steps()
        observables = {**observables, **self.chain.quantities}
        self.observables, self.names = list(observables), [*self.inputs, *observables]
        with within("constraints"):
            self.constraints = self._constraints(settings.constraints)
        for key in ("units", "labels", "compare"):
            known = self.observables if key == "compare" else self.names
            for entry in getattr(settings, key) or ():
                if entry not in known:
                    raise InputError(unknown("name", entry, known), key)
        self.compared = settings.compare or self.observables
        self.quantities = {
            name: Quantity(settings.units.get(name, own.unit), settings.labels.get(name, own.label))
            for name, own in (dict.fromkeys(self.inputs, Quantity()) | dict(observables)).items()
        }

    def count_in_steps(self) -> None:
        """Once its kind has declared what the own calculation is like: add what follows that."""
        steps = self.chain.steps.values()
        self.runs_outside_code = self.has_reasons
        more = STATUSES if steps else ("not-finite",) * bool(self.chain.derived)
        self.statuses = tuple(dict.fromkeys([*self.statuses, *more]))
        self.has_reasons = self.has_reasons or bool(steps)
        self.seconds += sum(step.seconds for step in steps)
        self.precision = max([self.precision, *(step.precision for step in steps)])
        self.files = [*self.files, *(path for step in steps for path in step.files)]
        self.processes += [step.children for step in steps]
        self.chain.check_slha()

    def _check_names(self, groups: Mapping[str, Collection[str]]) -> None:
        seen: dict[str, str] = {}
        for group, names in groups.items():
            for name in names:
                is_ours = name in RESERVED or (name == "kept" and self.settings.keep)
                if is_ours and name not in self.own_columns:
                    raise InputError("sutra has a column of this name; choose another", group, name)
                if name in seen:
                    raise InputError(f"the name is also among the {group}", seen[name], name)
                seen[name] = group

    def _constraints(self, given: list[str] | dict[str, Any]) -> dict[str, Expression]:
        constraints = {}
        for key, text in enumerate(given) if isinstance(given, list) else given.items():
            if text is not False:
                with within(key):
                    condition = Expression(text, self.names)
                    if not condition.is_condition:
                        raise InputError(
                            f"{text!r} is no condition on the model's names, as 'x > 1' is"
                        )
                constraints[key if isinstance(key, str) else condition.text] = condition
        return constraints

    def names_used(self, formulas: Iterable[Expression], read: Iterable[str]) -> set[str]:
        """Those that are `read` directly, by these formulas, or by the model's own."""
        formulas = [*formulas, *self.definitions.values(), *self.constraints.values()]
        formulas += self.chain.derived.values()
        used = set(read).union(*(formula.names for formula in formulas))
        used.update(*(step.reads for step in self.chain.steps.values()))
        for entry in self.settings.parameters.values():
            ends = (end for end in (entry.min, entry.max) if isinstance(end, str))
            used.update(*(Expression(end, self.inputs).names for end in ends))
        return used

    def check_all_used(self, formulas: Iterable[Expression], read: Iterable[str] = ()) -> None:
        """A parameter that nothing depends on is most likely a misspelt change to another."""
        used = self.read_directly = self.names_used(formulas, read)
        for name in self.settings.parameters:
            near = get_close_matches(name.lower(), used, n=1, cutoff=0.7)
            if name not in used and near:
                cause = f"nothing in the model depends on it; did you mean {near[0]!r}?"
                raise InputError(cause, "parameters", name)

    def prepare(self, inputs: Arrays, count: int) -> Arrays:
        """What `compute` needs, from the parameters and definitions of a whole batch."""
        return inputs

    @abstractmethod
    def compute(self, chunk: Arrays) -> Arrays:
        """The costly step, which a worker does on some rows of what `prepare` gave."""

    def finish(self, computed: Arrays) -> Arrays:
        """The observables, `status` and perhaps `reason`, from what `compute` gave."""
        return computed

    def assumptions(self) -> list[str]:
        """What a reader of the results must know, besides ranges and constraints."""
        return []

    def citations(self) -> list[str]:
        """The papers that its predictions rest on."""
        return []

    def variations(self) -> dict[str, Variation]:
        """Its theory errors, by the names that summaries give them."""
        return {}

    def traits(self, point: Mapping[str, float]) -> dict[str, str]:
        """What kind of prediction a point has, in words: {"lightest particle": "stau"}."""
        return {}

    def slha(self, parameters: Arrays) -> list[str]:
        """Each point as a file of the SUSY Les Houches Accord."""
        raise InputError("SLHA is for an MSSM model, on sutra's own calculator")

    def power_spectra_text(self, parameters: Arrays) -> str:
        """The first point's primordial spectra, as CLASS and CAMB read them."""
        raise InputError("a .dat file holds P(k), which only an inflaton model has", source="--out")

    def with_definitions(self, values: Arrays, count: int) -> Arrays:
        values = dict(values)
        for name, definition in self.definitions.items():
            values[name] = definition(values, count)
        return values

    def _timed(self, chunk: Arrays) -> Arrays:
        start, count = time.perf_counter(), count_of(chunk)
        computed = self.compute(chunk)
        return computed | {SECONDS: np.full(count, (time.perf_counter() - start) / max(count, 1))}

    def predict(self, inputs: Arrays, count: int, mapper: Mapper, timed: bool = False) -> Arrays:
        """The model's own calculation."""
        function, grain = self._timed if timed else self.compute, self.grain or self.chunk
        task = Task(function, self.chunk, grain, cannot_hang=not self.runs_outside_code)
        computed = mapper(task, self.prepare(inputs, count))
        outputs = self.finish(computed)
        names = (*self.own_observables, "status", "reason")
        return {name: outputs[name] for name in names if name in outputs} | {
            name: computed[name] for name in (SECONDS, TRAIL) if name in computed
        }

    def evaluate(
        self, parameters: Arrays, mapper: Mapper = in_this_thread, slack: float = 0.0
    ) -> Points:
        """With `slack`, steps also run for points whose relative margins are all above -`slack`."""
        count = count_of(parameters)
        found = self.chain.predict(self.with_definitions(parameters, count), count, mapper, slack)
        observables = {name: found[name] for name in self.observables}
        if (failed := found["status"] != OK).any():
            observables |= {
                k: np.where(failed, np.nan, v)
                for k, v in observables.items()
                if k not in self.always_known
            }
        more = map(found.get, ("reason", REACHED, SECONDS))
        return Points(parameters | observables, found["status"], self.chain.violated(found), *more)

    def limits(self) -> list[Limit]:
        """The single conditions that the constraints consist of, in the order of `margins`."""
        return [
            Limit(as_text(part) if len(as_text(part)) < 50 else name, names_in(part))
            for name, condition in self.constraints.items()
            for part in condition.parts
        ]

    def margins(self, points: Points) -> tuple[Floats, Floats]:
        """For each point and limit: the distance from failing, and a size to compare it with."""
        values = self.with_definitions(points.values, len(points))
        margins = [m for condition in self.constraints.values() for m in condition.margins(values)]
        distances, sizes = np.empty((2, len(points), len(margins)))
        for i, margin in enumerate(margins):
            distances[:, i], sizes[:, i] = margin
        return distances, sizes

    def violation(self, points: Points, graded: bool = True) -> Floats:
        """0 if allowed; else larger the further from allowed, and infinite with no prediction."""
        violation = np.where(points.status == OK, 0.0, np.inf)
        if not graded:
            violation[points.violated > 0] = 1
        elif len(rows := np.flatnonzero(points.violated)):
            distances, sizes = self.margins(points.take(rows))
            with np.errstate(invalid="ignore"):
                short = np.maximum(-distances, 0)
                violation[rows] = 1e-300 + np.nan_to_num(short / (short + sizes), nan=1.0).sum(
                    axis=1
                )
        return violation

    def close(self) -> None:
        """End any processes that it has started."""
        for children in self.processes:
            children.close()

    def describe(self) -> dict[str, Any]:
        """All that a summary or a report says about the model, as plain data."""
        return {
            "kind": self.settings.kind,
            "description": self.settings.description,
            "parameters": {name: p.text for name, p in self.space.parameters.items()},
            "ends": {
                name: [p.low.tree.value, p.high.tree.value]
                for name, p in self.space.axes.items()
                if isinstance(p, Range) and not (p.low.names or p.high.names)
            },
            "searched": list(self.space.axes),
            "definitions": {name: d.text for name, d in self.definitions.items()},
            "observables": self.observables,
            "compared": self.compared,
            "constraints": {name: c.text for name, c in self.constraints.items()},
            "steps": list(self.chain.steps) or None,
            "assumptions": self.assumptions(),
            "citations": self.citations(),
            "calculator_spread": self.calculator_spread,
            "units": {name: q.unit for name, q in self.quantities.items() if q.unit},
            "labels": {name: q.label for name, q in self.quantities.items() if q.label},
        }
