"""The papers that a run's results rest on."""

from sutra.runs.record import Record

_ALLANACH = "Allanach, Grellscheid and Quevedo, hep-ph/0406277"
_BREIN = "Brein, hep-ph/0407340"
_ABEL = "Abel, Constantin, Harvey and Lukas, arXiv:2208.13804"
_PAPERS = {
    "discriminate": f"{_ALLANACH} (discriminating models)",
    "fit": f"{_ALLANACH} (fitting models)",
    "scan": f"{_BREIN} (adaptive scanning)",
    "inflate": f"{_ABEL} (searching for potentials)",
    "ga-real": f"{_ALLANACH} (the real-coded genetic algorithm)",
    "vegas-scan": "Lepage, arXiv:2009.05112 (the vegas package)",
    "mssm": "Pierce, Bagger, Matchev and Zhang, hep-ph/9606211 (one-loop masses)",
    "program": "Buckley, arXiv:1305.4194 (pyslha)",
    "softsusy": "Allanach, hep-ph/0104145 (SOFTSUSY)",
    "spheno": "Porod, hep-ph/0301101 (SPheno)",
}


def citations(record: Record) -> list[str]:
    models = record.config["models"].values()
    keys = [record.command, record.config["search"]["method"]]
    keys += [model.get("calculator", "sutra").replace("sutra", model["kind"]) for model in models]
    data = [f"{model['data']['source']} (the data)" for model in models if "data" in model]
    return [_PAPERS[key] for key in keys if key in _PAPERS] + data
