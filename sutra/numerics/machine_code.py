"""How the machine code of entry points is loaded and called.

It needs nothing but the C library, so a command that finds it in the cache never imports numba.
"""

import ctypes
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from sutra.numerics.code_cache import object_codes
from sutra.numerics.target import target_machine

ENTRY = "sutra_entry"  # the one symbol of each object file
_WORDS = {bool: ctypes.c_bool, int: ctypes.c_int64, float: ctypes.c_double}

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
def _engine_of(code: bytes) -> Any:
    """It holds the code in memory for as long as it lives."""
    from llvmlite import binding

    # macOS and SELinux can forbid generated code, and running it would then be a crash
    binding.check_jit_execution()
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


def run_in_turn(entries: tuple[Callable[..., None], ...], *arguments: Any) -> None:
    """Runs entry points that take the same arguments."""
    # numba's first two arguments are places for a result and an exception
    words: list[Any] = [ctypes.pointer(ctypes.c_int64()), ctypes.pointer(ctypes.c_int64())]
    kinds = _kind_of(arguments, words)
    with _lock:
        if not (functions := _loaded.get((entries, kinds))):
            prototype = ctypes.CFUNCTYPE(ctypes.c_int, *map(type, words))
            engines = map(_engine_of, object_codes(entries, kinds))
            functions = [prototype(engine.get_function_address(ENTRY)) for engine in engines]
            _loaded[entries, kinds] = functions
    for entry, function in zip(entries, functions, strict=True):
        if function(*words) not in (0, -2):  # numba's codes for a result, and for None
            raise RuntimeError(f"{entry.__name__} raised an exception")
