"""The compiled evaluator under a model's settings, for any potential."""

from collections.abc import Collection
from math import inf, nan, sqrt
from typing import Any

import numpy as np

from sutra.arrays import Arrays, Floats
from sutra.errors import within
from sutra.expressions import Expression
from sutra.physics.inflaton.criteria import SPARE_EFOLDS, WINDOWS
from sutra.physics.inflaton.kernels import evaluator
from sutra.physics.inflaton.kernels.interface import CONDITIONS, HALF_WIDTH, RULES
from sutra.physics.inflaton.kernels.tape import Program
from sutra.physics.inflaton.settings import InflatonSettings

_SIDES = {"left": -1, "best": 0, "right": 1}
_FIRST_RANGE, _WIDEST_RANGE = 30.0, 1000.0  # the first is the paper's, so finds keep their vacuum
_EFFORT = 500_000


def _window(ends: list[float], is_dropped: bool) -> tuple[float, float]:
    low, high = ends
    return (low + high) / 2, inf if is_dropped else (high - low) / 2 / HALF_WIDTH


def _rules(settings: InflatonSettings, dropped: Collection[str]) -> tuple[Any, ...]:
    data = settings.data
    rules = settings.as_table() | {
        "vacuum_window": settings.vacuum_window or inf,
        "side": _SIDES[settings.side],
        "needs_pivot": "efolds" in dropped,
        "r_max": inf if "r" in dropped else data.r_max,
        "n_s": _window(data.n_s, "n_s" in dropped),
        "m_star": _window(data.m_star_window, "amplitude" in dropped),
        "step": settings.step or nan,
        "slope_max": sqrt(2 * (data.eps_max or nan)),
        "eta_max": data.eta_max or nan,
        "efolds_offset": data.efolds_offset or nan,
        "field_range": settings.field_range or _FIRST_RANGE,
        "widest_range": settings.field_range or _WIDEST_RANGE,
        "has_start": settings.phi_start is not None,
        "has_end": settings.phi_end is not None,
        "amplitude": data.amplitude,
        "spare_efolds": 0 if "efolds" in dropped else SPARE_EFOLDS,
        "distortion_max": inf if "power_law" in dropped else data.distortion_max,
        "effort": _EFFORT,
    }
    return tuple(rules[field] for field in RULES.names or ())


class Judge:
    """`settings` are completed ones, and `inputs` the names that their expressions may use."""

    def __init__(self, settings: InflatonSettings, inputs: Collection[str] = ()) -> None:
        own = settings.constraints if isinstance(settings.constraints, dict) else ()
        self.dropped = [name for name in WINDOWS if name in own]  # or replaced by the user's
        self.rules = np.array([_rules(settings, self.dropped), _rules(settings, ())], RULES)
        self.is_exact = settings.mode == "exact"
        given: dict[tuple[str, ...], Any] = {
            (key,): getattr(settings, key) for key in ("phi_start", "phi_end")
        }
        given |= {("reheating", key): value for key, value in settings.reheating or ()}
        self.formulas: dict[str, Expression] = {}
        for path, value in given.items():
            if value is not None:
                with within(*path):
                    self.formulas[path[-1]] = Expression(value, inputs)
        self.conditions_vary = any(formula.names for formula in self.formulas.values())
        self._fixed = None if self.conditions_vary else self.conditions({}, 1)
        if settings.step and settings.field_range:
            count = round(settings.field_range / settings.step)
            self.nodes = np.arange(-count, count + 1, dtype=np.float64) * settings.step

    def conditions(self, inputs: Arrays, count: int) -> Any:
        """A `Conditions` for each point."""
        rows = np.full(count * CONDITIONS.itemsize // 8, nan).view(CONDITIONS)
        for key, formula in self.formulas.items():
            rows[key] = formula(inputs, count)
        return rows

    def __call__(
        self, program: Program, constants: Floats, in_full: bool, conditions: Any = None
    ) -> evaluator.Verdicts:
        """Unless `in_full`, only a fitness of 0 is exact: a negative one may be an estimate."""
        if not self.is_exact:
            return evaluator.on_grid(program.tape, self.rules, self.nodes, constants, in_full)
        conditions = np.ascontiguousarray(self._fixed if conditions is None else conditions)
        return evaluator.exactly(program.tape, self.rules, conditions, constants, in_full)

    def spectra(
        self, program: Program, constants: Floats, conditions: Any, side: float, ln_k: Floats
    ) -> Floats:
        """P_R and P_t of one potential on this side, at ln(k/k_*); NaN where there is no mode."""
        rules = self.rules.copy()
        rules["side"] = side
        conditions = self._fixed if conditions is None else conditions
        return evaluator.spectra(program.tape, rules, conditions, constants, ln_k)
