"""Adaptive scanning with VEGAS's product map (Brein, hep-ph/0407340; Lepage, arXiv:2009.05112)."""

from typing import Annotated, Any

import numpy as np
from numpy.random import Generator
from pydantic import Field
from vegas import AdaptiveMap

from sutra.arrays import Arrays, Floats
from sutra.config.schema import Whole
from sutra.search.engine import Axis, Feedback, Proposal
from sutra.search.sampling.sampler import AdaptiveSettings, Draw, Sampler

_MANY_AXES = 30  # the noise of each axis's map adds up, so past this a calmer map does better


class VegasSettings(AdaptiveSettings):
    """`method = "vegas-scan"`."""

    increments: Annotated[Whole, Field(ge=2, le=10_000)] | None = None
    """Bins of the map on each axis: 50, or 20 with more than 30 axes."""
    alpha: Annotated[float, Field(ge=0, le=2)] | None = None
    """How fast the map adapts: 1, or 0.5 with more than 30 axes."""


class VegasScan(Sampler):
    schema = VegasSettings

    def __init__(self, settings: VegasSettings, axes: list[Axis], budget: int | None) -> None:
        super().__init__(settings, axes, budget)
        many = self.dimensions > _MANY_AXES
        self.increments = settings.increments or (20 if many else 50)
        self.alpha = (0.5 if many else 1.0) if settings.alpha is None else settings.alpha
        self.uniform_share = settings.uniform_share

    def _untrained(self, grid: Floats) -> Arrays:
        training = np.zeros((self.dimensions, self.increments))
        counts = {"log_scale": np.array(-np.inf), "hits": np.array(0)}
        return {"grid": grid, "training": training} | counts

    def first_density(self) -> Arrays:
        even = np.tile(np.linspace(0, 1, self.increments + 1), (self.dimensions, 1))
        return self._untrained(even) | {"is_adapted": np.array(False)}

    def draw(self, state: Arrays, count: int, rng: Generator) -> Draw:
        adaptive: Any = AdaptiveMap(state["grid"])
        y = rng.random((count, self.dimensions))
        x, jacobian = np.empty_like(y), np.empty(count)
        mapped = count - rng.binomial(count, self.uniform_share)
        adaptive.map(y[:mapped], x[:mapped], jacobian[:mapped])
        x[mapped:] = y[mapped:]
        adaptive.invmap(x[mapped:], y[mapped:], jacobian[mapped:])
        with np.errstate(divide="ignore", over="ignore"):
            density = (1 - self.uniform_share) / jacobian + self.uniform_share
        return Draw(x, density, count - mapped if state["is_adapted"] else count, {"y": y})

    def learn(
        self, state: Arrays, proposal: Proposal, feedback: Feedback, rng: Generator
    ) -> Arrays:
        """The map trains on the squared weights, (G/density)^2."""
        assert proposal.density is not None
        log_terms = feedback.log_g - np.log(proposal.density)
        if (scale := max(float(log_terms.max()), float(state["log_scale"]))) == -np.inf:
            return {}
        squares = np.exp(2 * (log_terms - scale))  # as G may be 1e-200 or 1e200
        bins = (proposal.notes["y"].T * self.increments).astype(np.intp, order="C")
        added = [np.bincount(row, squares, self.increments + 1)[:-1] for row in bins]
        return {
            "training": state["training"] * np.exp(2 * (state["log_scale"] - scale)) + added,
            "log_scale": np.array(scale),
            "hits": state["hits"] + np.count_nonzero(log_terms > -np.inf),
        }

    def adapt(self, state: Arrays, rng: Generator) -> Arrays:
        if not state["hits"]:
            return {}
        # a floor that fades with the count of hits, so that a lucky one cannot collapse the map
        training = state["training"] + state["training"].mean() * np.exp(-state["hits"])
        grid = []
        centres = (np.arange(self.increments)[:, None] + 0.5) / self.increments
        for nodes, sums in zip(state["grid"], training, strict=True):
            axis: Any = AdaptiveMap([nodes])
            axis.add_training_data(centres, sums)
            axis.adapt(alpha=self.alpha)
            grid.append(axis.extract_grid()[0])
        return self._untrained(np.array(grid)) | {"is_adapted": np.array(True)}
