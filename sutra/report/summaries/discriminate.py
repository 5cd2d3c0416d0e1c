"""The verdict of `discriminate`."""

import math
from itertools import combinations
from typing import Any

import numpy as np

from sutra.config.document import Table
from sutra.report.blocks import Grid, Summary, counted, percent
from sutra.report.descriptions import assumptions
from sutra.report.summaries.closest_pair import (
    ClosestPair,
    grids,
    hidden_lines,
    kind_lines,
    left_out_lines,
    reach_lines,
)
from sutra.report.summaries.searches import (
    agreement_lines,
    headline_caveat,
    missed_lines,
    uniform_points,
)
from sutra.runs.record import Record

_MINIMA_SHOWN = 6
_LARGE_CHANGE = 0.25  # of Delta, under a theory error

type Rows = list[dict[str, Any]]


class PairRows:
    """The rows of a run's tables by the number of their pair. Each table is read once."""

    def __init__(self, record: Record) -> None:
        self.record, self._tables = record, dict[str, dict[int, Rows]]()

    def of(self, table: str, number: int) -> Rows:
        if table not in self._tables:
            grouped = self._tables[table] = {}
            for row in self.record.table(table).to_pylist() if table in self.record.tables else ():
                grouped.setdefault(row["pair"], []).append(row)
        return self._tables[table].get(number, [])

    def best(self, number: int) -> Rows:
        """The best pair of each run, best first; so far, if the run is not complete."""
        rows = self.of("results" if self.record.is_concluded else "unrefined", number)
        best: dict[int, dict[str, Any]] = {}
        for row in sorted(rows, key=lambda row: row["delta"]):
            best.setdefault(row["run"], row)
        return list(best.values())

    def matrix(self, count: int) -> np.ndarray:
        """Of Delta, for so many models."""
        matrix = np.zeros((count, count))
        pairs = (self.best(number + 1) for number in range(math.comb(count, 2)))
        matrix[np.triu_indices(count, 1)] = [best[0]["delta"] if best else np.nan for best in pairs]
        return matrix + matrix.T


def distance(measure: str, delta: float) -> str:
    if math.isnan(delta):
        return "no allowed pair"
    return f"{delta:.4g} σ" if measure == "chi2" else percent(delta, 4)


def _answer(measure: str, names: tuple[str, str], delta: float, overlap: bool) -> str:
    both = " and ".join(names)
    if overlap:
        return (
            f"The footprints of {both} overlap (Δ = {delta:.2g}): no precision on these "
            "observables always tells them apart."
        )
    if measure == "chi2":
        return (
            f"{both} come within χ² = {delta**2:.4g} ({delta:.3g} σ) of each other at these "
            "uncertainties."
        )
    if measure == "largest":
        return f"{both} can agree on every compared observable to within {percent(delta, 4)}."
    return f"{both} come within Δ = {percent(delta, 4)} of each other (fitness {1 / delta:.1f})."


def _reliability(
    measure: str, verdict: Table, best: Rows, spread: float, missed: list[str]
) -> list[str]:
    deltas = [row["delta"] for row in best]
    lines = []
    if not verdict.get("overlap"):
        lines.append("This is an upper bound: a search cannot prove that no closer pair exists.")
        lines += [*agreement_lines(verdict), *missed]
    if len(deltas) > 1:
        low, middle, high = (distance(measure, x) for x in np.percentile(deltas, [0, 50, 100]))
        lines.append(
            f"Over {len(deltas)} independent runs, Δ spreads from {low} to {high}, with median "
            f"{middle}."
        )
    if verdict.get("overlap"):
        return lines
    if "held_by" in verdict:
        lines.append(
            "The closest pair is held by: "
            f"{'; '.join(verdict['held_by']) or 'no bound or constraint'}."
        )
    if measure != "chi2" and deltas[0] <= spread:
        lines.append(
            "Δ is no larger than the spread between spectrum calculators (about "
            f"{percent(spread)}), "
            "so theory errors matter as much as the measurements."
        )
    return lines


def _theory_caveat(measure: str, delta: float, varied: dict[str, float]) -> str:
    """For the headline: the variation that changes Delta most, if that is by much."""
    changes = {name: math.inf if math.isnan(x) else abs(x - delta) for name, x in varied.items()}
    worst = max(changes, key=lambda name: changes[name], default="")
    if not worst or changes[worst] <= _LARGE_CHANGE * delta:
        return ""
    if math.isnan(varied[worst]):
        return f" Theory errors decide this: with {worst}, no allowed pair was found."
    return (
        " Theory errors change this by more than a quarter: "
        f"with {worst}, Δ is {distance(measure, varied[worst])}."
    )


