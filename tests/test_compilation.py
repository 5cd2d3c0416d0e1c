"""The cache of kernels, on a small one in a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.helpers import ROOT

PART = """
from math import log
from sutra.numerics.jit import kernel

@kernel
def series(x, scale):
    total = 0.0
    for n in range(1, 30):
        total += 3.0 * x * log(n + x) / scale
    return total
"""
ENTRY = """
from sutra.numerics.jit import entry_point
from sutra.toy.kernels.inner.part import series

@entry_point("a toy")
def fill(x, out):
    for i in range(len(x)):
        out[i] = series(x[i], 7.0) + series(1 - x[i], 7.0) + series(0.5 * x[i], 7.0)
"""
SCRIPT = """
import sys
import numpy as np
from sutra.toy.kernels.entry import fill

x = np.random.default_rng(0).random(1000)
out = np.empty_like(x)
fill(x, out)
print(out.tobytes().hex())
assert "numba" not in sys.modules
"""


def run_toy(cache="cache"):
    """The bits of the result, and whether the kernel had to be compiled."""
    done = subprocess.run(
        [sys.executable, "-B", "-c", SCRIPT],
        env=os.environ | {"SUTRA_CACHE_DIR": cache, "PYTHONPATH": "."},
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout, "Compiling a toy" in done.stderr


def test_a_cached_kernel_gives_the_same_bits_until_a_source_changes():
    shutil.copytree(ROOT / "sutra", "sutra", ignore=shutil.ignore_patterns("__pycache__"))
    part = Path("sutra/toy/kernels/inner/part.py")
    part.parent.mkdir(parents=True)
    part.write_text(PART)
    Path("sutra/toy/kernels/entry.py").write_text(ENTRY)

    fresh, was_compiled = run_toy()
    assert was_compiled
    assert run_toy() == (fresh, False)
    assert run_toy(cache=str(part / "cannot be made")) == (fresh, True)

    part.write_text(PART.replace("3.0", "4.0"))
    changed, was_compiled = run_toy()
    assert was_compiled
    assert changed != fresh
