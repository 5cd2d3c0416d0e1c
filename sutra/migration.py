"""What a run directory of an earlier format lacks, filled in as it is read. No file is changed."""

from typing import Any

type Table = dict[str, Any]

# Format 1 recorded no citations or calculator spread. These are what its kinds of model had.
_PAPERS = {
    "mssm": "Pierce, Bagger, Matchev and Zhang, hep-ph/9606211 (one-loop masses)",
    "program": "Buckley, arXiv:1305.4194 (pyslha)",
    "softsusy": "Allanach, hep-ph/0104145 (SOFTSUSY)",
    "spheno": "Porod, hep-ph/0301101 (SPheno)",
}


def model_of_format_1(description: Table, settings: Table) -> Table:
    """A model's entry in the manifest, from that entry and its table in the run's config."""
    kind = description["kind"]
    paper = _PAPERS.get(settings.get("calculator", "")) or _PAPERS.get(kind)
    data = settings.get("data") and f"{settings['data']['source']} (the data)"
    citations = [text for text in (paper, data) if text]
    return description | {"citations": citations, "calculator_spread": 0.004 * (kind == "mssm")}
