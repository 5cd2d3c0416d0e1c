"""What is minimised: residuals of the predictions of one model or two, where they are allowed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from sutra.arrays import Arrays, Flags, Floats, spans_of
from sutra.expressions import Expression
from sutra.models.model import Model
from sutra.models.points import OK
from sutra.runs.run import Run
from sutra.search.local.landscape import Landscape, Norm, Sample, size
from sutra.search.local.region import Region
from sutra.studies.minimising.margins import Margins
from sutra.studies.points import evaluate, value_names

_SLACK = 0.02  # of its size: so far outside a constraint, a descent needs all predictions
_TOUCHING = 1e-4  # a relative margin or a distance from a bound that counts as none


@dataclass
class Side:
    """One model in a problem."""

    model: Model
    shifts: Mapping[str, float | str] = field(default_factory=dict)  # as a `Variation` has them

    @cached_property
    def names(self) -> list[str]:
        return value_names([self.model])

    @cached_property
    def margins(self) -> Margins:
        return Margins(self.model)

    @cached_property
    def _shifts(self) -> list[tuple[str, Expression]]:
        return [(name, Expression(shift, self.names)) for name, shift in self.shifts.items()]

    def named(self, values: Floats) -> Arrays:
        return dict(zip(self.names, values.T, strict=True))

    def margins_at(self, values: Arrays, count: int) -> tuple[Floats, Floats]:
        """And their sizes."""
        shifted = {name: values[name] - by(values, count) for name, by in self._shifts}
        return self.margins(self.model.with_definitions(values | shifted, count), count)

    def violation(self, values: Floats) -> Floats:
        """Of points that have a prediction, given as rows."""
        return self.margins.violation(*self.margins_at(self.named(values), len(values)))

    def predict(self, run: Run, cube: Floats) -> Floats:
        """For each point: its parameters and observables, its margins, and its violation."""
        points = evaluate(run, self.model, self.model.space.decode(cube), slack=_SLACK)
        columns = np.array([points.values[name] for name in self.names]).T
        margins, violation = np.zeros((len(cube), 0)), np.zeros(len(cube))
        if self.margins.texts:
            margins, sizes = self.margins_at(points.values, len(cube))
            violation = self.margins.violation(margins, sizes)
        if not (self.shifts or self.margins.has_equalities):  # the model has the last word
            violation = np.where(points.allowed, 0, np.maximum(violation, 1e-300))
        violation[points.status != OK] = np.inf
        return np.concatenate([columns, margins, violation[:, None]], axis=1)

    def holding(self, cube: Floats, values: Floats) -> list[str]:
        """The constraints and bounds that one point touches."""
        named = self.named(values[None])
        relative = np.divide(*self.margins_at(named, 1))[0]
        columns = sorted(self.margins.region.nearest(np.fmax(relative, -np.inf)))
        held = [self.margins.texts[i] for i in columns if 1e-200 < relative[i] < _TOUCHING]
        for (name, axis), u in zip(self.model.space.axes.items(), cube, strict=True):
            if not axis.levels and min(u, 1 - u) < _TOUCHING:
                end = "lower" if u < 0.5 else "upper"
                held.append(f"{name} at its {end} bound, {named[name][0]:.6g}")
        return list(dict.fromkeys(held))


class Problem:
    """Its unit cube has the axes of each side in turn."""

    def __init__(
        self,
        sides: list[Side],
        residuals: Callable[..., Floats],
        norm: Norm,
        *,
        enough: float = -np.inf,
        tolerance: float = 1e-5,
        alike: float = 0.0,
    ) -> None:
        """`residuals` takes each side's values. A search ends if it gets down to `enough`."""
        self.sides, self.residuals = sides, residuals
        models = [side.model for side in sides]
        self.spans = spans_of([len(model.space.axes) for model in models])
        counts = [len(side.margins.texts) for side in sides]
        # the details of a point are what each side's `predict` gives, side by side
        widths = [len(side.names) + count + 1 for side, count in zip(sides, counts, strict=True)]
        self._blocks, self.width = spans_of(widths), sum(widths)
        regions = zip(sides, spans_of(counts), strict=True)
        self.landscape = Landscape(
            np.array([axis.levels for m in models for axis in m.space.axes.values()], dtype=int),
            norm,
            Region([side.margins.region.shifted(span.start) for side, span in regions]),
            max(model.precision for model in models),
            all(model.is_smooth or not model.space.axes for model in models),
            enough,
            tolerance,
            alike=alike,
        )

    def predictions(self, details: Floats) -> list[Floats]:
        """For each side, a column for each of its parameters and observables."""
        blocks = zip(self.sides, self._blocks, strict=True)
        return [details[..., block][..., : len(side.names)] for side, block in blocks]

    def sample(self, run: Run, points: Floats, known_points: Floats, details: Floats) -> Sample:
        """Each point comes with a known one, or NaN, and its `details`, which are overwritten.

        A side that is where it was in the known point is not evaluated again.
        """

        def fill(side: Side, span: slice, block: slice) -> None:
            is_new: Flags = (points[:, span] != known_points[:, span]).any(axis=1)
            is_new |= np.isnan(details[:, block.stop - 1])
            if is_new.any():
                cube = points[is_new, span]
                details[is_new, block] = side.predict(run, cube if cube.size else cube[:1])

        parts = zip(self.sides, self.spans, self._blocks, strict=True)
        run.overlapping(*(partial(fill, *part) for part in parts))
        margins, violation = [], np.zeros(len(points))
        for side, block in zip(self.sides, self._blocks, strict=True):
            margins.append(details[:, block.start + len(side.names) : block.stop - 1])
            violation += details[:, block.stop - 1]
        residuals = self.residuals(*self.predictions(details))
        value = size(residuals, self.landscape.norm)
        is_known = np.isfinite(value)
        # a point that is not allowed may lack later predictions, and still show the way
        violation[~is_known & (violation == 0)] = np.inf
        value = np.where(is_known, value, np.inf)
        return Sample(points, value, violation, residuals, np.concatenate(margins, 1), details)

    def holding(self, point: Floats, details: Floats) -> list[list[str]]:
        """For each side, the constraints and bounds that one point touches."""
        parts = zip(self.sides, self.spans, self.predictions(details), strict=True)
        return [side.holding(point[span], values) for side, span, values in parts]
