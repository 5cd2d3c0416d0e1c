"""`manifest.toml`: what a run is, how far it got, and its headline figures."""

import platform
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from sutra import __version__
from sutra.config.document import Table, parse_toml, read_text
from sutra.errors import InputError
from sutra.numerics.target import host
from sutra.runs.files import replacing

FORMAT = 2
MANIFEST = "manifest.toml"
_LIBRARIES = ("numpy", "numba", "scipy", "pyarrow")


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def cpu_type() -> str:
    """Rounding depends on the instructions that kernels are compiled to."""
    return f"{platform.machine()} {host().cpu}"


def versions() -> dict[str, str]:
    own = {"sutra": __version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in _LIBRARIES}


def plain(value: Any) -> Any:
    """With Python's types for numpy's, and without the keys whose value is None."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def write_toml(path: Path, tables: Table) -> None:
    with replacing(path) as file:
        tomli_w.dump(plain(tables), file)


def read_toml(path: Path) -> Table:
    return parse_toml(read_text(path, 100_000_000), str(path))


def read_manifest(directory: Path) -> Table:
    if not (directory / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if directory.is_dir() else "there is no such directory"
        raise InputError(f"not a run of sutra: {cause}", source=str(directory))
    manifest, source = read_toml(directory / MANIFEST), str(directory / MANIFEST)
    for key, kind in {"format": int, "command": str, "state": str, "versions": dict}.items():
        if not isinstance(manifest.get(key), kind):
            raise InputError(
                "missing, so this is not the manifest of a run of sutra", key, source=source
            )
    if manifest["format"] > FORMAT:
        cause = f"version {manifest['format']} needs a newer sutra; this one reads up to {FORMAT}"
        raise InputError(cause, "format", source=source)
    return manifest
