"""The object code of entry points: compiled when it is first needed, and then kept in a cache.

A file of the cache is an object file followed by a checksum. Nothing is run that fails the check.
"""

import hashlib
import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from sutra.cpus import available_cpus
from sutra.numerics.compiling import compiled
from sutra.numerics.target import host

_log = logging.getLogger(__name__)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def _root() -> Path | None:
    """The cache's folder. A batch job in a container may have none."""
    from platformdirs import user_cache_path

    try:
        return Path(os.environ.get("SUTRA_CACHE_DIR") or user_cache_path("sutra"))
    except RuntimeError:  # there is no home folder
        return None


@cache
def _folder_name(package: Path) -> str:
    """From the compiler, the processor and all the sources that a package's kernels can call."""
    import llvmlite

    compiler = sys.implementation.cache_tag, llvmlite.__version__
    digest = hashlib.sha256(f"{compiler} {host()}".encode())
    for source in sorted({*Path(__file__).parent.rglob("*.py"), *package.rglob("*.py")}):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _name(entry: Any, kinds: Any) -> Path:
    """The path of its file inside the cache."""
    source = Path(entry.__wrapped__.__code__.co_filename)
    package = next((x for x in source.parents if x.name == "kernels"), source.parent)
    digest = hashlib.sha256(f"{entry.__module__} {kinds}".encode())
    return Path(_folder_name(package), f"{entry.__name__}-{digest.hexdigest()[:16]}.o")


def _checksum(name: Path, code: bytes) -> bytes:
    """It covers the name too, so that one kernel's file cannot pass for another's."""
    return hashlib.sha256(bytes(name) + code).digest()


def _load(name: Path) -> bytes | None:
    if not (root := _root()):
        return None
    try:
        content = (root / name).read_bytes()
    except OSError:
        return None
    code, checksum = content[:-_CHECKSUM_BYTES], content[-_CHECKSUM_BYTES:]
    if checksum != _checksum(name, code):
        _log.warning("The compiled kernel %s is damaged.", root / name)
        return None
    return code


@cache  # so that it is said once, for all the kernels of a run
def _warn_not_kept(cause: str) -> None:
    _log.warning(
        "The compiled kernels could not be kept (%s). Every run will compile them, until "
        "SUTRA_CACHE_DIR names a folder that can be written and has room.",
        cause,
    )


def _store(name: Path, code: bytes) -> None:
    """Many jobs may do this at once, so each writes a draft of its own."""
    if not (root := _root()):
        _warn_not_kept("this user has no home folder")
        return
    path = root / name
    draft = path.with_suffix(f".{os.urandom(8).hex()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(code + _checksum(name, code))
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink(missing_ok=True)
            path.parent.rmdir()  # only if it is empty
        _warn_not_kept(f"{root}: {error.strerror}")


def object_codes(entries: tuple[Any, ...], kinds: Any) -> list[bytes]:
    """For arguments of these kinds. Those that are not in the cache are compiled side by side."""
    names = {entry: _name(entry, kinds) for entry in entries}
    codes = {entry: code for entry, name in names.items() if (code := _load(name))}
    if missing := [entry for entry in entries if entry not in codes]:
        _log.warning("Compiling %s for this machine.", missing[0].what)
        pool = ThreadPoolExecutor(available_cpus())
        try:
            fresh = pool.map(lambda entry: compiled(entry, kinds), missing)
            for entry, code in zip(missing, fresh, strict=True):
                codes[entry] = code
                _store(names[entry], code)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # so that Ctrl-C need not wait
    return [codes[entry] for entry in entries]
