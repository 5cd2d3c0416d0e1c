"""The closest approach under each theory error that the models declare."""

import numpy as np

from sutra.arrays import Floats
from sutra.models.catalogue import Catalogue
from sutra.models.model import Model, Variation
from sutra.runs.run import Run
from sutra.studies.discriminate.pair import Pair
from sutra.studies.minimising.problem import Side
from sutra.studies.minimising.stages import descend_all

# The second lot is for a variation that leaves no allowed pair in the first.
_BEST_BASINS, _NEXT_BASINS = slice(2), slice(2, 8)


def variations(pair: Pair, catalogue: Catalogue) -> dict[str, list[Side]]:
    """By name. A model that lacks a variation stays as it is while the other varies."""

    def varied(model: Model, name: str) -> Side:
        changes, shifts = model.variations().get(name, Variation())
        return Side(catalogue.variant(model.name, dict(changes)) if changes else model, shifts)

    names = [name for model in pair.models for name in model.variations()]
    return {name: [varied(model, name) for model in pair.models] for name in dict.fromkeys(names)}


def sensitivity(
    run: Run, pair: Pair, varied: dict[str, list[Side]], minima: Floats, budget: float
) -> dict[str, float]:
    """Delta under each variation, minimised afresh from the best minima; NaN if none is allowed."""
    stage = f"sensitivity {pair.number}"
    if not run.state(stage):
        run.progress.stage("Varying the theory errors")
        problems = [pair.problem(sides, tolerance=1e-3) for sides in varied.values()]
        least, limit = np.full(len(varied), np.inf), run.evaluations + budget
        for points in (minima[_BEST_BASINS], minima[_NEXT_BASINS]):
            if len(points) and len(unsolved := np.flatnonzero(least == np.inf)):
                starts = [(problems[i], point) for point in points for i in unsolved]
                found = descend_all(run, starts, limit - run.evaluations, radius=0.05)
                np.minimum.at(least, unsolved[found.start % len(unsolved)], found.value)
        run.commit(stage, {"delta": np.where(np.isfinite(least), least, np.nan)})
    return dict(zip(varied, run.state(stage)["delta"], strict=True))
