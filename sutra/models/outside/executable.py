"""One call of another program, in a fresh directory and with no shell."""

import os
import re
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sutra.config.document import path_from
from sutra.errors import InputError, SutraError, ending
from sutra.models.outside.children import Children, let_the_run_stop_first
from sutra.models.outside.failures import Unusable
from sutra.models.outside.patterns import Pattern
from sutra.models.outside.slha_input import Entry, Slha

MAX_OUTPUT_BYTES = 100_000_000
_LAST_WORDS = 200  # characters of a failed program's own message


def resolved(command: Sequence[str], folder: Path) -> list[str]:
    """With absolute paths for the files beside the config, as the program runs elsewhere."""
    beside = os.path.normpath(path_from(folder, command[0]))
    program = shutil.which(beside) or (os.sep not in command[0] and shutil.which(command[0]))
    if not program:
        cause = "is not executable" if os.path.isfile(beside) else "was not found"  # noqa: PTH113
        raise InputError(f"the program {command[0]!r} {cause}")
    paths = [os.path.normpath(folder / word) for word in command[1:]]
    # os.path, as an argument may be too long for a file's name
    arguments = [p if os.path.isfile(p) else w for p, w in zip(paths, command[1:], strict=True)]  # noqa: PTH113
    return [str(Path(program).absolute()), *arguments]


@dataclass
class Output:
    """What a program has left in its working folder, with `stdout` and `stderr` as files."""

    folder: Path
    main: str  # the file that has its results
    rewritten: str | None = None  # its input, if it has written to that

    def text(self, file: str | None = None) -> str:
        name = file or self.main
        try:
            with (self.folder / name).open("rb", buffering=0) as stream:
                if os.fstat(stream.fileno()).st_size > MAX_OUTPUT_BYTES:
                    raise Unusable("unreadable", f"{name} is over {MAX_OUTPUT_BYTES:,} bytes")
                return stream.read().decode("utf-8-sig", "replace").replace("\r\n", "\n")
        except FileNotFoundError, IsADirectoryError:
            return ""

    @cached_property
    def slha(self) -> Slha:
        written = Slha(self.text())
        return (
            written if written.sections or not self.rewritten else Slha(self.text(self.rewritten))
        )

    def value(self, source: Entry | Pattern) -> float:
        if isinstance(source, Entry):
            return self.slha[source]
        return source.number_in(self.text(source.file))

    def last_words(self) -> str:
        said = self.text("stderr").strip()
        if not said and (self.main != "stdout" or not self.slha.sections):
            said = self.text("stdout").strip()
        # gfortran ends with a list of addresses, and its message stands above that
        return re.split(r"(?:Error termination\. )?Backtrace", said)[0].strip()[-_LAST_WORDS:]


@dataclass
class Executable:
    command: list[str]
    timeout: float
    input_file: str = "input.slha"
    output_file: str | None = None
    files: Sequence[str] = ()  # needed in the working folder
    exit_statuses: Sequence[int] = (0,)
    rejections: Sequence[Pattern] = ()  # words with which it disowns its results
    children: Children = field(default_factory=Children)

    def _names(self, placeholder: str) -> bool:
        return any(placeholder in word for word in self.command)

    def _execute(self, folder: Path) -> int:
        """Returns the exit status."""
        command = [
            word.replace("{input}", self.input_file).replace("{output}", self._output_name)
            for word in self.command
        ]
        source = Path(os.devnull) if self._names("{input}") else folder / self.input_file
        with (
            source.open("rb", buffering=0) as given,
            (folder / "stdout").open("wb", buffering=0) as stdout,
            (folder / "stderr").open("wb", buffering=0) as stderr,
        ):
            process = self.children.start(
                command, cwd=folder, stdin=given, stdout=stdout, stderr=stderr
            )
        # a timer, as waiting with a timeout polls, and would add to every call
        limit = threading.Timer(self.timeout, self.children.end, [process])
        limit.daemon, start = True, time.monotonic()
        limit.start()
        code = process.wait()
        limit.cancel()
        self.children.end(process)
        let_the_run_stop_first(code)
        if code == -signal.SIGKILL and time.monotonic() - start >= self.timeout:
            raise Unusable("timed-out", f"no answer in {self.timeout:g} s")
        return code

    @property
    def _output_name(self) -> str:
        return (self.output_file or "output.slha").replace("{input}", self.input_file)

    def _output(self, folder: Path, given: str) -> Output:
        """An input that the program has not touched is never read as its result."""
        has_written_input = Output(folder, self.input_file).text() not in (given, "")
        if not (self.output_file or self._names("{output}")):
            return Output(folder, "stdout", self.input_file if has_written_input else None)
        if self._output_name == self.input_file and not has_written_input:
            (folder / self.input_file).unlink(missing_ok=True)
        return Output(folder, self._output_name)

    def _check(self, output: Output, code: int) -> None:
        said = (pattern.line_in(output.text(pattern.file)) for pattern in self.rejections)
        if error := output.slha.reported_error() or next(filter(None, said), ""):
            raise Unusable("rejected", error)
        if code not in self.exit_statuses:
            raise Unusable("crashed", ending(code))

    @contextmanager
    def run(self, text: str) -> Iterator[Output]:
        """Its output for this input. `Unusable`, from here or from inside, gets its last words."""
        try:
            with tempfile.TemporaryDirectory(
                dir=self.children.scratch(), ignore_cleanup_errors=True
            ) as name:
                folder = Path(name)
                for path in map(Path, self.files):  # copies, as programs rewrite their settings
                    (os.symlink if path.is_dir() else shutil.copy)(path, folder / path.name)
                (folder / self.input_file).write_bytes(text.encode())
                code = self._execute(folder)
                output = self._output(folder, text)
                try:
                    self._check(output, code)
                    yield output
                except Unusable as failure:
                    said = "" if failure.status == "rejected" else output.last_words()
                    reason = f"{failure.reason}: {said}".removesuffix(": ")
                    raise Unusable(failure.status, reason) from None
        except OSError as error:  # the machine's fault, and no property of the point
            raise SutraError(f"cannot run {self.command[0]}: {error}") from None

    def __call__(self, text: str, entries: Sequence[Entry]) -> list[float]:
        """These entries of its output, for this input. Raises `Unusable` if there are none."""
        with self.run(text) as output:
            return list(map(output.value, entries))
