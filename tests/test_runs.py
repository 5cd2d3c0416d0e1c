import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path
from queue import SimpleQueue
from unittest.mock import Mock

import numpy as np
import pytest

import sutra as api
from sutra.cpus import available_cpus
from sutra.errors import InputError
from sutra.launching.launch import Options
from sutra.launching.merge import merge
from sutra.runs import lock
from sutra.runs.mpi import launched_ranks
from sutra.runs.progress import Progress
from sutra.runs.ranks import Ranks
from sutra.runs.stopping import Stopped, Stopper
from tests.helpers import COMMAND, ROOT, checksums, formula, sutra, written

MODELS = {
    "a": formula({"u": "x", "v": "1 + x * y"}, ["x + y < 3.5"], x=(1, 2), y=(1, 2)),
    "b": formula({"u": "z", "v": "z / 2"}, z=(1, 2)),
}
SCAN = {"scan": {"model": "a", "importance": "exp(-30 * (v - 3)**2)"}}
STUDIES = {
    "discriminate": {
        "discriminate": {"models": ["a", "b"], "starts": 20},
        "search": {"method": "ga-real", "runs": 3, "generations": 12},
    },
    "mixture": SCAN | {"search": {"runs": 3, "iterations": 6, "points": 500}},
    "vegas": SCAN | {"search": {"method": "vegas-scan", "runs": 3, "iterations": 6, "points": 500}},
    "fit": {
        "fit": {"model": "a", "minimise": "(v - 3)**2 + u"},
        "search": {"method": "ga-binary", "runs": 6, "generations": 8},
    },
    "ranking": {
        "fit": {
            "models": ["a", "b"],
            "measurements": {"u": [1.5, 0.1], "v": [2, 1]},
            "contours": [["u", "v"]],
            "effective_samples": 500,
            "starts": 2,
        },
        "search": {"runs": 3, "max_evaluations": 600},
    },
    "walk": {
        "inflate": {"walk_evaluations": 50_000},
        "search": {"runs": 40, "generations": 40},
        "models": {"polynomial": {"data": "paper"}},
    },
    "census": {
        "inflate": {},
        "search": {"method": "census"},
        "models": {"polynomial": {"mode": "grid", "parameters": {"c5": 8.638e-15, "c6": 1.25e-14}}},
    },
    "gp": {
        "inflate": {},
        "search": {"method": "gp", "runs": 3, "population": 12, "generations": 3},
    },
    "reinforce": {
        "inflate": {"potential": "exponential"},
        "search": {"method": "reinforce", "runs": 3, "generations": 3, "moves": 8},
    },
}


def config_of(name):
    return {"seed": 1, "models": MODELS} | STUDIES[name]


def command_of(name):
    return next(iter(STUDIES[name])), written(config_of(name))


@pytest.mark.parametrize("name", STUDIES)
def test_a_run_stopped_again_and_again_gives_the_same_tables(run, name, monkeypatch):
    unbroken, rng, stops = run(config_of(name), workers=1), np.random.default_rng(0), 0

    def check(self, directory):
        nonlocal patience
        if (patience := patience - 1) < 0:
            raise Stopped(signal.SIGTERM, directory)

    monkeypatch.setattr(Stopper, "check", check)
    while True:
        patience = rng.integers(2, 8 * 1.3**stops)
        try:
            resumed = run(config_of(name), out="broken", resume=True, workers=1 + stops % 2)
            break
        except Stopped:
            stops += 1
            assert api.load("broken").manifest["state"] == "stopped"
    assert stops > 1
    assert checksums(resumed) == checksums(unbroken)
    assert resumed.result == unbroken.result


@pytest.mark.parametrize("name", ["discriminate", "mixture", "walk"])
def test_kills(run, name):
    arguments = [*command_of(name), "--out", "killed", "--resume", "--checkpoint-interval", ".02s"]
    for delay in (0, 0.05, 0.15):
        process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL
        )
        with process:
            process.stderr.readline()
            time.sleep(delay)
            process.kill()
    sutra(*arguments, "--workers", 1)
    assert checksums(api.load("killed")) == checksums(run(config_of(name)))


