"""From the tables under `steps` to steps that can run."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sutra.arrays import Arrays
from sutra.config.document import Table
from sutra.config.schema import choice
from sutra.errors import InputError, within
from sutra.expressions import Expression
from sutra.models.parameters import Space
from sutra.models.settings import ModelSettings, integers_of
from sutra.models.steps.function import Function, FunctionKeys, FunctionStepSettings
from sutra.models.steps.program import Program, ProgramStepSettings
from sutra.models.steps.step import Step, Trail

if TYPE_CHECKING:
    from sutra.models.model import Model

SCHEMAS: dict[str, Any] = {"program": ProgramStepSettings, "python": FunctionStepSettings}
_PROBES = 40
type Build = Callable[[ModelSettings], Model]


def step_of(name: str, table: Table, model: ModelSettings) -> Step:
    settings = SCHEMAS[table["kind"]].read(table)
    is_function = isinstance(settings, FunctionKeys)
    return Function(settings, integers_of(model)) if is_function else Program(settings, f"{name}/")


def trial_points(space: Space) -> Iterator[Arrays]:
    return map(space.decode, np.random.default_rng(0).random((_PROBES, 1, len(space.axes))))


def _up_to_here(settings: ModelSettings, steps: dict[str, Table], build: Build) -> Model:
    """The model with only these steps, and without all that needs a later one."""
    bare: Table = {"constraints": [], "compare": None, "units": {}, "labels": {}, "keep": None}
    with closing(build(settings.model_copy(update=bare | {"steps": None, "derived": None}))) as own:
        known = [*own.names, *(x for step in steps.values() for x in step["observables"])]
    derived: Table = {}
    for name, formula in (settings.derived or {}).items():
        try:
            Expression(formula, [*known, *derived])
        except InputError:
            continue
        derived[name] = formula
    return build(settings.model_copy(update=bare | {"steps": steps, "derived": derived}))


def _observables_of(function: Function, model: Model) -> list[str]:
    def trials() -> Iterator[tuple[Arrays, Trail]]:
        for parameters in trial_points(model.space):
            yield from model.chain.trial(parameters)

    with closing(model), closing(function.children):
        function.check(model.names)
        return [name for name in function.find_observables(trials()) if name not in model.names]


def completed_steps(settings: ModelSettings, folder: Path, build: Build) -> dict[str, Table]:
    """With absolute paths, and with the observables of each function that lists none."""
    steps: dict[str, Table] = {}
    for name, table in (settings.steps or {}).items():
        with within("steps", name):
            if not re.fullmatch(r"\w[\w-]{0,99}", name):
                raise InputError("a step's name has only letters, digits, - and _")
            step = SCHEMAS[choice(table, "kind", SCHEMAS)].read(table).located(folder)
        if step.observables is None:
            earlier = _up_to_here(settings, dict(steps), build)
            with within("steps", name):
                found = _observables_of(Function(step, integers_of(settings)), earlier)
            step = step.model_copy(update={"observables": found})
        steps[name] = step.as_table()
    return steps
