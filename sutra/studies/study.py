"""What every study does with its config, and the two halves of its work."""

import secrets
from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any, ClassVar

from sutra.config.document import Document, Table
from sutra.config.schema import Settings, choice
from sutra.config.top_level import COMMANDS, check_top_level
from sutra.errors import InputError, unknown, within
from sutra.models.catalogue import Catalogue
from sutra.models.model import Model
from sutra.runs.files import checksum
from sutra.runs.run import Run
from sutra.search.engine import Axis, Engine
from sutra.search.methods import ENGINES, engine_class
from sutra.studies import OWN_STUDIES
from sutra.studies.exploration import Job, search
from sutra.tasks import Task


def axes_of(*models: Model) -> list[Axis]:
    return [Axis(p.bits, p.levels) for model in models for p in model.space.axes.values()]


class Study(ABC):
    """Making one checks the whole config, and does no work."""

    command: ClassVar[str]
    schema: ClassVar[type[Settings]]
    default_method: ClassVar[str]
    has_positive_scores: ClassVar[bool] = True

    def __init__(self, document: Document) -> None:
        self.document = document
        tables = document.tables
        seed = check_top_level(tables).seed
        for other in COMMANDS:
            if other in tables and other != self.command:
                raise InputError(
                    f"this table is for `sutra {other}`, not `sutra {self.command}`", other
                )
        self.seed_was_given = seed is not None
        self.seed = secrets.randbelow(2**31) if seed is None else seed
        with within(self.command):
            self.settings: Any = self.schema.read(tables.get(self.command, {}))
        with within("search"):
            self.search: Any = self.search_settings(tables.get("search", {}))
        self.catalogue = Catalogue(document)
        self.models: dict[str, Model] = {}
        self.jobs: list[Job] = []

    def search_settings(self, table: Any) -> Settings:
        method = table.get("method", self.default_method)
        if table.get("selection") == "proportional" and not self.has_positive_scores:
            cause = f"'proportional' needs a positive fitness, which `sutra {self.command}` has not"
            raise InputError(cause, "selection")
        return engine_class(method).schema.read({"method": method} | table)

    def limit_by_default(self, budget: int) -> None:
        """Give the default method this budget, unless the config says how long it is to run."""
        search = self.search
        if search.method == self.default_method and not search.iterations:
            budget = search.max_evaluations or budget
            self.search = search.model_copy(update={"max_evaluations": budget})

    def use(self, name: str, *key: str | int) -> Model:
        """The model that this key of the study's table names."""
        if name not in self.catalogue.names:
            raise InputError(unknown("model", name, self.catalogue.names), self.command, *key)
        model = self.models[name] = self.catalogue[name]
        return model

    def engine(self, models: list[Model], budget: int | None) -> Engine:
        if not (axes := axes_of(*models)):
            raise InputError(
                "every parameter is a constant, so there is nothing to search",
                "models",
                models[0].name,
            )
        with within("search"):
            engine: Engine = engine_class(self.search.method)(self.search, axes, budget)
        return engine

    def config(self) -> Table:
        """With every default filled in."""
        return {
            "seed": self.seed,
            self.command: self.settings.as_table(),
            "search": self.search.as_table(),
            "models": {name: model.settings.as_table() for name, model in self.models.items()},
        }

    def inputs(self) -> dict[str, str]:
        """The checksums of the other files that results depend on."""
        return {str(path): checksum(path) for m in self.models.values() for path in m.files}

    @property
    def units(self) -> int:
        """The independent pieces of work in the first stage."""
        return sum(job.engine.units for job in self.jobs)

    def shortcut(self) -> Task | None:
        """What its search does to a "cube" of points, if that is less than to evaluate them."""
        return None

    def planned_evaluations(self) -> int | None:
        """About how many there will be; None if that cannot be told."""
        return sum(job.engine.planned() for job in self.jobs)

    def explore(self, run: Run) -> None:
        """The first stage. Its tables are published under their own names, with all columns."""
        search(run, self.jobs)

    @abstractmethod
    def conclude(self, run: Run) -> Table:
        """The stages that couple the units. Publishes the tables; returns the headline figures."""


def study_class(command: str, method: str = "") -> type[Study]:
    """The command's study, unless the method has one of its own."""
    owner, name, does = OWN_STUDIES.get(method, (command, command.capitalize(), ""))
    if owner != command:
        cause = f"{method!r} {does}, so it is for `sutra {owner}` only"
        raise InputError(cause, "search", "method")
    return getattr(import_module(f"sutra.studies.{command}"), name)


def load_study(command: str | None, document: Document) -> Study:
    """With no command given, the one whose table the config has."""
    with document.blamed():
        check_top_level(document.tables)
        command = command or next((name for name in COMMANDS if name in document.tables), None)
        if command is None:
            raise InputError(
                f"it has none of the tables {', '.join(f'[{name}]' for name in COMMANDS)}"
            )
        with within("search"):
            if not isinstance(table := document.tables.get("search", {}), dict):
                raise InputError("must be a table")
            method = choice(table, "method", ENGINES | OWN_STUDIES) if "method" in table else ""
        return study_class(command, method)(document)
