"""What a fit's summary says beyond its best point: profiles, other minima, and the posterior."""

import math
from typing import Any

from sutra.report.blocks import Grid, cell, counted, percent
from sutra.report.descriptions import with_unit
from sutra.report.fitted import Fitted

_MARKS = {"range": "*", "constraint": "†", "unfinished": "?"}
_MEANINGS = {
    "range": "* is only the end of a parameter's range",
    "constraint": "† is where the allowed points end",
    "unfinished": "? is where the budget ended",
}
_SHOWN = 6  # minima, modes and parameters
_CHOICES_SHOWN = 12
_RELEVANT = 25  # Delta chi^2

type Row = dict[str, Any]


def _digits(rows: list[Row]) -> int:
    """Enough for three digits of the narrowest piece."""
    ratios = [
        max(abs(x["low"]), abs(x["high"])) / (x["high"] - x["low"])
        for x in rows
        if x["high"] > x["low"]
    ]
    return min(15, 3 + max(0, math.ceil(math.log10(max(ratios))))) if ratios else 6


def _piece(row: Row, digits: int) -> str:
    low, high = (
        cell(float(f"{row[end]:.{digits}g}"), max(digits, 6))
        + _MARKS.get(row.get(f"{end}_limit", ""), "")
        for end in ("low", "high")
    )
    return low if row["low"] == row["high"] else f"{low} to {high}"


def _by_level(fit: Fitted, table: str, centre: dict[str, float]) -> list[tuple[str, ...]]:
    by_name: dict[str, list[Row]] = {}
    for row in fit.rows(table):
        by_name.setdefault(row["name"], []).append(row)
    lines = []
    for name, rows in by_name.items():
        digits = _digits(rows)
        levels = (
            ", ".join(_piece(x, digits) for x in rows if x["level"] == level) for level in (68, 95)
        )
        lines.append(
            (
                with_unit(fit.model, name),
                _piece(dict.fromkeys(("low", "high"), centre[name]), digits),
                *levels,
            )
        )
    return lines


def intervals(fit: Fitted) -> list[str | Grid]:
    if not (fit.best and fit.has("intervals")):
        return []
    header = ("name", "best", "68 %", "95 %")
    blocks: list[str | Grid] = [
        Grid(
            "intervals",
            "Profile-likelihood intervals",
            header,
            _by_level(fit, "intervals", fit.best),
        )
    ]
    limits = {row[key] for row in fit.rows("intervals") for key in ("low_limit", "high_limit")}
    if notes := [meaning for limit, meaning in _MEANINGS.items() if limit in limits]:
        blocks.append(f"These ends are not set by the data: {'; '.join(notes)}.")
    if not fit.result["profiles_complete"]:
        blocks.append(
            "The budget ended before the profiles did, so the intervals may be too narrow: "
            "set fit.interval_evaluations."
        )
    return blocks


def alternatives(fit: Fitted) -> list[Grid]:
    """The other discrete choices and minima, and how much worse they are."""
    shares, grids = fit.result.get("probabilities"), []
    choices = sorted(fit.rows("choices"), key=lambda row: row["delta_chi2"])
    rows: list[tuple[Any, ...]] = []
    for name in dict.fromkeys(row["name"] for row in choices):
        for row in [x for x in choices if x["name"] == name][:_CHOICES_SHOWN]:
            rise = (
                round(row["delta_chi2"], 3)
                if math.isfinite(row["delta_chi2"])
                else "no allowed point"
            )
            share = [percent(shares[name].get(f"{row['value']:g}", 0))] if shares else []
            rows.append((name, row["value"], rise, *share))
    if rows:
        header = ("parameter", "value", "Δχ²", *["posterior"] * bool(shares))
        grids.append(Grid("choices", "Discrete choices", header, rows))
    rise, names = f"delta_{fit.column}", fit.model["searched"][:_SHOWN]
    minima = [x for x in fit.rows("minima") if fit.column != "chi2" or x[rise] < _RELEVANT]
    if len(minima) > 1:
        rows = [(float(f"{x[rise]:.3g}"), *(x[name] for name in names)) for x in minima[:_SHOWN]]
        header = ("Δχ²" if fit.column == "chi2" else "above the least", *names)
        grids.append(Grid("minima", f"The lowest of {len(minima)} minima", header, rows))
    return grids


def priors(fit: Fitted) -> str:
    model, nuisances, parts = fit.model, {x.name: x for x in fit.pulls()}, []
    for name in model["searched"]:
        text = model["parameters"][name]
        if name in fit.settings.get("nuisances", {}) and name in nuisances:
            parts.append(
                f"{name} Gaussian, {nuisances[name].given.centre:g} ± {nuisances[name].error:g}"
            )
        elif text.endswith(", log"):
            parts.append(f"{name} uniform in its logarithm, {text.removesuffix(', log')}")
        else:
            parts.append(f"{name} uniform, {text}")
    return f"Priors of {fit.name}: {'; '.join(parts) or 'no free parameter'}."


def evidence(result: dict[str, Any]) -> str:
    return f"{result['log_evidence']:.3f} ± {result['log_evidence_error']:.3f}"


def posterior(fit: Fitted) -> list[str | Grid]:
    result = fit.result
    if "log_evidence" not in result:
        return []
    size = counted(round(result["effective_sample_size"]), "effective sample")
    blocks: list[str | Grid] = [f"The evidence is ln Z = {evidence(result)}, from {size}."]
    if not result["reliable"]:
        blocks.append(
            f"That error cannot be trusted ({', '.join(result['doubts'])}): "
            "raise fit.posterior_evaluations."
        )
    blocks.append(
        f"{priors(fit)} Points that are not allowed have no weight, and lower the evidence."
    )
    medians = {row["name"]: row["median"] for row in fit.rows("credible")}
    if rows := _by_level(fit, "credible", medians):
        blocks.append(
            Grid(
                "credible",
                "Credible intervals, with equal tails",
                ("name", "median", "68 %", "95 %"),
                rows,
            )
        )
    if len(modes := fit.rows("modes")) > 1:
        names = fit.model["searched"][:_SHOWN]
        lines = [
            (percent(x["share"]), *(x[f"mean.{name}"] for name in names)) for x in modes[:_SHOWN]
        ]
        blocks.append(
            Grid(
                "modes",
                f"The heaviest of {len(modes)} modes, with their means",
                ("share", *names),
                lines,
            )
        )
    return blocks
