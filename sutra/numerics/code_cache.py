"""The object code of entry points: compiled when it is first needed, and then kept in a cache."""

import hashlib
import logging
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from sutra.cpus import available_cpus
from sutra.errors import SutraError

_log = logging.getLogger(__name__)


@cache
def _cache_directory(package: Path) -> Path:
    """Named for the compiler, the CPU and all the sources that a package's kernels can call."""
    import llvmlite.binding
    from platformdirs import user_cache_path

    features = llvmlite.binding.get_host_cpu_features().flatten()
    digest = hashlib.sha256(f"{llvmlite.__version__} {features}".encode())
    for source in sorted({*Path(__file__).parent.rglob("*.py"), *package.rglob("*.py")}):
        digest.update(source.read_bytes())
    root = Path(os.environ.get("SUTRA_CACHE_DIR") or user_cache_path("sutra"))
    return root / digest.hexdigest()[:16]


def _cache_file(entry: Any, kinds: Any) -> Path:
    source = Path(entry.__wrapped__.__code__.co_filename)
    package = next((x for x in source.parents if x.name == "kernels"), source.parent)
    digest = hashlib.sha256(f"{entry.__module__} {kinds}".encode())
    return _cache_directory(package) / f"{entry.__name__}-{digest.hexdigest()[:16]}.o"


def _compiled(entry: Any, kinds: Any) -> bytes:
    """By another process, which ends as soon as its input is closed, and so never outlives us."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-P", "-m", "sutra.numerics.compiler"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True
    ) as process:
        assert process.stdin and process.stdout
        pickle.dump((entry, kinds), process.stdin)
        process.stdin.flush()
        code = process.stdout.read()
        if status := process.wait():
            raise SutraError(f"cannot compile {entry.what}: the compiler's status was {status}")
    return code


def _keep(code: bytes, path: Path) -> bytes:
    """Many jobs may do this at once. If it fails, the next run merely compiles again."""
    draft = path.with_suffix(f".{os.urandom(8).hex()}")
    with suppress(OSError):
        with draft.open("wb") as file:
            file.write(code)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return code


def _kept(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None


def _announce(what: str, directory: Path) -> None:
    with suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True)
    can_keep = os.access(directory, os.W_OK)
    later = "once" if can_keep else "on every run until SUTRA_CACHE_DIR names a writable directory"
    _log.warning("Compiling %s. This happens %s.", what, later)


def object_codes(entries: tuple[Any, ...], kinds: Any) -> list[bytes]:
    """For arguments of these kinds. Those that are not in the cache are compiled side by side."""
    paths = {entry: _cache_file(entry, kinds) for entry in entries}
    codes = {entry: code for entry, path in paths.items() if (code := _kept(path))}
    if missing := [entry for entry in entries if entry not in codes]:
        _announce(missing[0].what, paths[missing[0]].parent)
        pool = ThreadPoolExecutor(available_cpus())
        try:
            fresh = pool.map(lambda entry: _keep(_compiled(entry, kinds), paths[entry]), missing)
            codes.update(zip(missing, fresh, strict=True))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # so that Ctrl-C need not wait
    return [codes[entry] for entry in entries]
