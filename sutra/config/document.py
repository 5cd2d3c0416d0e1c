"""A config as it was written: its tables, its overrides, and the files that it names."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sutra.config.top_level import KEYS
from sutra.errors import InputError, shortened

MAX_CONFIG_BYTES = 1_000_000
MAX_TABLE_DEPTH = 20
_BLOCK_BYTES = 2**20

type Table = dict[str, Any]


def read_text(path: Path, limit: int) -> str:
    """A text file of the user's, of at most `limit` bytes."""
    try:
        data = bytearray()
        with path.open("rb") as file:  # in blocks, as `read` reserves all that it is asked for
            while len(data) <= limit and (block := file.read(_BLOCK_BYTES)):
                data += block
        if len(data) > limit:
            raise InputError(f"the file is over the limit of {limit:,} bytes", source=str(path))
        return data.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", source=str(path)) from None
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text; save it as UTF-8", source=str(path)) from None


def path_from(folder: Path, name: str, *key: str | int) -> Path:
    """The path that a config in `folder` gives under `key`. It may start with ~."""
    try:
        return folder / Path(name).expanduser()
    except RuntimeError:
        raise InputError(f"there is no home folder for {shortened(name)}", *key) from None


def _depth(value: object) -> int:
    level, depth = [value], 0
    while level := [
        item
        for container in level
        if isinstance(container, dict | list)
        for item in (container.values() if isinstance(container, dict) else container)
    ]:
        depth += 1
    return depth


def parse_toml(text: str, source: str) -> Table:
    too_deep = InputError(f"it is nested more than {MAX_TABLE_DEPTH} deep", source=source)
    try:
        tables = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}", source=source) from None
    if _depth(tables) > MAX_TABLE_DEPTH:
        raise too_deep
    return tables


@dataclass
class Document:
    tables: Table = field(default_factory=dict)
    name: str = ""
    folder: Path = field(default_factory=Path.cwd)  # paths in it are relative to this
    overridden: list[tuple[str, ...]] = field(default_factory=list)

    @classmethod
    def load(cls, path: Path | None, overrides: Sequence[str] = ()) -> Document:
        document = cls()
        if path is not None:
            tables = parse_toml(read_text(path, MAX_CONFIG_BYTES), str(path))
            document = cls(tables, str(path), path.absolute().parent)
        for override in overrides:
            document.override(override)
        return document

    def override(self, assignment: str) -> None:
        """Apply KEY=VALUE. A value that is not TOML is a string, which spares quotes in a shell."""
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"{shortened(assignment)} is not KEY=VALUE", source="--set")
        nested: Any = parse_toml(f"{key} = 0", f"--set {key}")
        path: tuple[str, ...] = ()
        while isinstance(nested, dict):
            ((name, nested),) = nested.items()
            path = (*path, name)
        try:
            value = parse_toml(f"value = {text}", f"--set {key}")["value"]
        except InputError:
            if text.lstrip().startswith(("[", "{", '"')):
                raise
            value = text.strip()
        self.set(path, value)

    def set(self, path: tuple[str, ...], value: Any) -> None:
        table = self.tables
        for name in path[:-1]:
            table = table.setdefault(name, {})
            if not isinstance(table, dict):
                raise InputError(f"{name!r} is not a table", *path, source="--set")
        table[path[-1]] = value
        self.overridden.append(path)

    def move_overrides_under(self, *table: str) -> None:
        """Those whose first key cannot stand at the top of a config."""
        for path in [path for path in self.overridden if path[0] not in KEYS]:
            value: Any = self.tables
            for name in path:
                value = value[name]
            self.set((*table, *path), value)
        for path in self.overridden:
            if path[0] not in KEYS:
                self.tables.pop(path[0], None)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Input errors raised inside are this file's, or those of an override."""
        try:
            yield
        except InputError as error:
            if not error.source:
                given = any(
                    error.key and error.key[: len(path)] == path[: len(error.key)]
                    for path in self.overridden
                )
                error.source = f"{self.name} (with --set)".lstrip() if given else self.name
            raise
