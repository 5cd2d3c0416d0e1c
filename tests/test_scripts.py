"""How the scripts choose a Python, in a checkout of their own and with stand-ins for Python."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.helpers import ROOT, executable

# It answers the three calls of the scripts, and its `sutra` prints its version.
PYTHON = """#!/bin/sh
case "$1 $2" in
"-c "*) [ "$3" = VERSION ] && echo "$0" ;;
"-m venv")
    mkdir -p "$3/bin" && cp "$0" "$3/bin/python" && cp "$0" "$3/bin/pip"
    echo "version = VERSION.1" >"$3/pyvenv.cfg" ;;
"-m pip") cp "$0" "$(dirname "$0")/sutra" ;;
*) echo VERSION ;;
esac
"""
TOOLS = ("bash", "cmp", "cp", "dirname", "grep", "ln", "mkdir", "readlink", "rm", "tr")


@pytest.fixture(autouse=True)
def checkout():
    shutil.copytree(ROOT / "scripts", "checkout/scripts")
    shutil.copy(ROOT / "pyproject.toml", "checkout")
    Path("checkout/.python-version").write_text("3.40\n")
    Path("bin").mkdir()
    for tool in TOOLS:
        Path("bin", tool).symlink_to(shutil.which(tool))


def install(name, version):
    return executable(name, PYTHON.replace("VERSION", version))


def call(redirection="", **environment):
    return subprocess.run(
        ["bash", "-c", f"checkout/scripts/sutra {redirection}"],
        env={"PATH": str(Path("bin").absolute())} | environment,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("name", ["bin/python3.40", "bin/python", "elsewhere"])
def test_the_named_version_is_taken_and_not_the_default(name):
    install("bin/python3", "3.41")
    install(name, "3.40")
    assert call(PYTHON=str(Path("elsewhere").absolute())).stdout == "3.40\n"


def test_setting_up_needs_nowhere_to_say_so():
    install("bin/python3", "3.40")
    assert call("2</dev/null").stdout == "3.40\n"


def test_an_environment_is_made_again_only_if_its_version_is_another():
    install("bin/python3.40", "3.40")
    install("bin/python3.4", "3.4")
    assert "Setting up" in call().stderr
    assert call().stderr == ""
    Path("checkout/.venv/of-3.40").touch()
    Path("checkout/.python-version").write_bytes(b"3.4\r\n")
    assert call().stdout == "3.4\n"
    assert not Path("checkout/.venv/of-3.40").exists()


def test_a_missing_version_is_named_in_one_line_and_nothing_is_removed():
    install("bin/python3", "3.40")
    call()
    Path("checkout/.python-version").write_text("3.41\n")
    done = call()
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "install Python 3.41" in done.stderr
    assert Path("checkout/.venv/bin/sutra").exists()
    assert not Path("checkout/.venv.lock").is_symlink()
