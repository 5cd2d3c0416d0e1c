"""A user's executable, run on a filled-in template or on a point's SLHA."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field

from sutra.arrays import Arrays, stacked
from sutra.config.document import path_from
from sutra.config.schema import Settings, Whole, checked
from sutra.errors import InputError, within
from sutra.models.outside.executable import Executable, Output, resolved
from sutra.models.outside.failures import Unusable
from sutra.models.outside.patterns import Pattern
from sutra.models.outside.slha_input import Entry
from sutra.models.outside.template import Template
from sutra.models.points import Quantity
from sutra.models.steps.step import OutsideKeys, Step, Trail, failed_rows, succeeded_row


def _bare(name: str) -> str:
    if name in ("", "..") or Path(name).name != name or "\0" in name:
        raise ValueError("must be the name of a file in the working directory, with no folder")
    return name


FileName = Annotated[str, AfterValidator(_bare)]
Source = Annotated[
    Any, checked(lambda x: isinstance(x, str | dict), "an SLHA entry or { pattern = '...' }")
]


class TextPattern(Settings):
    """Something to look for in a program's plain text."""

    pattern: Annotated[str, Field(min_length=1, max_length=1000)]
    """A regular expression. A value is the number at its first group, or else the one after it."""
    file: FileName | None = None
    """A file that the program writes, `"stdout"` or `"stderr"`. Left out: its output."""


class ProgramKeys(OutsideKeys):
    """The keys of a program."""

    command: Annotated[list[str], Field(min_length=1)]
    """The program and its arguments. `{input}` and `{output}` stand for file names; without them,
    standard input and output are used."""
    template: str | None = None
    """The input file, with fields such as `{m0}` or `{m0:.8e}`. `{{` and `}}` are braces. A step
    without one gets the point's SLHA."""
    observables: Annotated[dict[str, Source], Field(max_length=10_000)] = {}
    """Name = an SLHA entry, as `"MASS 25"` or `"DECAY 25 5 -5"`, or `{ pattern = "Omega=" }`."""
    input_file: FileName | None = None
    """The name that the input must have. Left out: `input.slha`."""
    output_file: FileName | None = None
    """The file that has the results. Left out: the one that `{output}` stands for, or else
    standard output; if that has no SLHA, the input, provided that the program has changed it."""
    files: Annotated[list[str], Field(max_length=1000)] | None = None
    """What must be in the working directory. Files are copied there, and folders linked."""
    exit_statuses: (
        Annotated[list[Annotated[Whole, Field(ge=0, le=255)]], Field(min_length=1)] | None
    ) = None
    """Those that mean success. Left out: 0 alone."""
    reject: list[TextPattern] | None = None
    """Words with which the program disowns a point, which is then `rejected`."""

    def located(self, folder: Path) -> Self:
        """With absolute paths for those that are relative to `folder`."""
        with within("command"):
            paths: dict[str, Any] = {"command": resolved(self.command, folder)}
        if self.template is not None:
            paths["template"] = str(path_from(folder, self.template, "template").resolve())
        if self.files:
            paths["files"] = [os.path.normpath(path_from(folder, x, "files")) for x in self.files]
        taken = {self.input_file or "input.slha", self.output_file, "stdout", "stderr"}
        for i, path in enumerate(map(Path, paths.get("files", ()))):
            if not os.path.exists(path):  # noqa: PTH110
                raise InputError(f"there is no file {path}", "files", i)
            if path.name in taken:
                cause = f"the working directory has another file named {path.name!r}"
                raise InputError(cause, "files", i)
            taken.add(path.name)
        return self.model_copy(update=paths)


class ProgramStepSettings(ProgramKeys):
    """A step with `kind = "program"`."""

    kind: Literal["program"]
    """Which kind of step this is."""


def _pattern(given: TextPattern) -> Pattern:
    with within("pattern"):
        return Pattern(given.pattern, given.file)


class Program(Step):
    chunk, precision = 1, 1e-6

    def __init__(self, settings: ProgramKeys, subfolder: str = "") -> None:
        self.subfolder = subfolder  # for its files, among those of a point that is kept
        self.sources: dict[str, Entry | Pattern] = {}
        for name, given in settings.observables.items():
            with within("observables", name):
                is_entry = isinstance(given, str)
                self.sources[name] = (
                    Entry.read(given) if is_entry else _pattern(TextPattern.read(given))
                )
        units = {"MASS": "GeV", "XSECTION": "pb"}
        self.quantities = {
            name: Quantity(units.get(x.block, "") if isinstance(x, Entry) else "")
            for name, x in self.sources.items()
        }
        with within("reject"):
            rejections = list(map(_pattern, settings.reject or ()))
        self.executable = Executable(
            settings.command,
            settings.timeout,
            settings.input_file or "input.slha",
            settings.output_file,
            settings.files or (),
            settings.exit_statuses or (0,),
            rejections,
        )
        self.template = Template(Path(settings.template)) if settings.template else None
        self.reads = self.template.names if self.template else set()
        self.reads_slha, self.seconds = not self.template, settings.seconds or 0.1
        self.children = self.executable.children
        named = [settings.template or "", *settings.command, *(settings.files or ())]
        self.files = [Path(word) for word in named if os.path.isfile(word)]  # noqa: PTH113

    def check(self, known: Collection[str]) -> None:
        if self.template:
            self.template(dict.fromkeys(known, 1.0))

    def _written(self, output: Output) -> dict[str, bytes]:
        given = {Path(path).name for path in self.executable.files}
        paths = (x for x in output.folder.rglob("*") if x.is_file() and x.stat().st_size)
        names = {str(path.relative_to(output.folder)): path for path in paths}
        return {
            self.subfolder + k: path.read_bytes() for k, path in names.items() if k not in given
        }

    def _point(self, values: dict[str, float], trail: Trail) -> Arrays:
        try:
            with self.executable.run(
                self.template(values) if self.template else trail.slha()
            ) as out:
                row = succeeded_row({name: out.value(x) for name, x in self.sources.items()})
                trail.later.append(out.slha.sections)
                if trail.files is not None:
                    trail.files |= self._written(out)
        except Unusable as failure:
            return failed_rows(self.sources, failure)
        except InputError as error:  # a format such as {n:d} does not suit this value
            return failed_rows(self.sources, Unusable("error", error.cause))
        return row

    def compute(self, values: Arrays, trails: Sequence[Trail]) -> Arrays:
        points = ({name: float(values[name][i]) for name in self.reads} for i in range(len(trails)))
        return stacked(list(map(self._point, points, trails, strict=True)))