@pytest.mark.parametrize("table_format", ["parquet", "csv"])
@pytest.mark.parametrize("name", STUDIES)
def test_merged_shards_are_the_whole_run(run, name, table_format):
    shards = [
        run(config_of(name), shard=(i, 3), table_format=table_format).directory for i in (2, 3, 1)
    ]
    merged, whole = merge(shards, Options(Path("merged")), Progress()), run(config_of(name))
    assert checksums(merged) == checksums(whole)
    assert merged.result == whole.result


def test_merge_names_what_is_wrong():
    for shard, out, seed in (("1/3", "one", 1), ("2/3", "two", 1), ("0/3", "other", 2)):
        sutra(*command_of("vegas"), "--shard", shard, "--out", out, "--seed", seed)
    for shards, message in (
        ("one two", "missing shard(s): 3/3"),
        ("one one", "1/3 is repeated"),
        ("one two other", "seed was 1, and is now 2"),
    ):
        assert message in sutra("merge", *shards.split(), "--out", "all", status=2).stderr
    assert "only 1 independent" in sutra("scan", "--shard", "1/2", status=2).stderr


@pytest.mark.parametrize(
    ("name", "key", "more"),
    [
        ("mixture", "iterations", 9),
        ("vegas", "runs", 4),
        ("discriminate", "runs", 4),
        ("discriminate", "generations", 15),
        ("walk", "generations", 45),
        ("fit", "generations", 11),
        ("gp", "generations", 4),
    ],
)
def test_a_finished_run_can_be_extended(run, name, key, more):
    overrides = [f"search.{key}={more}"]
    run(config_of(name), out="grown")
    grown = run(config_of(name), out="grown", resume=True, overrides=overrides)
    at_once = run(config_of(name), overrides=overrides)
    assert checksums(grown)["history"] == checksums(at_once)["history"]
    assert grown.result["evaluations"] == at_once.result["evaluations"]
    assert len(grown.table()) == len(at_once.table())


def test_runs_can_be_added_to_a_block(run):
    run(config_of("fit"), out="grown")
    grown = run(
        config_of("fit"),
        out="grown",
        resume=True,
        overrides=["search.runs=20", "search.generations=9"],
    )
    runs = np.bincount(grown.table("history")["run"])[1:]
    assert runs.tolist() == [9] * 20


def test_only_the_budget_may_change(run):
    Path("f.py").write_text("def f(x): return {'y': x}")
    own = {"kind": "python", "function": "f.py:f", "parameters": {"x": {"min": 0, "max": 1}}}
    config = {
        "scan": {"model": "p"},
        "search": {"iterations": 2, "points": 5},
        "models": {"p": own},
    }
    first = api.run(config, out="out")
    assert (
        api.run(config, out="out", resume=True, overrides=["models.p.description=new"]).manifest
        == first.manifest
    )
    for override, message in (
        ("models.p.parameters.x.max=2", "x.max was 1, and is now 2"),
        ("search.iterations=1", "only be raised"),
    ):
        with pytest.raises(InputError, match=message):
            api.run(config, out="out", resume=True, overrides=[override])
    Path("f.py").write_text("def f(x): return {'y': 2 * x}")
    with pytest.raises(InputError, match=r"f\.py has changed"):
        api.run(config, out="out", resume=True)


ENDLESS = (
    "--out",
    "out",
    "--resume",
    "--set",
    "search.iterations=1e8",
    "--set",
    "search.points=50",
)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_live_run_refuses_a_second_job_and_stops_on_a_signal(number):
    arguments = [*map(str, command_of("vegas")), *ENDLESS]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            process.stderr.readline()
            assert f"process {process.pid} on" in sutra(*arguments, status=2).stderr
        finally:
            process.send_signal(number)
        assert "--resume" in process.stderr.read()
    assert process.returncode == 128 + number
    assert api.load("out").result["evaluations"] > 0
    assert "time limit" in sutra(*arguments, "--max-time", "0.2s", status=142).stderr


def test_a_silent_job_on_another_host_counts_as_dead(run, monkeypatch):
    monkeypatch.setattr(lock, "_SILENCE", 0.3)
    Path("out").mkdir()
    Path("out/lock").write_text("elsewhere 1 token 7\n")
    assert run(config_of("vegas"), out="out", resume=True).is_complete
    assert not Path("out/lock").exists()


