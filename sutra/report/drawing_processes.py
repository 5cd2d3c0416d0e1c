"""Renders figures on all cores, as that is most of a report's time.

Each process has a pipe of its own, whose end shows at once that the other side has died. The pools
of the standard library share one pipe, and can wait for ever for a process that was killed.
"""

import os
import signal
import sys
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection, Pipe, wait
from multiprocessing.process import BaseProcess
from typing import cast

from matplotlib.figure import Figure

from sutra import shortages
from sutra.cpus import available_cpus
from sutra.errors import SutraError, ending
from sutra.report.rendering import Rendering, rendering


def _serve(figures: list[Figure], parent: Connection, inherited: list[Connection]) -> None:
    """In a child: answers the number of a figure with its rendering, or with an exception."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its children
    for connection in inherited:  # the parent's ends, which would hide its death
        connection.close()
    try:
        with shortages.explained():
            while True:
                parent.send(rendering(figures[parent.recv()]))
    except Exception as error:
        parent.send(error)
    finally:
        os._exit(1)  # with no traceback, if the parent has gone or no memory is left to tell it


def _answer(connection: Connection, child: BaseProcess) -> Rendering:
    try:
        answer = connection.recv()
    except EOFError, OSError:
        child.join()
        cause = f"a process that draws the figures ended with {ending(child.exitcode or 0)}"
        hint = "; the machine may be short of memory" * (child.exitcode == -signal.SIGKILL)
        raise SutraError(cause + hint) from None
    if isinstance(answer, Exception):
        raise answer
    return answer


def _share_out(count: int, children: dict[Connection, BaseProcess]) -> list[Rendering]:
    """Gives the next of so many figures to each child that has none."""
    waiting, done = iter(range(count)), dict[int, Rendering]()
    idle = list(children)
    drawing: dict[Connection, int] = {}
    while len(done) < count:
        for connection, number in zip(idle, waiting, strict=False):
            drawing[connection] = number
            with suppress(ConnectionError):  # its answer shows that it has died
                connection.send(number)
        idle = cast(list[Connection], wait(drawing))
        for connection in idle:
            done[drawing.pop(connection)] = _answer(connection, children[connection])
    return [done[number] for number in range(count)]


def renderings(figures: list[Figure]) -> list[Rendering]:
    """Forked children have matplotlib, its settings and the figures without any loading.

    The only other threads are Arrow's, and the children never use Arrow.
    """
    if sys.platform != "linux":  # the libraries of macOS may crash in a forked child
        return list(map(rendering, figures))
    children: dict[Connection, BaseProcess] = {}
    try:
        for _ in range(min(available_cpus(), len(figures))):
            ours, theirs = Pipe()
            with theirs:
                arguments = figures, theirs, [ours, *children]
                (process := get_context("fork").Process(target=_serve, args=arguments)).start()
            children[ours] = process
        return _share_out(len(figures), children)
    finally:
        for connection, child in children.items():
            child.kill()
            child.join()
            connection.close()
