"""The cache of kernels, on a small one in a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import ROOT, executable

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
COMPILING = "Compiling a toy for this machine.\n"
SMALL_FILES = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
NO_HOME = """
import os, pwd
os.environ.pop("HOME", None), os.environ.pop("XDG_CACHE_HOME", None)
pwd.getpwuid = {}.__getitem__
"""


@pytest.fixture(autouse=True)
def part():
    shutil.copytree(ROOT / "sutra", "sutra", ignore=shutil.ignore_patterns("__pycache__"))
    part = Path("sutra/toy/kernels/inner/part.py")
    part.parent.mkdir(parents=True)
    part.write_text(PART)
    Path("sutra/toy/kernels/entry.py").write_text(ENTRY)
    return part


def run_toy(cache="cache", first=""):
    """The bits of the result, and what was said. `first` is code that changes the machine."""
    done = subprocess.run(
        [sys.executable, "-B", "-c", first + SCRIPT],
        env=os.environ | {"SUTRA_CACHE_DIR": cache, "PYTHONPATH": "."},
        capture_output=True,
        text=True,
    )
    return done.stdout, done.stderr


def test_a_cached_kernel_gives_the_same_bits_until_a_source_changes(part):
    fresh, said = run_toy()
    assert said == COMPILING
    assert run_toy() == (fresh, "")

    part.write_text(PART.replace("3.0", "4.0"))
    changed, said = run_toy()
    assert said == COMPILING
    assert changed != fresh


def test_a_damaged_kernel_is_compiled_again():
    fresh, _ = run_toy()
    (file,) = Path("cache").glob("*/*")
    whole = file.read_bytes()
    for damaged in (b"", whole[:500], whole[:200] + bytes(64) + whole[264:]):
        file.write_bytes(damaged)
        assert run_toy() == (fresh, f"The compiled kernel {file} is damaged.\n{COMPILING}")
    assert run_toy() == (fresh, "")


@pytest.mark.parametrize(
    ("cache", "first", "cause"),
    [
        ("sutra/__init__.py/cache", "", "sutra/__init__.py/cache: Not a directory"),
        ("cache", SMALL_FILES, "cache: File too large"),
        ("", NO_HOME, "this user has no home folder"),
    ],
)
def test_a_kernel_that_cannot_be_kept_runs_and_leaves_nothing(cache, first, cause):
    bits, said = run_toy(cache, first)
    x = np.random.default_rng(0).random(1000)[:, None]
    terms = sum(3 * y * np.log(np.arange(1, 30) + y) / 7.0 for y in (x, 1 - x, 0.5 * x))
    assert np.frombuffer(bytes.fromhex(bits)) == pytest.approx(terms.sum(axis=1))
    assert said.startswith(f"{COMPILING}The compiled kernels could not be kept ({cause}).")
    assert "SUTRA_CACHE_DIR" in said
    assert list(Path("cache").glob("*")) == []


def test_processors_that_list_the_same_features_do_not_share_kernels():
    run_toy()
    other = "import llvmlite.binding as b; b.get_host_cpu_name = lambda: ''"
    assert run_toy(first=other)[1] == COMPILING


def test_a_compiler_that_is_killed_is_named():
    killed = executable("killed", "#!/bin/sh\nkill -9 $$\n")
    _, said = run_toy(first=f"import sys; sys.executable = {killed!r}")
    assert "SutraError: cannot compile a toy: signal Killed" in said
