"""Models by name: the built-in ones, and what a config's [models] tables make of them."""

import tomllib
from importlib import import_module
from pathlib import Path
from typing import Any

from sutra.config.document import Document, Table, path_from
from sutra.config.schema import choice
from sutra.errors import InputError, unknown, within
from sutra.models.model import Model
from sutra.models.parameters import form_of
from sutra.models.settings import ModelSettings

_PHYSICS = Path(__file__).parent.parent / "physics"
# The module of each kind: a folder of physics with a model.py is one. Each is imported on demand,
# so that a command loads only the kinds that it uses.
KINDS = {
    path.parent.name: f"sutra.physics.{path.parent.name}.model"
    for path in sorted(_PHYSICS.glob("*/model.py"))
} | {kind: f"sutra.models.kinds.{kind}" for kind in ("program", "formula", "python")}
_BUILTIN = {path.stem: path for path in _PHYSICS.glob("*/builtin/*.toml")}


def kind_class(kind: str) -> Any:
    return getattr(import_module(KINDS[kind]), f"{kind.capitalize()}Model")


def builtin_names() -> list[str]:
    return sorted(_BUILTIN)


def builtin_text(name: str) -> str:
    return _BUILTIN[name].read_text(encoding="utf-8")


def merged(base: Table, changes: Table, parent: str = "") -> Table:
    """Tables merge key by key, but a parameter that takes another form starts afresh."""
    table = dict(base)
    for key, value in changes.items():
        old = base.get(key)
        both_tables = isinstance(old, dict) and isinstance(value, dict)
        if both_tables and (parent != "parameters" or form_of(value) <= form_of(base[key])):
            value = merged(base[key], value, key)
        elif key in ("sm", "data") and isinstance(old, str) and isinstance(value, dict):
            value = {"base": old} | value
        table[key] = value
    return table


def _derived(name: str, base: Table, changes: Table) -> Table:
    """Merging takes any name as a new entry, so misspelt ones are caught here."""
    table = merged(base, changes)
    constraints = changes.get("constraints")
    for key, value in constraints.items() if isinstance(constraints, dict) else ():
        if value is False and key not in (known := base.get("constraints", ())):
            own = kind_class(base["kind"]).own_constraints if base.get("kind") in KINDS else ()
            if key not in own:
                cause = unknown("constraint", key, [*known, *own])
                raise InputError(cause, "models", name, "constraints", key)
    return table


def _stands_alone(table: Table) -> bool:
    """A user's whole model takes nothing from a built-in that happens to have its name."""
    fields = kind_class(table["kind"]).schema.model_fields if "kind" in table else {}
    return bool(fields) and all(key in table for key, x in fields.items() if x.is_required())


class Catalogue:
    def __init__(self, document: Document) -> None:
        self.folder = document.folder
        self.tables = document.tables.get("models", {})
        if not isinstance(self.tables, dict):
            raise InputError("must be a table of models, such as [models.gut]", "models")
        self._models: dict[str, Model] = {}
        for name in self.tables:  # a mistake in an unused table is most likely a misspelt name
            self._models[name] = self._build(name)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*builtin_names(), *self.tables]))

    def __getitem__(self, name: str) -> Model:
        if name not in self.names:
            raise InputError(unknown("model", name, self.names))
        if name not in self._models:
            self._models[name] = self._build(name)
        return self._models[name]

    def variant(self, name: str, changes: Table) -> Model:
        """The model with some keys changed."""
        return self._build(name, changes)

    def _table(self, name: str, heirs: tuple[str, ...] = ()) -> Table:
        own = self.tables.get(name, {})
        if not isinstance(own, dict):
            raise InputError("must be a table", "models", name)
        own = dict(own)
        base = own.pop("base", name)
        if base != name:
            if base not in self.names:
                raise InputError(unknown("model", str(base), self.names), "models", name, "base")
            if base in heirs or len(heirs) > 50:
                raise InputError(
                    "models derive from each other in a circle", "models", name, "base"
                )
            return _derived(name, self._table(base, (*heirs, name)), own)
        if name in builtin_names():
            builtin = tomllib.loads(builtin_text(name))
            if own.get("kind", builtin["kind"]) == builtin["kind"] and not _stands_alone(own):
                return _derived(name, builtin, own)
        elif "kind" not in own:
            cause = unknown("model", name, builtin_names()).removesuffix("?")
            raise InputError(f"{cause}? A new model needs a `kind` or a `base`", "models", name)
        return own

    def _build(self, name: str, changes: Table | None = None) -> Model:
        table = merged(self._table(name), changes or {})
        with within("models", name):
            cls = kind_class(choice(table, "kind", KINDS))

            def build(settings: ModelSettings) -> Model:
                model: Model = cls(name, settings, self.folder)
                model.count_in_steps()
                return model

            settings = cls.schema.read(table)
            if settings.steps:
                from sutra.models.steps.building import completed_steps  # few models need it

                steps = completed_steps(settings, self.folder, build)
                settings = settings.model_copy(update={"steps": steps})
            if settings.keep:
                folder = path_from(self.folder, settings.keep, "keep").resolve()
                settings = settings.model_copy(update={"keep": str(folder)})
            return build(settings)
