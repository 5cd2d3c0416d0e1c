"""A machine that is short of disk, memory or threads: one message, no traceback and no hang."""

import os
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from sutra import api, shortages
from sutra.config.document import read_text
from sutra.errors import InputError, SutraError
from sutra.report.drawing_processes import renderings
from tests.helpers import COMMAND, formula, model, sutra, written

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they use /dev/full and /proc")

SCAN = {
    "seed": 1,
    "scan": {"model": "m", "importance": "f"},
    "search": {"method": "random", "iterations": 2, "points": 200},
    "models": {"m": formula({"f": "x * y"}, x=(0, 1), y=(0, 1))},
}
POINTS = "evaluate m --config config.toml --points points.csv"


@pytest.fixture(autouse=True)
def inputs(in_scratch_directory):
    written(SCAN)
    Path("points.csv").write_text("x,y\n" + "0.123456789,0.5\n" * 5000)


def shell(line):
    """Runs a line in which `sutra` is the command. Returns its status, output and last words."""
    define = f'sutra() {{ exec "{sys.executable}" -m sutra "$@"; }}; '
    done = subprocess.run(
        ["bash", "-c", define + line], capture_output=True, text=True, timeout=300
    )
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout, done.stderr.strip().rpartition("\n")[2]


@pytest.mark.parametrize(
    "arguments",
    [
        "--help",
        "--version",
        "models cmssm --toml",
        "evaluate m x=1 y=1 --config config.toml --json",
        "scan config.toml",
        POINTS,
    ],
)
def test_a_full_standard_output_is_named(arguments):
    said = "sutra: cannot write standard output: No space left on device"
    assert shell(f"sutra {arguments} >/dev/full") == (1, "", said)


def test_output_that_is_cut_short_does_not_pass_for_whole():
    line = f"ulimit -f 8; export PYTHONUNBUFFERED=1; sutra {POINTS} >out.csv"
    assert shell(line) == (1, "", "sutra: cannot write standard output: File too large")


def test_a_reader_that_has_enough_causes_no_message():
    assert shell(f"sutra {POINTS} | head -n 1")[1:] == (
        "x,y,f,status,allowed,violated\n",
        "Evaluating",
    )


@pytest.mark.parametrize("redirection", ["2>/dev/full", "<&- >&- 2>&-"])
def test_a_run_needs_nowhere_to_show_its_progress(redirection):
    assert shell(f"sutra scan config.toml --out run {redirection}")[0] == 0
    assert api.load("run").is_complete


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("command", ["~none/x"]),
        ("template", "~none/x"),
        ("files", ["~none/x"]),
        ("keep", "~none/x"),
    ],
)
def test_a_path_in_a_missing_home_folder_is_named(key, value):
    table = {"kind": "program", "command": ["true"], "observables": {"m_h": "MASS 25"}}
    with pytest.raises(
        InputError, match=rf"models\.m\.{key}: there is no home folder for '~none/x'"
    ):
        model("m", **table | {key: value}, parameters={"x": 1})


def test_reading_a_file_takes_memory_by_its_size_and_not_by_the_limit():
    tracemalloc.start()
    text = read_text(Path("points.csv"), 500_000_000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(text), peak < 3e6) == (80_004, True)
    assert read_text(Path("points.csv"), 80_004) == text
    for path in ("points.csv", "/dev/zero"):
        with pytest.raises(InputError, match="over the limit of 80,003 bytes"):
            read_text(Path(path), 80_003)


def test_a_file_of_points_fits_in_500_mb():
    command = "sutra evaluate cmssm --points one.csv"
    Path("one.csv").write_text("m0,m12,a0,tan_beta\n500,900,0,10\n")
    unlimited = shell(command)
    assert unlimited[0] == 0
    assert shell(f"ulimit -v 500000; {command} --workers 1") == unlimited


def test_many_workers_reserve_little():
    line = "ulimit -v 800000 -s 1000000; sutra evaluate m --config config.toml --points points.csv"
    assert shell(f"{line} --workers 64")[0] == 0


@pytest.mark.parametrize("megabytes", [60, 160, 200])
def test_too_little_memory_is_named(megabytes):
    status, _, said = shell(f"ulimit -v {megabytes * 1000}; sutra scan config.toml")
    assert (status, said) == (1, f"sutra: out of memory, at a limit of {int(megabytes * 1.024)} MB")


def test_a_thread_that_has_room_for_its_stack_alone_is_refused():
    code = """
import resource, threading
from sutra import shortages
resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
shortages.adapt_to_memory_limit()
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**21 + 8192, 2**32))
try:
    threading.Thread().start()
except MemoryError:
    print("refused")
"""
    assert subprocess.check_output([sys.executable, "-c", code], timeout=60) == b"refused\n"


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (MemoryError(), "out of memory"),
        (ImportError("libarrow.so: failed to map segment from shared object"), "out of memory"),
        (RuntimeError("can't start new thread"), "no more threads"),
        (BlockingIOError(11, os.strerror(11)), "no more threads"),
    ],
)
def test_a_shortage_is_not_called_damage(error, said):
    with pytest.raises(SutraError, match=said), shortages.explained():
        try:
            raise error
        except Exception:
            raise InputError("the table is damaged") from None


@pytest.mark.parametrize("error", [KeyError("a bug"), SutraError("cannot allocate memory in f")])
def test_other_errors_stay_as_they_are(error):
    with pytest.raises(type(error)) as raised, shortages.explained():
        raise error
    assert raised.value is error


@pytest.fixture
def drawing():
    """A report, and the first process that it has started to draw."""
    sutra("scan", "config.toml", "--out", "run")
    get_font_names()  # or else the first child could be the one that lists fonts for matplotlib
    with subprocess.Popen([*COMMAND, "report", "run"], stderr=subprocess.PIPE, text=True) as report:
        children = Path(f"/proc/{report.pid}/task/{report.pid}/children")
        while not (started := children.read_text().split()):
            assert report.poll() is None
            time.sleep(0.002)
        yield report, int(started[0])
        report.kill()


def test_a_drawing_process_that_is_killed_ends_the_report(drawing):
    report, child = drawing
    os.kill(child, signal.SIGKILL)
    _, said = report.communicate(timeout=120)
    assert report.returncode == 1
    assert said.startswith("sutra: a process that draws the figures ended with signal Killed")


def test_drawing_processes_end_with_their_report(drawing):
    report, _ = drawing
    report.kill()
    # standard error stays open for as long as any of them lives
    assert report.communicate(timeout=120)[1] == ""


def test_a_report_with_no_folder_for_matplotlib_leaves_no_temporary_one():
    sutra("scan", "config.toml", "--out", "run")
    Path("scratch").mkdir()
    places = {"MPLCONFIGDIR": "/dev/null/none", "TMPDIR": str(Path("scratch").absolute())}
    assert "scratch" in sutra("report", "run", env=os.environ | places).stderr
    assert list(Path("scratch").iterdir()) == []


@pytest.mark.filterwarnings("ignore:.*is multi-threaded")  # the threads of pytest
def test_figures_are_the_same_where_there_is_no_fork(monkeypatch):
    figures = [Figure((n, 1)) for n in range(1, 6)]
    forked = [x.png for x in renderings(figures)]
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.delattr(os, "fork")
    assert [x.png for x in renderings(figures)] == forked
    assert len(set(forked)) == 5
