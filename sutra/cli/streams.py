"""Standard output and standard error, which may be closed or on a full disk."""

import io
import os
import sys
from collections.abc import Buffer
from contextlib import suppress
from typing import TextIO

from sutra.errors import SutraError


class _Results(io.FileIO):
    """Results that cannot be written end the command, whichever library was writing them."""

    def write(self, data: Buffer, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())  # for what is still buffered
            if isinstance(error, BrokenPipeError):  # the reader has enough, and typer ends quietly
                raise
            raise SutraError(f"cannot write standard output: {error.strerror}") from None


class _Progress(io.FileIO):
    """A run goes on if its progress cannot be shown."""

    def write(self, data: Buffer, /) -> int:
        with suppress(OSError):
            return super().write(data)
        return memoryview(data).nbytes


def _text_stream(file: io.FileIO, encoding: str | None) -> TextIO:
    """Always buffered, as a bare file may take a part of the bytes and raise no error."""
    buffer = io.BufferedWriter(file)
    return io.TextIOWrapper(buffer, encoding, "backslashreplace", line_buffering=True)


def install() -> None:
    """Replaces `sys.stdout` and `sys.stderr`."""
    # A stream that was closed leaves its number free, and the next file or pipe would take it.
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
    os.close(number)
    encoding = getattr(sys.stdout, "encoding", None)
    sys.stdout = _text_stream(_Results(1, "w", closefd=False), encoding)
    sys.stderr = _text_stream(_Progress(2, "w", closefd=False), encoding)
