"""The machine code of entry points: where it is kept, and how it is loaded and called.

It needs nothing but the C library, so a command that finds it in the cache never imports numba.
"""

import ctypes
import hashlib
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sutra.cpus import available_cpus
from sutra.errors import SutraError

ENTRY = "sutra_entry"  # the one symbol of each object file
_WORDS = {bool: ctypes.c_bool, int: ctypes.c_int64, float: ctypes.c_double}

_log = logging.getLogger(__name__)
_lock = threading.Lock()
_loaded: dict[Any, Any] = {}


class ArrayKind(NamedTuple):
    dtype: np.dtype[Any]
    dimensions: int
    is_contiguous: bool


class TupleKind(NamedTuple):
    cls: type
    parts: tuple[Any, ...]


def _kind_of(value: Any, words: list[Any]) -> Any:
    """All of a value that its machine code depends on. It joins `words`, as numba passes it."""
    if isinstance(value, tuple):
        return TupleKind(type(value), tuple([_kind_of(part, words) for part in value]))
    if isinstance(value, np.ndarray):
        owners, address = (0, 0), value.ctypes.data
        fields = (*owners, value.size, value.itemsize, address, *value.shape, *value.strides)
        words += map(ctypes.c_int64, fields)
        return ArrayKind(value.dtype, value.ndim, value.flags.c_contiguous)
    number = value.item() if isinstance(value, np.generic) else value
    words.append(_WORDS[type(number)](number))
    return type(number)


@cache
def target_machine() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    target = binding.Target.from_triple(binding.get_process_triple())
    cpu, features = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    model = "static" if target.name.startswith("x86") else "default"  # as numba has them
    return target.create_target_machine(cpu, features, 3, model, "jitdefault", jit=True)


@cache
def _engine_of(code: bytes) -> Any:
    """It holds the code in memory for as long as it lives."""
    from llvmlite import binding

    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine.__wrapped__())
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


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


def _cache_file(entry: Any, kinds: TupleKind) -> Path:
    source = Path(entry.__wrapped__.__code__.co_filename)
    package = next((x for x in source.parents if x.name == "kernels"), source.parent)
    digest = hashlib.sha256(f"{entry.__module__} {kinds}".encode())
    return _cache_directory(package) / f"{entry.__name__}-{digest.hexdigest()[:16]}.o"


def _compiled(entry: Any, kinds: TupleKind) -> bytes:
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


def _object_codes(entries: tuple[Any, ...], kinds: TupleKind) -> list[bytes]:
    """Those that are not in the cache are compiled side by side."""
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


def run_in_turn(entries: tuple[Callable[..., None], ...], *arguments: Any) -> None:
    """Runs entry points that take the same arguments."""
    # numba's first two arguments are places for a result and an exception
    words: list[Any] = [ctypes.pointer(ctypes.c_int64()), ctypes.pointer(ctypes.c_int64())]
    kinds = _kind_of(arguments, words)
    with _lock:
        if not (functions := _loaded.get((entries, kinds))):
            prototype = ctypes.CFUNCTYPE(ctypes.c_int, *map(type, words))
            engines = map(_engine_of, _object_codes(entries, kinds))
            functions = [prototype(engine.get_function_address(ENTRY)) for engine in engines]
            _loaded[entries, kinds] = functions
    for entry, function in zip(entries, functions, strict=True):
        if function(*words) not in (0, -2):  # numba's codes for a result, and for None
            raise RuntimeError(f"{entry.__name__} raised an exception")
