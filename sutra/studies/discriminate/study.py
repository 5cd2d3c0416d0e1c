"""`discriminate`: sample each pair of models, find their closest approach, and publish it."""

from collections import defaultdict
from functools import partial
from itertools import combinations

import numpy as np
import pyarrow as pa

from sutra.config.document import Document, Table
from sutra.errors import InputError, within
from sutra.runs.run import Run
from sutra.search.engine import Engine
from sutra.search.sampling.sampler import Uniform
from sutra.studies.discriminate.measures import chosen_observables, make_measure, shared_observables
from sutra.studies.discriminate.overlap import overlaps
from sutra.studies.discriminate.pair import Pair
from sutra.studies.discriminate.sampling import (
    PairColumns,
    by_pair,
    fitness_of,
    observe,
    read_footprints,
)
from sutra.studies.discriminate.settings import DiscriminateSettings
from sutra.studies.discriminate.stages import Findings, closest_approach
from sutra.studies.discriminate.verdict import delta_matrix, tables_of, verdict_of
from sutra.studies.exploration import Job, best_so_far, merged_steps
from sutra.studies.minimising.budgets import default_budget
from sutra.studies.study import Study

_USUAL_BUDGET = 15_000
_RANKING = [(key, "ascending") for key in ("delta", "pair", "run")]


class Discriminate(Study):
    command = "discriminate"
    schema = DiscriminateSettings
    default_method = "random"
    settings: DiscriminateSettings

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        settings = self.settings
        models = [self.use(name, "models", i) for i, name in enumerate(settings.models)]
        with within(self.command):
            chosen, self.pairs = chosen_observables(settings, models), []
            for number, (a, b) in enumerate(combinations(models, 2), 1):
                names, left_out = shared_observables(chosen, a, b)
                measure = make_measure(settings, [a, b], names)
                self.pairs.append(
                    Pair(number, (a, b), names, measure, settings.reach or {}, left_out)
                )
            if not settings.footprints and (settings.cross_pair or settings.refine):
                raise InputError("can be off only if cross_pair and refine are", "footprints")
            if settings.which_masses and not settings.refine:
                raise InputError("needs refine = true", "which_masses")
        is_smooth = self.search.method == "random" and all(model.is_smooth for model in models)
        share = settings.explore_share or (0.1 if is_smooth else 0.25)
        if not any(pair.left_out for pair in self.pairs):
            chosen = self.pairs[0].observables
        self.settings = settings.model_copy(update={"observables": chosen, "explore_share": share})
        self.usual_budget = default_budget(_USUAL_BUDGET, [pair.models for pair in self.pairs])
        self.limit_by_default(self.usual_budget)
        self.engines = [self._sampler(pair, share if settings.refine else 1) for pair in self.pairs]
        self.columns = PairColumns(self.pairs, self.engines[0].step_name, settings.footprints)
        observers = (partial(observe, self.columns, pair) for pair in self.pairs)
        self.jobs = list(map(Job, self.engines, observers, strict=True))

    def _sampler(self, pair: Pair, share: float) -> Engine:
        is_one_of_many = len(self.pairs) > 1 and self.search.method == "random"
        if all(pair.is_fixed) and is_one_of_many:  # two benchmark points
            return Uniform(self.search, [], self.search.runs)
        budget = self.search.max_evaluations
        return self.engine(list(pair.models), budget and int(share * budget) // 2)

    def planned_evaluations(self) -> int:
        each = self.search.max_evaluations or 2 * self.engines[0].planned()
        more = self.settings.which_evaluations if self.settings.which_masses else 0
        return len(self.pairs) * (each + more)

    def conclude(self, run: Run) -> Table:
        settings, sampled = self.settings, self._sampled(run)
        found = list(sampled)
        if settings.cross_pair or settings.refine:
            footprints = read_footprints(run, self.pairs, max(x.evaluations for x in sampled))
            for i, own in enumerate(footprints):
                budget = self.search.max_evaluations or sampled[i].evaluations + self.usual_budget
                found[i] = closest_approach(run, sampled[i], own, settings, self.catalogue, budget)
        verdicts = list(map(verdict_of, found))
        self._publish(run, sampled, found)
        if len(verdicts) > 1:
            run.publish("matrix", [delta_matrix(self.settings.models, verdicts)])
        best = min(verdicts, key=lambda verdict: verdict.get("delta", np.inf))
        headline: Table = {key: best[key] for key in ("delta", "fitness", "overlap") if key in best}
        headline |= {"found": bool(headline), "measure": self.settings.measure}
        return headline | {"pairs": verdicts}

    def _sampled(self, run: Run) -> list[Findings]:
        """What the engine alone found for each pair. Publishes its history."""
        step = self.columns.step_name
        history = merged_steps(run.read("history"), ["pair", "run", step], {"delta": np.fmin})
        history["delta"] = best_so_far(history, step, "delta")
        run.publish("history", [pa.table(history | {"fitness": fitness_of(history["delta"])})])
        points, steps = (np.bincount(history["pair"], x) for x in (history["evaluated"], None))
        found = []
        for pair, table in zip(self.pairs, by_pair(run.read("unrefined"), self.pairs), strict=True):
            closest = self.columns.matches(pair, table).best_of_each_run()
            # a side that is a single point is evaluated once in each step
            spent = sum((steps if fixed else points)[pair.number] for fixed in pair.is_fixed)
            found.append(Findings(pair, closest, int(spent), overlaps(pair, closest)))
        return found

    def _publish(self, run: Run, sampled: list[Findings], found: list[Findings]) -> None:
        tables = defaultdict(list)
        for before, after in zip(sampled, found, strict=True):
            tables["unrefined"].append(self.columns.table(before.pair, before.closest))
            for name, table in tables_of(after, self.columns):
                tables[name].append(table)
        for name in ("unrefined", "results"):
            tables[name] = [pa.concat_tables(tables[name]).sort_by(_RANKING)]
        for name, pieces in tables.items():
            run.publish(name, pieces)
        if self.settings.footprints:
            run.publish("footprints", run.pieces("footprints"))
