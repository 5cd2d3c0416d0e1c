"""Failures that users are told about in one message, with no traceback."""

import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

# With these, a user or a scheduler ends a job. Each may reach every process of it.
STOPPING_SIGNALS = (
    *(signal.SIGINT, signal.SIGTERM, signal.SIGHUP),
    *(signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU),
)


class SutraError(Exception):
    """The work cannot go on, through no fault of the input."""

    exit_status = 1


class FailsEverywhere(SutraError):
    """A user's code gave no prediction at any of the first points."""


class InputError(SutraError):
    """Bad config or input. The places it passes through add the key and the file."""

    exit_status = 2

    def __init__(self, cause: str, *key: str | int, source: str = "") -> None:
        super().__init__(cause)
        self.cause, self.key, self.source = cause, key, source

    @property
    def dotted_key(self) -> str:
        parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in self.key)
        return "".join(parts).removeprefix(".")

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.source, self.dotted_key, self.cause)))


@contextmanager
def within(*key: str | int) -> Iterator[None]:
    """Input errors raised inside are about something under this key."""
    try:
        yield
    except InputError as error:
        if not error.source:
            error.key = (*key, *error.key)
        raise


def ending(code: int) -> str:
    """How a child process ended, from its return code."""
    if code >= 0:
        return f"exit status {code}"
    return f"signal {signal.strsignal(-code) or -code}"


def shortened(value: object, limit: int = 60) -> str:
    text = repr(value)
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The cause for a name that is not among `known`, with the nearest valid spelling."""
    spellings = {option.lower(): option for option in known}
    cause = f"unknown {what} {shortened(name)}"
    if nearest := get_close_matches(name.lower()[:200], spellings, n=1, cutoff=0.55):
        return f"{cause}; did you mean {spellings[nearest[0]]!r}?"
    listed = ", ".join(list(spellings.values())[:40])
    return f"{cause}; choose from {listed}" if listed else cause
