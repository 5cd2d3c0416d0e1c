"""Reads an entry point and the kinds of its arguments, and writes their object code."""

import gc
import os
import pickle
import signal
import sys
import threading

from sutra.errors import STOPPING_SIGNALS


def _end_with_parent() -> None:
    sys.stdin.buffer.read()
    os._exit(1)


def main() -> None:
    for number in STOPPING_SIGNALS:  # a scheduler signals the whole job, and the run stops us
        signal.signal(number, signal.SIG_IGN)
    gc.disable()  # numba keeps most of what it makes, so looking for garbage is wasted time
    entry, kinds = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()

    from sutra.numerics.compiler.linking import object_code

    try:
        sys.stdout.buffer.write(object_code(entry.__wrapped__, kinds))
        sys.stdout.flush()
    except Exception:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    main()
