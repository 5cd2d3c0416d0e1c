"""What a fit minimises: chi^2 against data, or an expression."""

import numpy as np

from sutra.arrays import Arrays, Floats, count_of
from sutra.config.measurements import Measured, Measurement
from sutra.errors import InputError, unknown, within
from sutra.expressions import Expression
from sutra.models.model import Model
from sutra.studies.fit.data import nuisances_of
from sutra.studies.fit.settings import FitSettings
from sutra.studies.minimising.problem import Problem, Side

_ENTRIES_AT_ONCE = 2_000_000  # of the covariance matrices of many points


class Objective:
    """`settings` have had their data read."""

    def __init__(self, model: Model, settings: FitSettings) -> None:
        self.model, self.side = model, Side(model)
        self.column = "objective" if settings.minimise else "chi2"
        self.nuisances = nuisances_of(settings)
        given = {k: Measurement.read(v) for k, v in (settings.measurements or {}).items()}
        self.measured = []
        for name, measurement in (given | self.nuisances).items():
            with within("measurements", name):
                if name not in self.side.names:
                    where = f"in {model.name}: " * bool(settings.models)
                    raise InputError(where + unknown("observable", name, self.side.names))
                self.measured.append(Measured(name, measurement, self.side.names))
        texts = settings.minimise or settings.chi2_terms or []
        with within("minimise" if settings.minimise else "chi2_terms"):
            self.terms = [
                Expression(x, model.names) for x in ([texts] if isinstance(texts, str) else texts)
            ]
        correlation = settings.correlation or {"names": [], "matrix": np.zeros((0, 0))}
        self._correlated = [list(given).index(name) for name in correlation["names"]]
        self._correlation = np.array(correlation["matrix"])
        self._whitening = np.linalg.inv(np.linalg.cholesky(self._correlation)).T

    def _uncorrelated(self, pulls: Floats, values: Arrays) -> Floats:
        """Residuals whose squares sum to d^T C^-1 d. A theory error adds to C's diagonal."""
        group = [self.measured[i] for i in self._correlated]
        if not any(x.given.theory_error for x in group):
            return pulls @ self._whitening
        # the part of each total error that is the experiment's, and so is correlated
        shares = np.empty_like(pulls)
        for i, x in enumerate(group):
            shares[:, i] = x.given.sigma(0) / x.error(values)
        size = max(1, _ENTRIES_AT_ONCE // len(group) ** 2)
        off_diagonal = self._correlation - np.eye(len(group))
        for rows in (slice(i, i + size) for i in range(0, len(pulls), size)):
            own = np.nan_to_num(shares[rows])
            root = np.linalg.cholesky(
                np.eye(len(group)) + off_diagonal * own[:, None] * own[..., None]
            )
            pulls[rows] = np.linalg.solve(root, pulls[rows, :, None])[..., 0]
        return pulls

    def pulls(self, values: Arrays) -> Floats:
        if not self.measured:
            return np.zeros((count_of(values), 0))
        with np.errstate(all="ignore"):
            pulls = np.column_stack([x.pull(values) for x in self.measured])
            if self._correlated:
                pulls[:, self._correlated] = self._uncorrelated(pulls[:, self._correlated], values)
        return pulls

    def __call__(self, values: Arrays) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            total = (self.pulls(values) ** 2).sum(axis=1)
            if self.terms:
                inputs = self.model.with_definitions(values, len(total))
                total = total + sum(term(inputs, len(total)) for term in self.terms)
                predicted = np.isfinite(values[self.model.observables[0]]) & np.isfinite(total)
                total = np.where(predicted, total, np.nan)
        return total

    def problem(self) -> Problem:
        """For local searches: least squares, unless a term is no square."""

        def residuals(rows: Floats) -> Floats:
            values = self.side.named(rows)
            return self(values)[:, None] if self.terms else self.pulls(values)

        if self.terms:
            # Starts may begin at the minimum, so how far they came down says nothing of noise.
            alike = 1e-6 if self.column == "chi2" else 0.0
            return Problem([self.side], residuals, "value", tolerance=1e-6, alike=alike)
        return Problem([self.side], residuals, "euclidean", enough=1e-6, tolerance=1e-6)
