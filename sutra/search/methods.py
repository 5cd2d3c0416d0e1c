"""Engines by the name that `search.method` gives."""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from sutra.errors import InputError

# Imported on demand: some bring slow imports with them.
ENGINES = {
    "ga-real": ("genetic.ga_real", "GaReal"),
    "ga-binary": ("genetic.ga_binary", "GaBinary"),
    "vegas-scan": ("sampling.vegas_scan", "VegasScan"),
    "mixture-scan": ("sampling.mixture_scan", "MixtureScan"),
    "reinforce": ("reinforce", "Reinforce"),
    "random": ("sampling.sampler", "Uniform"),
}


def engine_class(method: str) -> Any:
    if method == "vegas-scan" and not find_spec("vegas"):
        cause = (
            "'vegas-scan' needs the library vegas, which this Python "
            f"{sys.version_info.major}.{sys.version_info.minor} lacks; "
            "install sutra with Python 3.14, or use 'mixture-scan'"
        )
        raise InputError(cause, "method")
    module, name = ENGINES[method]
    return getattr(import_module(f"sutra.search.{module}"), name)
