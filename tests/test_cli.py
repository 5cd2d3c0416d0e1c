import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pyslha
import pytest

from sutra.runs.record import Record
from tests.helpers import DATA, ROOT, formula, read_columns, sutra, written

GUT = ("gut", "theta=81.0351", "phi=83.8229", "tan_beta=19.4104", "m32=578.598")
SMOKE = ROOT / "configs" / "smoke.toml"


def test_help_imports_nothing_heavy():
    code = (
        "import sys, sutra.cli; print([m for m in ('numpy', 'pydantic', 'pyarrow') if m in "
        "sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
    assert "discriminate" in sutra("--help").stdout


def test_a_run_writes_its_directory_and_its_summary():
    done = sutra("discriminate", SMOKE, "--format", "csv", "--set", "search.runs=2")
    assert all(
        text in done.stdout for text in ("Δ", "upper bound", "m_gluino", "m_t = 175", "m_h > 113.5")
    )
    (directory,) = Path("runs").iterdir()
    record, results = Record(directory), read_columns(directory / "results.csv")
    assert (record.manifest["state"], record.manifest["format"]) == ("complete", 2)
    assert results["delta"][0] == record.result["delta"] == record.table()["delta"][0].as_py()
    assert {"fitness", "a.theta", "b.m_h"} <= set(results)
    assert "never overwritten" in sutra("discriminate", SMOKE, "--out", directory, status=2).stderr


def test_a_tilde_that_the_shell_has_left_is_the_home_folder():
    Path("home").mkdir()
    home = {"env": os.environ | {"HOME": str(Path("home").absolute())}}
    line = {"scan": {"model": "m"}, "models": {"m": formula({"y": "x"}, x=(0, 1))}}
    written(line, "home/my.toml")
    sutra("scan", "~/my.toml", "--out=~/run", **home)
    sutra("evaluate", "m", "--config=~/my.toml", "--points=~/run", "--out=~/y.csv", **home)
    assert [path.name for path in Path().iterdir()] == ["home"]
    assert len(read_columns("home/y.csv")["y"]) == len(Record("home/run").table())


def test_exit_statuses():
    assert (
        "did you mean 'runs'"
        in sutra("discriminate", SMOKE, "--set", "search.run=2", status=2).stderr
    )
    assert "nothing.toml" in sutra("discriminate", "nothing.toml", status=2).stderr
    assert not Path("runs").exists()
    done = sutra(
        "discriminate", SMOKE, "--json", "--set", 'models.gut.constraints=["m_h > 500"]', status=3
    )
    assert json.loads(done.stdout)["found"] is False


def test_one_point_as_a_table_as_json_and_as_slha():
    assert "122.34" in sutra("evaluate", *GUT).stdout
    lighter = json.loads(sutra("evaluate", *GUT, "--json", "--set", "sm.m_t=170").stdout)
    assert lighter["m_h"] < 120
    sutra("evaluate", *GUT, "--out", "point.slha")
    assert pyslha.read("point.slha").blocks["MASS"][25] == pytest.approx(122.3407, abs=0.01)


def test_a_file_of_points_gives_a_row_for_each_in_order():
    done = sutra(
        "evaluate",
        "gmsb",
        "--points",
        DATA / "gmsb.csv",
        "--out",
        "out.parquet",
        "--set",
        "models.gmsb.sm=paper",
    )
    assert "passing over" in done.stderr
    table, reference = pq.read_table("out.parquet"), read_columns(DATA / "gmsb.csv")
    assert table["m_gluino"].to_numpy() == pytest.approx(
        reference["m_gluino"], rel=1e-3, nan_ok=True
    )
    assert table.column_names[-3:] == ["status", "allowed", "violated"]
    assert len(sutra("evaluate", "gmsb", "--points", "out.parquet").stdout.splitlines()) == 41


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("gut", "theta=50"), "no value for phi, tan_beta, m32"),
        ((*GUT, "tanbeta=3"), "did you mean 'tan_beta'"),
        (("gut", "theta=abc"), "is not a number"),
        (("cmsm",), "did you mean 'cmssm'"),
        ((*GUT, "--out", "x.txt"), "must end in"),
    ],
)
def test_evaluate_refuses(arguments, cause):
    assert cause in sutra("evaluate", *arguments, status=2).stderr


def test_models_are_listed_and_shown():
    assert "amsb" in sutra("models").stdout
    assert all(
        text in sutra("models", "mir").stdout for text in ("50 to 1500", "m_stau1", "m_h > 113.5")
    )


def test_power_spectra_and_remedies_of_an_inflaton():
    sutra("evaluate", "starobinsky", "--out", "pk.dat")
    k, scalar, tensor = np.loadtxt("pk.dat").T
    row = json.loads(sutra("evaluate", "starobinsky", "--json").stdout)
    at_pivot = [np.interp(np.log(0.05), np.log(k), x) for x in (scalar, tensor / scalar)]
    assert at_pivot == pytest.approx([row["A_s"], row["r"]], rel=2e-3)
    assert "no prediction (" in sutra("evaluate", "natural", "f=0.1").stdout
