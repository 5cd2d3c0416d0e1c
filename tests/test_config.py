from pathlib import Path

import numpy as np
import pytest

from sutra.config.document import Document
from sutra.config.sheets import read_sheet
from sutra.errors import InputError
from sutra.studies.study import load_study
from tests.helpers import ROOT, model

BASE = '[discriminate]\nmodels = ["gut", "euf"]\n'


def load(text, *overrides):
    Path("my.toml").write_bytes(text.encode())
    return load_study("discriminate", Document.load(Path("my.toml"), overrides))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sed = 1\n" + BASE, "my.toml: sed: unknown key 'sed'; did you mean 'seed'?"),
        (
            '[discriminate]\nmodels = ["gut", "EUF"]',
            "discriminate.models[2]: unknown model 'EUF'; did you mean 'euf'?",
        ),
        ("[discriminate]\nmodel = 1", "did you mean 'models'?"),
        (BASE + 'observables = ["mh"]', "did you mean 'm_h'?"),
        (BASE + 'observables = ["m_h", "delta_amu"]', "mixed units"),
        (BASE + 'measure = "chi"', "did you mean 'chi2'?"),
        (
            BASE + '[search]\nmethod = "ga_real"',
            "search.method: unknown method 'ga_real'; did you mean 'ga-real'?",
        ),
        (BASE + '[search]\nmethod = "ga-real"\npopulaton = 3', "did you mean 'population'?"),
        (BASE + '[search]\nruns = "6"', "search.runs: must be a whole number, not '6'"),
        (
            BASE + '[search]\nmethod = "ga-real"\npopulation = 1e12',
            "search.population: must be less than",
        ),
        (
            BASE + "[models.gut.parameters]\nm32 = { min = 2000 }",
            "models.gut.parameters.m32: the range is empty",
        ),
        (BASE + '[models.gut.parameters]\nphi = { scale = "log" }', "cannot reach or cross zero"),
        (BASE + "[models.gut.parameters]\nphi = { mni = 3 }", "did you mean 'min'?"),
        (BASE + "[models.gut.parameters]\nstatus = 3", "sutra has a column of this name"),
        (BASE + "[models.gut.parameters]\nm_32 = 500", "did you mean 'm32'?"),
        (
            BASE + '[models.gut]\nconstraints = ["m_hg > 3"]',
            "models.gut.constraints[1]: unknown name 'm_hg'",
        ),
        (BASE + '[models.gut]\nconstraints = ["m_h"]', "is no condition"),
        (BASE + "[models.gut]\nconstraints.higs = false", "did you mean 'higgs'?"),
        (BASE + '[models.gut]\nsoft.mHu = "1"', "did you mean 'mHu2'?"),
        (
            BASE + "[models.gut]\nsm.mt = 170",
            "models.gut.sm.mt: unknown key 'mt'; did you mean 'm_t'?",
        ),
        (BASE + "[models.gutt]\nsm = 'current'", "did you mean 'gut'?"),
        (BASE + "[models.a]\nbase = 'b'\n[models.b]\nbase = 'a'", "in a circle"),
        (BASE + "[fit]\nmodel = 'gut'", "is for `sutra fit`"),
        (BASE + "x = " + "[" * 5000, "nested more than"),
        ("[discriminate", "not valid TOML"),
    ],
)
def test_a_bad_config_gets_one_message(text, message):
    with pytest.raises(InputError) as refusal:
        load(text)
    assert str(refusal.value).startswith("my.toml: ")
    assert message in str(refusal.value)


def test_a_config_saved_on_windows():
    assert (
        load("\ufeffseed = 0\r\n" + BASE.replace("\n", "\r\n")).config()
        == load("seed = 0\n" + BASE).config()
    )


def test_overrides_take_toml_or_bare_words():
    study = load(BASE, "search.method=ga-real", "search.runs=2", "models.gut.sm.m_t=170")
    assert (study.search.method, study.search.runs) == ("ga-real", 2)
    assert (study.models["gut"].settings.sm.m_t, study.models["gut"].settings.sm.alpha_s) == (
        170,
        0.1172,
    )
    with pytest.raises(InputError, match=r"with --set.*search\.run"):
        load(BASE, "search.run=2")


@pytest.mark.parametrize(
    "path", sorted((ROOT / "configs").rglob("*.toml")), ids=lambda path: path.stem
)
def test_a_shipped_config_is_valid_and_its_filled_in_form_is_stable(path, stand_ins):
    study = load_study(None, Document.load(path))
    assert study.units >= 1
    assert load_study(None, Document(study.config())).config() == study.config()


def test_a_whole_model_takes_nothing_from_a_built_in_of_its_name():
    own = {"kind": "mssm", "parameters": {"tan_beta": 10}, "soft": {"gauginos": 500}}
    assert model("cmssm", **own).constraints == {}
    assert "higgs" in model("cmssm", kind="mssm", sm="paper").constraints


def test_constraints_change_one_by_one_or_all_at_once():
    assert list(model("cmssm", constraints={"higgs": False, "heavy": "m_a > 900"}).constraints) == [
        "chargino", "ccb", "neutralino_lsp", "heavy",
    ]  # fmt: skip
    assert list(model("cmssm", constraints=["m_h > 1"]).constraints) == ["m_h > 1"]


@pytest.mark.parametrize("name", ["cmssm", "gmsb", "amsb"])
def test_encoding_inverts_decoding(name):
    space = model(name).space
    values = space.decode(np.random.default_rng(0).random((50, len(space.axes))))
    for key, again in space.decode(space.encode(values)).items():
        assert again == pytest.approx(values[key])


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,2\n3,-4e2\n",
        "\ufeffX , Y\r\n1.5 , 2\r\n\r\n3,\u22124e2\r\n,\r\n",
        "My points; January\n\nx;note;y\n1,5;a;2\n3;b;-400\n",
        "sep=\t\nx\ty\n1.5\t2\n3\t-4D2",
        '"x","y",\n"1.5","2",\n# skipped\n"3","-400",\n',
        "# x   y\n  1.5   2\n  3  -400\n",
    ],
)
def test_tables_as_people_save_them(text):
    Path("t.csv").write_bytes(text.encode())
    sheet = read_sheet(Path("t.csv"), ["x", "y"])
    assert (sheet.numbers("x").tolist(), sheet.numbers("y").tolist()) == ([1.5, 3], [2, -400])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x;y\n1,500;2", "line 2, column x: '1,500' may have a decimal comma or a thousands"),
        ("x;y\n1.500;2\n750,5;2", "line 2, column x: '1.500' may have a thousands"),
        ("x;y\n2;1\n1.500;0,5", "line 3, column x: '1.500' may have a thousands"),
        ("x,y\n1,5,2", "line 2: it has 3 cells"),
        ("x,y\n,2", "the cell is empty"),
        ("x,y\nnan,2", "not a finite number"),
        ("x,x\n1,2", "appears 2 times"),
        ("1,2\n3,4", "no header row"),
        ("x,y\n", "no rows"),
    ],
)
def test_an_ambiguous_table_is_refused(text, cause):
    Path("t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_sheet(Path("t.csv"), ["x", "y"]).numbers("x")


@pytest.mark.parametrize("name", ["sextic", "exponential"])
def test_a_shipped_config_that_budgets_for_a_walk_takes_it(name):
    assert load_study(None, Document.load(ROOT / "configs" / f"{name}.toml")).settings.walk
