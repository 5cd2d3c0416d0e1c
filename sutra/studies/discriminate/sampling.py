"""The first stage of `discriminate`: an engine in the joint space of two models."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sutra.arrays import Arrays, Floats, prefixed, rows_of
from sutra.models.model import Model
from sutra.runs.run import Run
from sutra.runs.tables import as_arrays, footprint_column, labels, rows_with
from sutra.search.engine import Feedback, Proposal
from sutra.studies.discriminate.pair import SIDES, Matches, Pair
from sutra.studies.discriminate.pairing import Footprint
from sutra.studies.exploration import Observation, best_of_each_run, importance_of
from sutra.studies.points import Columns, evaluate, padded, value_names, verdict_columns

_MOST_CELLS = 30_000_000  # of footprints that are in memory at once, unless one pair has more


def fitness_of(delta: Floats) -> Floats:
    return 1 / np.maximum(delta, 1e-300)


def _repeated(text: str, count: int) -> pa.Array:
    return labels(np.zeros(count), [text])


class PairColumns:
    """The columns of the study's tables, which all pairs of models share."""

    def __init__(self, pairs: list[Pair], step_name: str, keep_footprints: bool) -> None:
        self.step_name, self.keep_footprints = step_name, keep_footprints
        self.by_side = [value_names(pair.models[i] for pair in pairs) for i in range(2)]
        models: list[Model] = [model for pair in pairs for model in pair.models]
        self.names, self.has_reasons = value_names(models), any(m.has_reasons for m in models)

    def table(self, pair: Pair, found: Matches, **more: object) -> pa.Table:
        """`more` takes the place of the column `run`."""
        count = len(found.delta)
        columns: Columns = {"delta": found.delta, "fitness": fitness_of(found.delta)}
        columns |= {"pair": np.full(count, pair.number), **(more or {"run": found.run})}
        for i, values in enumerate((found.a, found.b)):
            columns[f"{SIDES[i]}.model"] = _repeated(pair.models[i].name, count)
            columns |= prefixed(
                f"{SIDES[i]}.", padded(pair.sides[i].named(values), self.by_side[i], count)
            )
        return pa.table(columns)

    def matches(self, pair: Pair, table: pa.Table) -> Matches:
        """The inverse of `table`."""
        a, b = (
            np.column_stack([table[f"{prefix}.{name}"].to_numpy() for name in side.names])
            for prefix, side in zip(SIDES, pair.sides, strict=True)
        )
        return Matches(a, b, table["delta"].to_numpy(), table["run"].to_numpy())


def observe(columns: PairColumns, pair: Pair, run: Run, proposal: Proposal) -> Observation:
    count, split = len(proposal.cube), len(pair.models[0].space.axes)
    place: Arrays = {"pair": np.full(count, pair.number), "run": proposal.run}
    place[columns.step_name] = np.full(count, proposal.step)
    violation, values, allowed, footprints = np.zeros(count), [], [], []
    for i, (model, cube) in enumerate(
        zip(pair.models, np.hsplit(proposal.cube, [split]), strict=True)
    ):
        points = evaluate(run, model, model.space.decode(cube if cube.size else cube[:1]))
        violation += model.violation(points)
        values.append(
            np.broadcast_to(pair.matrix(i, points.values), (count, len(pair.sides[i].names)))
        )
        allowed.append(np.broadcast_to(points.allowed, count))
        if columns.keep_footprints:
            kept = len(points)
            who = {"side": _repeated(SIDES[i], kept), "model": _repeated(model.name, kept)}
            own = {
                footprint_column(k): v
                for k, v in padded(points.values, columns.names, kept).items()
            }
            verdicts = verdict_columns(model, points, columns.has_reasons)
            footprints.append(pa.table({**rows_of(place, slice(kept)), **who, **own, **verdicts}))
    a, b = pair.compared(*values)
    pair.measure.check(pair.observables, a[allowed[0]], b[allowed[1]])
    delta = pair.measure(a, b)
    fitness = fitness_of(delta)
    feedback = Feedback(fitness, violation, importance_of(fitness, violation, 4))
    best, counts = best_of_each_run(proposal, feedback)
    least = np.where(violation[best] == 0, delta[best], np.nan)
    found = best[violation[best] == 0]
    rows = {
        "history": pa.table(
            {name: x[best] for name, x in place.items()} | counts | {"delta": least}
        ),
        "unrefined": columns.table(
            pair, pair.matches(values[0][found], values[1][found], proposal.run[found])
        ),
    }
    if footprints:
        rows["footprints"] = pa.concat_tables(footprints)
    note = f"run {proposal.run[0]}, {columns.step_name} {proposal.step}"
    return Observation(
        feedback, rows, note + (f": Δ {delta[found].min():.4g}" if len(found) else "")
    )


def by_pair(table: pa.Table, pairs: list[Pair]) -> Iterator[pa.Table]:
    """The rows of each of these pairs in turn, at a cost that does not grow with their number."""
    numbers = table["pair"].to_numpy()
    order = np.argsort(numbers, kind="stable")
    wanted = [pair.number for pair in pairs]
    firsts, lasts = (np.searchsorted(numbers[order], wanted, side) for side in ("left", "right"))
    table = table.combine_chunks()
    return (table.take(order[first:last]) for first, last in zip(firsts, lasts, strict=True))


def _footprint(pair: Pair, side: int, table: pa.Table) -> Footprint:
    table = rows_with(table, side=SIDES[side])
    table = table.slice(0, 1) if pair.is_fixed[side] else table
    names = pair.sides[side].names
    return Footprint(
        pair.matrix(
            side, as_arrays(table.select([*map(footprint_column, names)]).rename_columns(names))
        ),
        np.flatnonzero(table["allowed"].to_numpy()),
        np.flatnonzero(pc.equal(table["status"], "ok").to_numpy()),
        table["run"].to_numpy(),
    )


def read_footprints(run: Run, pairs: list[Pair], rows: int) -> Iterator[list[Footprint]]:
    """Of each pair in turn, if each has about so many rows. One pass reads many pairs."""
    names = value_names(model for pair in pairs for model in pair.models)
    wanted = ["pair", "side", "run", "status", "allowed", *map(footprint_column, names)]
    size = max(1, _MOST_CELLS // (rows * len(wanted)))
    for group in (pairs[i : i + size] for i in range(0, len(pairs), size)):
        pieces = run.pieces("footprints", wanted)
        if size < len(pairs):
            numbers = [pair.number for pair in group]
            pieces = (x.filter(np.isin(x["pair"], numbers)) for x in pieces)
        table = pa.concat_tables(pieces)
        for pair, own in zip(group, by_pair(table, group), strict=True):
            yield [_footprint(pair, side, own) for side in range(2)]
