"""Structures that Python and kernels share, each defined once, by an annotated class."""

from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    NamedTuple,
    Self,
    dataclass_transform,
    get_args,
)

import numpy as np

VECTORS: set[type] = set()
Shared = Annotated[float, "in lanes, it stays one number for all points"]

if TYPE_CHECKING:

    @dataclass_transform()
    class Vector:
        """A named tuple, as kernels see it once it is decorated with `vector`."""

        def __add__(self, other: Self) -> Self: ...
        def __sub__(self, other: Self) -> Self: ...
        def __mul__(self, other: Self) -> Self: ...
        def __rmul__(self, factor: float) -> Self: ...
        def __iter__(self) -> Any: ...
        def __getitem__(self, index: int) -> Any: ...

else:
    Vector = NamedTuple


def vector[Class: type](cls: Class) -> Class:
    """In kernels, give a named tuple of floats or of vectors `a + b`, `a - b` and `number * a`."""
    VECTORS.add(cls)
    return cls


def notes(cls: type) -> dict[str, Any]:
    """The note of each field that is declared as `Annotated[kind, note]`."""
    return {name: get_args(kind)[1] for name, kind in cls.__annotations__.items()}


def components(cls: type) -> tuple[str, ...]:
    """The names that Python gives to the numbers of a vector, in their order in memory.

    A note renames a number, or is appended to the names of a vector inside this one.
    """
    names: list[str] = []
    for field, annotation in cls.__annotations__.items():
        kind, note = get_args(annotation) or (annotation, "")
        names += [note or field] if kind is float else [x + note for x in components(kind)]
    return tuple(names)


def layout(cls: Any) -> np.dtype[Any]:
    """The dtype of `cls`. `Annotated[list[T], n]` is a field of n items of type T."""
    if cls in (float, int, complex):
        return np.dtype(cls)
    if cls in VECTORS:
        return np.dtype([(name, float) for name in components(cls)], align=True)
    if get_args(cls):
        kind, note = get_args(cls)
        item = layout(get_args(kind)[0] if get_args(kind) else kind)
        return np.dtype((item.base, (note, *item.shape))) if get_args(kind) else item
    return np.dtype([(name, layout(x)) for name, x in cls.__annotations__.items()], align=True)
