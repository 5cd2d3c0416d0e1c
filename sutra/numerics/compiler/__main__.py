"""Reads an entry point and the kinds of its arguments, and writes their object code.

Its argument is the number of a pipe whose other end the parent holds.
"""

import gc
import os
import pickle
import signal
import sys
import threading

from sutra import shortages
from sutra.errors import STOPPING_SIGNALS, SutraError


def _end_with_parent() -> None:
    os.read(int(sys.argv[1]), 1)
    os._exit(1)


def _compile() -> None:
    shortages.adapt_to_memory_limit()
    entry, kinds = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()

    from sutra.numerics.compiler.linking import object_code

    sys.stdout.buffer.write(object_code(entry.__wrapped__, kinds))
    sys.stdout.flush()


def main() -> None:
    for number in STOPPING_SIGNALS:  # a scheduler signals the whole job, and the run stops us
        signal.signal(number, signal.SIG_IGN)
    gc.disable()  # numba keeps most of what it makes, so looking for garbage is wasted time
    try:
        with shortages.explained():
            _compile()
    except SutraError as error:
        sys.exit(str(error))
    os._exit(0)  # tearing numba down is slow


if __name__ == "__main__":
    main()
