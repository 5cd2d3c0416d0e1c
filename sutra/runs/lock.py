"""One job at a time in a run directory, without `flock`, which clusters may forbid."""

import os
import secrets
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from sutra.errors import InputError, SutraError
from sutra.runs.files import writing_to

LOCK = "lock"
_BEAT = 1.0  # seconds
_SILENCE = 15.0  # without a beat, after which the holder counts as dead
_LONG_DEAD = 600.0  # by the file's age; far more than any two clocks disagree


def _host() -> str:
    """Containers may share a name and yet not see each other's processes."""
    processes = Path("/proc/self/ns/pid")
    return socket.gethostname() + (f"/{processes.stat().st_ino}" if processes.exists() else "")


def _has_ended(holder: list[str]) -> bool:
    if holder[:1] != [_host()] or len(holder) < 2 or not holder[1].isdecimal():
        return False
    try:
        os.kill(int(holder[1]), 0)
    except ProcessLookupError, OverflowError:
        return True
    except PermissionError:
        pass
    return False


class Lock:
    """A file with the holder's host, process id and token, and a count of heartbeats."""

    def __init__(self, directory: Path) -> None:
        self.path = directory / LOCK
        self._own = [_host(), str(os.getpid()), secrets.token_hex(8)]
        self._released = threading.Event()

    def _read(self) -> list[str]:
        with suppress(FileNotFoundError):
            return self.path.read_text(errors="replace").split()
        return []

    def _write(self, mode: str, beat: int) -> None:
        with self.path.open(mode) as file:
            file.write(f"{' '.join(self._own)} {beat:012d}\n")

    def _clear_if_dead(self) -> None:
        holder, deadline = self._read(), time.monotonic() + _SILENCE
        with suppress(FileNotFoundError):
            is_old = time.time() - self.path.stat().st_mtime > _LONG_DEAD
            while not (is_old or _has_ended(holder)) and time.monotonic() < deadline:
                time.sleep(0.1 * _BEAT)
                if (latest := self._read()) != holder:
                    if not latest:
                        return
                    who = f"process {latest[1]} on {latest[0].partition('/')[0]}"
                    raise InputError(f"{who} is running in it", source=str(self.path.parent))
            self.path.unlink()

    def __enter__(self) -> Self:
        with writing_to(self.path):
            while True:
                try:
                    self._write("x", 0)
                    break
                except FileExistsError:
                    self._clear_if_dead()
                except OSError:
                    self.path.unlink(missing_ok=True)  # a full disk leaves an empty one
                    raise
        self._heart = threading.Thread(target=self._beat, daemon=True)
        self._heart.start()
        return self

    def _beat(self) -> None:
        beat = 0
        while not self._released.wait(_BEAT):
            beat += 1
            with suppress(OSError):
                if self._is_held():
                    self._write("r+", beat)

    def _is_held(self) -> bool:
        return self._read()[:3] == self._own

    def check(self) -> None:
        """A job that was suspended may have been taken for dead, and must not write again."""
        if not self._is_held():
            raise SutraError(f"{self.path.parent} was removed, or taken over by another job")

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._heart.join()
        with suppress(OSError):
            if self._is_held():
                self.path.unlink()
