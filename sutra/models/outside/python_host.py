"""The process that runs a user's function. Its arguments are a connection, a file and a name."""

import atexit
import inspect
import multiprocessing
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Mapping
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np


def _explained(error: BaseException, file: str) -> str:
    lines = [
        frame.lineno
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename == file
    ]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1]})" if lines else "")


def _numbers(value: Any, count: int) -> Any:
    if np.iscomplexobj(value):
        raise TypeError("the function returned a complex number")
    if hasattr(value, "mask") and np.ma.isMaskedArray(value):  # what lies under a mask is no result
        value = np.ma.filled(value.astype(float), np.nan)
    return np.broadcast_to(np.asarray(value, dtype=float), count)


def _call(function: Callable[..., Any], arguments: dict[str, Any], count: int) -> dict[str, Any]:
    returned = function(**arguments)
    if not isinstance(returned, Mapping):
        raise TypeError(f"the function returned {type(returned).__name__}, not a dict")
    return {
        str(name): np.broadcast_to(np.array(value, dtype=str), count).tolist()
        if name == "slha"
        else _numbers(value, count)
        for name, value in returned.items()
    }


def _load(file: str, name: str) -> Any:
    """As a module that can be imported, which `multiprocessing` needs to hand functions on."""
    sys.path.insert(0, str(Path(file).parent))
    sys.dont_write_bytecode = True
    loader = SourceFileLoader(Path(file).stem, file)
    module = module_from_spec(spec_from_loader(loader.name, loader))  # type: ignore[arg-type]
    sys.modules.setdefault(loader.name, module)
    exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
    if not callable(function := getattr(module, name, None)):
        raise NameError(f"the file has no function {name!r}")
    return function


def _fork_by_default() -> None:
    """A forked pool sees the user's module as it stands. Python's default would import it anew.

    That loses globals that the function has set, and never ends if the file itself starts a pool.
    """
    if sys.platform == "linux":  # the libraries of macOS may crash in a forked child
        # not `set_start_method`, as the user's own call of that would then fail
        default: Any = vars(multiprocessing.context)["_default_context"]
        default._default_context = multiprocessing.get_context("fork")


def _signature(function: Callable[..., Any]) -> dict[str, bool]:
    try:
        arguments = inspect.signature(function).parameters.values()
    except ValueError:  # a compiled function may not tell
        return {"**": False}
    named = {x.name: x.default is x.empty for x in arguments if "VAR" not in x.kind.name}
    return named | ({"**": False} if any(x.kind is x.VAR_KEYWORD for x in arguments) else {})


def serve(connection: Connection, file: str, name: str) -> None:
    """The first answer is the signature. Each other is a dict of arrays, or an error's text."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    # a child that held the connection open would hide a crash of this process
    os.set_inheritable(connection.fileno(), False)
    os.register_at_fork(after_in_child=connection.close)
    _fork_by_default()
    try:
        function = _load(file, name)
    except BaseException as error:
        connection.send(_explained(error, file))
        return
    connection.send(_signature(function))
    while True:
        try:
            calls = connection.recv()
        except EOFError, OSError:
            return
        for arguments, count in calls:
            answer: Any
            try:
                answer = _call(function, arguments, count)
            except (Exception, SystemExit) as error:
                answer = _explained(error, file)
            connection.send(answer)


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])), sys.argv[2], sys.argv[3])
    atexit._run_exitfuncs()  # and not the rest of Python's ending, which is slow
    os._exit(0)
