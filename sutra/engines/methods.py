"""Engines by the name that `search.method` gives."""

from importlib import import_module
from typing import Any

# Imported on demand: some bring slow imports with them.
ENGINES = {
    "ga-real": ("ga_real", "GaReal"),
    "ga-binary": ("ga_binary", "GaBinary"),
    "vegas-scan": ("vegas_scan", "VegasScan"),
    "mixture-scan": ("mixture_scan", "MixtureScan"),
    "reinforce": ("reinforce", "Reinforce"),
    "random": ("sampler", "Uniform"),
}


def engine_class(method: str) -> Any:
    module, name = ENGINES[method]
    return getattr(import_module(f"sutra.engines.{module}"), name)
