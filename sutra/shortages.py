"""A machine that is short of memory, threads, files or disk gives one message."""

import mmap
import os
import re
import resource
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from sutra.errors import SutraError

# How Python, the C library and the dynamic loader say it
_NO_MEMORY = re.compile(r"failed to map segment|cannot map zero-fill|cannot allocate memory", re.I)
_NO_THREAD = re.compile(r"can't start new thread|resource temporarily unavailable", re.I)
_STACK_BYTES = 2**21  # the MSSM's kernels, which need most, take about 0.3 MB
_LAST_BYTES = 2**23  # with less than this left, libraries fail in any number of ways
_M_ARENA_MAX = -8  # from glibc's malloc.h


def _memory_limit() -> int | None:
    """In bytes, as `ulimit -v`, `ulimit -d` or a scheduler sets it."""
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)


def _has_memory_left() -> bool:
    try:
        mmap.mmap(-1, _LAST_BYTES, mmap.MAP_PRIVATE).close()
    except OSError, MemoryError:
        return False
    return True


def _check_room_for_thread(event: str, _: object) -> None:
    """Python waits for ever for a thread that gets its stack, and then no memory to begin in."""
    if event == "_thread.start_joinable_thread" and not _has_memory_left():
        raise MemoryError


def check_room_for_threads(count: int) -> None:
    """Raises what the start of so many threads would, for a library that would hang instead."""
    are_started = threading.Event()
    stacks_and_buffers = mmap.mmap(-1, count * 2 * _LAST_BYTES, mmap.MAP_PRIVATE)
    with stacks_and_buffers, ThreadPoolExecutor(count) as pool:
        try:
            for _ in range(count):
                pool.submit(are_started.wait)
        finally:
            are_started.set()


def adapt_to_memory_limit() -> None:
    """A limit also counts memory that is only reserved, so under one we reserve little.

    Arrow's allocator would reserve 1 GB, and each thread 64 MB of heap and `ulimit -s` of stack.
    """
    if _memory_limit():
        import ctypes

        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        with suppress(AttributeError):  # only glibc has it
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        threading.stack_size(_STACK_BYTES)
        sys.addaudithook(_check_room_for_thread)


def _shortage(error: BaseException | None) -> str | None:
    """What ran out, if that is behind this error. Libraries wrap it in errors of their own."""
    if error is None:
        return None
    if not isinstance(error, SutraError):
        text = str(error)
        if isinstance(error, MemoryError) or _NO_MEMORY.search(text) or not _has_memory_left():
            limit = _memory_limit()
            return f"out of memory, at a limit of {limit // 10**6} MB" if limit else "out of memory"
        if _NO_THREAD.search(text):
            return "no more threads or processes can start; raise ulimit -u, or lower --workers"
    return _shortage(error.__cause__ or error.__context__)


@contextmanager
def explained() -> Iterator[None]:
    """A shortage, or any other refusal by the operating system, becomes a `SutraError`."""
    try:
        yield
    except Exception as error:
        if cause := _shortage(error):
            raise SutraError(cause) from None
        if isinstance(error, OSError):
            parts = error.filename, error.strerror or error
            raise SutraError(": ".join(str(part) for part in parts if part)) from error
        raise
