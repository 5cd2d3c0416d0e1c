"""Starts the `compiler`, in a process of its own for each entry point."""

import os
import pickle
import subprocess
import sys
from typing import Any

from sutra.errors import SutraError, ending


def compiled(entry: Any, kinds: Any) -> bytes:
    """The object code of an entry point, for arguments of these kinds."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    # The compiler ends when this pipe closes, and so never outlives us.
    theirs, ours = os.pipe()
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "sutra.numerics.compiler", str(theirs)],
            input=pickle.dumps((entry, kinds)),
            capture_output=True,
            pass_fds=[theirs],
            env=environment,
            start_new_session=True,
        )
    finally:
        os.close(theirs)
        os.close(ours)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise SutraError(f"cannot compile {entry.what}: {said or ending(done.returncode)}")
    return done.stdout
