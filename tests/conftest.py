from itertools import count

import pytest
from hypothesis import settings

import sutra

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(tmp_path):
    """Runs a config, given as its tables, in a new directory."""
    numbers = count()

    def run(config, **options):
        options.setdefault("out", tmp_path / f"run{next(numbers)}")
        return sutra.run({"seed": 1} | config if isinstance(config, dict) else config, **options)

    return run
