"""Genetic programming on two levels: forms evolve, and an engine searches each one's constants."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from sutra.arrays import Arrays, Floats
from sutra.config.document import Document, Table
from sutra.config.schema import Settings
from sutra.errors import InputError
from sutra.expressions.printing import as_text
from sutra.expressions.syntax import variable
from sutra.physics.inflaton.kernels.interface import FAILED_FITNESS, Status
from sutra.runs.run import Run, stream
from sutra.search.engine import Axis, Feedback
from sutra.search.genetic.breeding import Breeder
from sutra.search.genetic.forms import Form, as_tree, constants, from_nested, size
from sutra.search.genetic.ga_real import GaReal, GaRealSettings
from sutra.studies.counting import count_statuses
from sutra.studies.inflate.aims import Samples, Viability
from sutra.studies.inflate.results import publish_spectra
from sutra.studies.inflate.settings import GpSettings
from sutra.studies.inflate.study import InflatonStudy
from sutra.tasks import Task

_STAGE = "forms"


def _form(text: str) -> Form:
    return from_nested(json.loads(text))


@dataclass(frozen=True, eq=False)
class InnerSearch:
    """The task that scores one form."""

    aim: Viability | Samples
    settings: GpSettings

    def _values(self, cube: Floats) -> Floats:
        """Log-spaced in magnitude, and negative in the lower half of each axis."""
        least, greatest = self.settings.constants
        return np.copysign(least * (greatest / least) ** np.abs(2 * cube - 1), cube - 0.5)

    def _searched(
        self, form: Form, scores: Callable[[Floats], Floats], rng: np.random.Generator
    ) -> tuple[Floats, int]:
        spent = 0
        if not constants(form):
            values = np.array([[1.0], [-1.0]])[:, : self.aim.signs]
            return values[scores(values).argmax()], len(values)
        inner = GaRealSettings(
            method="ga-real",
            runs=1,
            population=self.settings.inner_population,
            generations=self.settings.inner_generations,
        )
        engine = GaReal(inner, [Axis(0, 0)] * (constants(form) + self.aim.signs), None)
        state, best = engine.start(0, rng), -1.0
        # nothing is gained past a viable potential, or where no constants give a trajectory
        while engine.progress(state) < 1 and FAILED_FITNESS < best < 0:
            proposal = engine.ask(state, rng)
            score = scores(self._values(proposal.cube))
            state = engine.tell(state, proposal, Feedback(score, 0 * score, score), rng)
            best, spent = state["elite_score"][0], spent + len(score)
        return self.aim.polished(form, self._values(state["elite"][0])), spent

    def __call__(self, task: Arrays) -> Arrays:
        form = _form(str(task["tree"][0]))
        counts = np.zeros(len(Status), dtype=np.int64)
        scores = self.aim.scorer(form, counts)
        values, spent = self._searched(form, scores, np.random.default_rng(task["seed"]))
        found = {"counts": counts.copy(), "fitness": scores(values[None])[0], "evaluated": spent}
        found["values"] = json.dumps(values.tolist())
        return {name: np.array([x]) for name, x in found.items()}


class Discovery(InflatonStudy):
    """A unit is one run, which remembers every form that it has scored."""

    default_potential = "form"
    refused = ("walk",)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        if not self.search.constants[0] < self.search.constants[1]:
            raise InputError("must be [least, greatest]", "search", "constants")
        path = (
            (document.folder / self.settings.samples).resolve() if self.settings.samples else None
        )
        self.resolve(samples=path and str(path))
        self.model.files += [path] if path else []
        self.aim = Samples(path) if path else Viability(self.model)
        self.task = InnerSearch(self.aim, self.search)

    def search_settings(self, table: Any) -> Settings:
        return GpSettings.read(table)

    @property
    def units(self) -> int:
        return self.search.runs

    def planned_evaluations(self) -> None:
        return None

    def explore(self, run: Run) -> None:
        settings, units = self.search, run.share(self.units)
        run.progress.stage("Evolving forms")
        for unit in units:
            rows = [
                row
                for piece in run.pieces(_STAGE)
                for row in piece.to_pylist()
                if row["run"] == unit + 1
            ]
            scored = {_form(row["tree"]): row["fitness"] for row in rows}
            for generation in range(
                max((row["generation"] for row in rows), default=0), settings.generations
            ):
                rng = stream(run.seed, _STAGE, unit, generation)
                breeder = Breeder(settings.operations, settings.max_size, self.aim.may_shift, rng)
                if not (forms := breeder.generation(scored, settings.population)):
                    break
                trees = np.array([json.dumps(form) for form in forms])
                seeds = rng.integers(2**63, size=len(trees))
                found = run.map(Task.in_chunks(self.task, 1), {"tree": trees, "seed": seeds})
                run.evaluations += int(found["evaluated"].sum())
                count_statuses(run, self.model, found.pop("counts").sum(axis=0))
                scored |= dict(zip(forms, found["fitness"].tolist(), strict=True))
                columns = {
                    "run": [unit + 1] * len(forms),
                    "generation": [generation + 1] * len(forms),
                }
                columns["size"] = list(map(size, forms))
                run.commit(_STAGE, {}, {_STAGE: pa.table({**columns, **found, "tree": trees})})
                done = unit - units.start + (generation + 1) / settings.generations
                viable = sum(fitness == 0 for fitness in scored.values())
                run.progress.update(done / len(units), f"{viable:,} viable forms")

    def conclude(self, run: Run) -> Table:
        scored = run.read(_STAGE).sort_by([("run", "ascending"), ("generation", "ascending")])
        best = _best_of_each(scored)
        viable = _publish_formulas(run, self.aim, best)
        if isinstance(aim := self.aim, Viability):
            publish_spectra(
                run,
                (
                    (i, aim.model_of(row["formula"]), {})
                    for i, row in enumerate(viable, 1)
                    if row.get("mode_equations")
                ),
            )
        run.publish(_STAGE, [scored])
        run.publish("history", [_history(scored)])
        result = {"found": bool(viable), "forms": len(best), "viable": len(viable)}
        return (
            result | {"sample": "search"} | ({"simplest": viable[0]["formula"]} if viable else {})
        )


def _best_of_each(scored: pa.Table) -> list[Table]:
    """The best row of each form: the smallest forms first, and of those the fittest."""
    best: dict[str, Table] = {}
    rows = scored.to_pylist()
    for row in sorted(
        rows, key=lambda row: (row["size"], -row["fitness"], row["values"].count(","))
    ):
        best.setdefault(row["tree"], row)
    return list(best.values())


def _described(aim: Viability | Samples, row: Table) -> Table:
    form = _form(row["tree"])
    pattern = as_text(as_tree(form, iter([variable("C")] * constants(form))))
    own = {"form": pattern, "size": row["size"], "constants": constants(form)}
    return own | aim.described(form, np.array(json.loads(row["values"])), row["fitness"])


def _publish_formulas(run: Run, aim: Viability | Samples, best: list[Table]) -> list[Table]:
    """Publishes the front of size against fitness, and the viable forms, which it returns."""
    front: list[Table] = []
    for row in best:
        if not front or row["fitness"] > front[-1]["fitness"]:
            front.append(row)
    run.progress.stage("Checking the printed formulas")
    viable = [_described(aim, row) for row in best if row["fitness"] == 0]
    viable = [row for row in viable if row["fitness"] == 0]
    table = pa.Table.from_pylist([_described(aim, row) for row in front])
    run.publish("front", [table])
    run.publish("results", [pa.Table.from_pylist(viable, table.schema)])
    return viable


def _history(scored: pa.Table) -> pa.Table:
    marked = scored.append_column("viable", pa.array((scored["fitness"].to_numpy() == 0) * 1))
    sums = [("evaluated", "sum"), ("viable", "sum"), ("tree", "count"), ("fitness", "max")]
    history = marked.group_by("generation", use_threads=False).aggregate(sums)
    return history.rename_columns(["generation", "evaluated", "viable", "forms", "fitness"])