def test_a_file_that_cannot_be_written_loses_nothing(run):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    arguments = [*command_of("vegas"), "--out", "out", "--resume", "--checkpoint-interval", 0]
    assert "cannot write" in sutra(*arguments, status=1, preexec_fn=small_files).stderr
    assert api.load("out").result["evaluations"] == 9000
    sutra(*arguments)
    assert checksums(api.load("out")) == checksums(run(config_of("vegas")))


@pytest.mark.parametrize("name", ["discriminate", "walk", "gp"])
def test_three_mpi_ranks(run, name):
    launcher = [str(Path(sys.executable).with_name("mpiexec")), "-n", "3"]
    arguments = [*map(str, command_of(name)), "--out", "ranks", "--json"]
    done = subprocess.run(
        [*launcher, *COMMAND, *arguments], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["found"]
    assert checksums(api.load("ranks")) == checksums(run(config_of(name)))


def test_a_failure_on_a_rank_stops_the_run_with_its_message():
    Path("broken").write_text("#!/no/such/interpreter\n")
    Path("broken").chmod(0o755)
    step = '{ kind = "program", command = ["./broken"], observables = { h = "MASS 25" } }'
    Path("my.toml").write_text(f'[scan]\nmodel = "cmssm"\n[models.cmssm]\nsteps.own = {step}')
    launcher = [str(Path(sys.executable).with_name("mpiexec")), "-n", "3"]
    done = subprocess.run(
        [*launcher, *COMMAND, "scan", "my.toml"], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 1
    assert "cannot run" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_rank_with_no_memory_for_a_message_ends_all_ranks(caplog):
    # a stand-in, as a real abort leaves MPI's shared memory behind
    statuses = SimpleQueue()
    world = Mock(rank=0, size=2, Abort=statuses.put)
    world.iprobe.return_value, world.isend.side_effect = False, MemoryError
    Ranks(world, None).submit(abs, -1)
    assert statuses.get(timeout=60) == 1
    assert caplog.messages == ["sutra: MPI rank 0 failed: out of memory"]


def test_ranks_without_mpi4py_stop_and_say_why():
    Path("mpi4py.py").write_text("raise ImportError('No module named mpi4py')")
    ranks = os.environ | {"PMI_SIZE": "4", "PMI_RANK": "0", "PYTHONPATH": str(Path.cwd())}
    assert "the extra `mpi`" in sutra("scan", status=1, env=ranks).stderr
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("variables", "ranks"),
    [
        ("SLURM_STEP_NUM_TASKS=8 SLURM_PROCID=0", 1),
        ("SLURM_STEP_NUM_TASKS=8 SLURM_PTY_PORT=4 PMI_SIZE=8", 1),
        ("SLURM_STEP_NUM_TASKS=8 SLURM_PTY_PORT=4 PMI_SIZE=3 MPI_LOCALNRANKS=3", 3),
        ("SLURM_STEP_NUM_TASKS=8 PMIX_RANK=0", 8),
    ],
)
def test_a_shell_in_a_slurm_step_is_not_a_rank(variables, ranks, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(x.split("=") for x in variables.split()))
    assert launched_ranks() == ranks


def test_one_index_of_an_array_can_be_submitted_again():
    def submit(index, size, out):
        script = [ROOT / "scripts" / "slurm.sbatch", *command_of("vegas"), out]
        array = {"SLURM_ARRAY_TASK_ID": str(index), "SLURM_ARRAY_TASK_COUNT": str(size)}
        array["SUTRA"] = str(Path(sys.executable).with_name("sutra"))
        subprocess.run(["bash", *script], env=os.environ | array, check=True)
        return api.load(f"{out}-{index}").manifest["shard"]

    assert submit(1, 2, "begun") == [1, 2]
    assert submit(2, 1, "begun") == [2, 2]
    assert submit(2, 1, "alone") == [2, 3]


def test_workers_follow_the_scheduler(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert available_cpus() == 1


@pytest.mark.parametrize("study", ["scan", "inflate"])
def test_init_and_check(study):
    sutra("init", study)
    assert "never overwritten" in sutra("init", study, status=2).stderr
    assert "should take about" in sutra("check", f"{study}.toml").stdout
