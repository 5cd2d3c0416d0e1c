"""The figures of each study."""

from collections.abc import Iterator
from importlib import import_module

from sutra.report.figures.style import Choices, Plate
from sutra.runs.record import Record

__all__ = ["Choices", "Plate", "plates"]


def plates(records: list[Record], choices: Choices) -> Iterator[Plate]:
    """For runs of one study."""
    return import_module(f"{__name__}.{records[0].command}").plates(records, choices)
