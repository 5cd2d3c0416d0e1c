"""Functions whose code is written straight into their callers, which is quick to compile."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

ANY_ARGUMENTS = (types.VarArg(types.Any),)


def instruction(
    function: Any,
    signature_for: Callable[..., Any],
    emit: Callable[..., Any],
    *patterns: tuple[Any, ...],
) -> None:
    """`signature_for` gets the types of a call, and gives None if that is not one of ours.

    The arguments are converted to that signature, which one of the `patterns` must match.
    """

    class Template(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, _: Any) -> Any:
            return signature_for(*arguments)

    infer_global(function, types.Function(Template))
    for pattern in patterns or (ANY_ARGUMENTS,):
        lower_builtin(function, *pattern)(emit)
