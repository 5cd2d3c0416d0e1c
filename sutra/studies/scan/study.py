"""Every evaluated point of one model, concentrated where an expression is large."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sutra.arrays import Arrays, Flags, Floats
from sutra.config.document import Document, Table
from sutra.config.schema import Formula, Settings
from sutra.errors import InputError, within
from sutra.expressions import Expression
from sutra.models.points import Points
from sutra.runs.run import Run
from sutra.runs.tables import as_arrays, top_row
from sutra.search.engine import Engine, Feedback, Proposal
from sutra.studies import estimates
from sutra.studies.estimates import Estimate
from sutra.studies.exploration import Job, Observation, merged_steps
from sutra.studies.points import evaluate, points_table
from sutra.studies.study import Study, axes_of

_PLACE = ["run", "iteration"]


class ScanSettings(Settings):
    """`[scan]`."""

    model: str
    """A built-in name, or a table under `[models]`."""
    importance: Formula = None
    """Large where points are wanted, and never negative. Left out, it is 1, which maps the allowed
    region."""
    log_importance: Formula = None
    """Its natural logarithm, in its place, for a likelihood that would underflow."""
    plot: str | None = None
    """The prediction that reports draw. Left out: the first observable in the importance."""
    against: list[str] | None = None
    """What reports draw it against; the first two also make a map. Left out: the parameters."""


class _Importance(NamedTuple):
    """Zero where a point is not allowed."""

    value: Floats
    logarithm: Floats
    undefined: Flags  # the allowed points at which it is NaN or infinite


class Scan(Study):
    command = "scan"
    schema = ScanSettings
    default_method = "mixture-scan"
    settings: ScanSettings

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        settings, self.model = self.settings, self.use(self.settings.model, "model")
        self.column = "importance" if settings.log_importance is None else "log_importance"
        if self.column == "log_importance" and settings.importance is not None:
            raise InputError("give either `importance` or `log_importance`", self.command)
        if getattr(settings, self.column) is None:
            self.settings = settings = settings.model_copy(update={"importance": 1})
        with within(self.command, self.column):
            self.importance = Expression(getattr(settings, self.column), self.model.names)
        for key, texts in (("plot", [settings.plot]), ("against", settings.against or [])):
            with within(self.command, key):
                for text in filter(None, texts):
                    Expression(text, self.model.names)
        self.sampler = self._sampler()
        self.jobs = [Job(self.sampler, self._observe)]

    def _sampler(self) -> Engine:
        engine = self.engine([self.model], self.search.max_evaluations)
        if self.search.method == "mixture-scan":
            from sutra.studies.scan.budget import mixture_scan  # which imports scipy

            self.search, engine = mixture_scan(self.search, axes_of(self.model), self.model.seconds)
        return engine

    def _importance_of(self, points: Points) -> _Importance:
        values = self.model.with_definitions(points.values, len(points))
        given = self.importance(values, len(points))
        counts = points.allowed & np.isfinite(given)
        if self.column == "log_importance":
            logarithm = np.where(counts, given, -np.inf)
            with np.errstate(over="ignore"):
                value = np.exp(logarithm)
            return _Importance(value, logarithm, points.allowed & ~counts & (given != -np.inf))
        value = np.where(counts, given, 0.0) + 0.0
        if value[row := value.argmin()] < 0:
            at = ", ".join(f"{k} = {values[k][row]:.6g}" for k in list(self.model.space.axes)[:8])
            raise InputError(
                f"it is negative, {value[row]:.3g}, at {at}. Say what is wanted, "
                "as abs(f), max(f, 0) or max(-f, 0) do",
                self.command,
                "importance",
            )
        with np.errstate(divide="ignore"):
            return _Importance(value, np.log(value), points.allowed & ~counts)

    def _history(self, proposal: Proposal, points: Points, importance: _Importance) -> Arrays:
        first = proposal.run.min()
        own, count = proposal.run - first, proposal.run.max() - first + 1
        target = getattr(self.search, "target", None)
        flags = {"allowed_points": points.allowed, "undefined": importance.undefined}
        flags["hits"] = importance.value >= target if target else importance.logarithm > -np.inf
        highest = np.zeros(count)
        np.maximum.at(highest, own, importance.value)
        history = {"run": first + np.arange(count), "iteration": np.full(count, proposal.step)}
        history |= {"evaluated": np.bincount(own), "highest": highest}
        history |= {name: np.bincount(own[flag], minlength=count) for name, flag in flags.items()}
        if self.sampler.has_density:
            history |= estimates.sums(proposal, importance.logarithm, points.allowed)
        return history

    def _observe(self, run: Run, proposal: Proposal) -> Observation:
        points = evaluate(run, self.model, self.model.space.decode(proposal.cube))
        importance = self._importance_of(points)
        history = self._history(proposal, points, importance)
        score = importance.value if self.column == "importance" else importance.logarithm
        columns = {"run": proposal.run, "iteration": np.full(len(points), proposal.step)}
        columns |= {"importance": importance.value, self.column: score}
        columns["density"] = (
            np.full(len(points), np.nan) if proposal.density is None else proposal.density
        )
        rows = {
            "results": points_table(self.model, points, **columns),
            "history": pa.table(history),
        }
        # these follow the importance alone, and margins cost more than a formula does
        graded = self.search.method not in ("vegas-scan", "random")
        violation = self.model.violation(points, graded)
        feedback = Feedback(score, violation, importance.value, importance.logarithm)
        note = f"iteration {proposal.step}: {history['hits'].sum() / len(points):.0%} hits"
        return Observation(feedback, rows, note)

    def _weighted(
        self, run: Run, history: Arrays, estimate: Estimate | None, best: Table
    ) -> Iterator[pa.Table]:
        """The points with their weights. `best` gets the most important one on the way."""
        nothing = 0 if self.column == "importance" else -np.inf
        for piece in filter(len, run.pieces("results")):
            if piece[self.column].to_numpy().max() > best.get(self.column, nothing):
                best |= top_row(piece, self.column)
            weights = np.full(len(piece), np.nan)
            if estimate:
                places = as_arrays(piece.select([*_PLACE, "density"]))
                weights = np.exp(estimates.log_weights(history, estimate, places))
            yield piece.append_column("weight", pa.array(weights))

    def conclude(self, run: Run) -> Table:
        history = merged_steps(run.read("history"), _PLACE, estimates.MERGED | {"highest": np.fmax})
        estimate = None
        best: Table = {}
        if self.sampler.has_density:
            history = estimates.with_estimates(history)
            estimate = estimates.combined(history, self.search.method)
        run.progress.stage("Joining the points")
        run.publish("results", self._weighted(run, history, estimate, best))
        run.publish("history", [pa.table(history)])
        result = {k: history[k].sum() for k in ("allowed_points", "hits", "undefined")}
        result |= {"found": result["allowed_points"] > 0, "highest": history["highest"].max()}
        return result | (estimate.result if estimate else {"reliable": False}) | {"best": best}