def _which_masses(rows: Rows) -> list[str | Grid]:
    table = [
        (
            row["k"],
            "every set overlaps" if row["overlap"] else row["observables"],
            ""
            if row["overlap"]
            else percent(row["difference"]) + ("" if row["settled"] else " (unsettled)"),
        )
        for row in rows
    ]
    blocks: list[str | Grid] = [
        Grid(
            "which_masses",
            "The best k observables",
            ("k", "measure these", "to better than"),
            table,
        )
    ]
    if separating := [row for row in rows if not row["overlap"]]:
        # the smallest set that is nearly as good as the best
        row = next(
            r
            for r in separating
            if r["difference"] >= 0.9 * max(x["difference"] for x in separating)
        )
        blocks.append(
            f"Measure {row['observables'].replace(' ', ', ')} to {percent(row['difference'], 2)}."
        )
    if not all(row["settled"] for row in rows):
        blocks.append(
            "An unsettled set ran out of budget, and may be worth less: raise which_evaluations."
        )
    return blocks


def _pair(tables: PairRows, number: int, names: tuple[str, str], uniform: int) -> Summary:
    record, missed = tables.record, missed_lines(uniform, "a model's ranges")
    verdict = record.result["pairs"][number - 1] if record.is_concluded else {}
    best, measure = tables.best(number), record.config["discriminate"]["measure"]
    if not best:
        counts = zip(names, verdict.get("allowed_points", ()), strict=False)
        details = [f"{name} had {counted(count, 'allowed point')}." for name, count in counts]
        return Summary(
            f"No pair of allowed points of {' and '.join(names)} was found.", [*details, *missed]
        )
    spread = min(record.models[name]["calculator_spread"] for name in names)
    blocks: list[str | Grid] = [*_reliability(measure, verdict, best, spread, missed)]
    pair = ClosestPair(record, number, names, best[0])
    blocks += [
        *hidden_lines(pair, verdict),
        *left_out_lines(verdict),
        *reach_lines(pair),
        *kind_lines(names, verdict.get("traits", [{}, {}])),
    ]
    blocks += grids(pair)
    if varied := verdict.get("sensitivity", {}):
        rows = [
            (name, distance(measure, delta))
            for name, delta in {"as configured": best[0]["delta"], **varied}.items()
        ]
        blocks.append(Grid("sensitivity", "Δ under theory errors", ("variation", "Δ"), rows))
    if len(minima := tables.of("minima", number)) > 1 and not verdict["overlap"]:
        lines = [
            (distance(measure, m["delta"]), m["starts"], m["held_by"])
            for m in minima[:_MINIMA_SHOWN]
        ]
        blocks.append(Grid("minima", "The lowest local minima", ("Δ", "starts", "held by"), lines))
    if which := tables.of("which_masses", number):
        blocks += _which_masses(which)
    answer = _answer(measure, names, best[0]["delta"], verdict.get("overlap", False))
    return Summary(
        answer + headline_caveat(verdict) + _theory_caveat(measure, best[0]["delta"], varied),
        blocks,
    )


def summarise(record: Record) -> Summary:
    settings = record.config["discriminate"]
    names = settings["models"]
    tables, uniform = PairRows(record), uniform_points(record)
    pairs = [
        _pair(tables, i, two, uniform.get(i, 0))
        for i, two in enumerate(combinations(names, 2), start=1)
    ]
    if len(pairs) == 1:
        return Summary(pairs[0].answer, [*pairs[0].blocks, *assumptions(record.models)])
    matrix = tables.matrix(len(names))
    rows = [
        (
            name,
            *("" if i == j else distance(settings["measure"], x) for j, x in enumerate(matrix[i])),
        )
        for i, name in enumerate(names)
    ]
    blocks: list[str | Grid] = []
    for number, pair in enumerate(pairs, start=1):
        blocks.append(pair.answer)
        blocks += [
            x._replace(name=f"{x.name}_{number}") if isinstance(x, Grid) else x for x in pair.blocks
        ]
    blocks.append(Grid("matrix", "Δ for every pair", ("", *names), rows))
    closest = int(np.nan_to_num(matrix[np.triu_indices(len(names), 1)], nan=np.inf).argmin())
    return Summary(
        f"The closest of {len(pairs)} pairs: {pairs[closest].answer}",
        [*blocks, *assumptions(record.models)],
    )
