"""How kernels get room for records, and move numbers in and out. The compiler writes their code."""

from collections.abc import Callable
from typing import Any

ROOMS: dict[Callable[[], Any], tuple[type, bool]] = {}


def read[Kind](cls: type[Kind], place: Any) -> Kind:
    """A vector of this class, from its record or from an array of floats."""
    raise NotImplementedError


def write(place: Any, numbers: Any) -> None:
    """A vector to its record, or any tuple of numbers to the start of an array."""
    raise NotImplementedError


def room_for[Kind](cls: type[Kind], in_lanes: bool = False) -> Callable[[], Kind]:
    """A kernel that gives a record full of zeros, which lasts until its caller returns."""

    def room() -> Kind:
        raise NotImplementedError

    ROOMS[room] = cls, in_lanes
    return room


def enter_lane[Kind](in_lanes: Kind, lane: int, record: Kind) -> None:
    """Copies one point's record into a lane of a record in lanes."""
    raise NotImplementedError


def leave_lane[Kind](in_lanes: Kind, lane: int, record: Kind) -> None:
    """And back."""
    raise NotImplementedError
