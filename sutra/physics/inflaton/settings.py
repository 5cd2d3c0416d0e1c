"""The table of an inflaton model, and the defaults that depend on its mode and its data."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from sutra.config.schema import Formula, Settings, is_number
from sutra.errors import InputError
from sutra.models.parameters import ParameterField
from sutra.models.settings import MAX_PARAMETERS, ModelSettings
from sutra.physics.inflaton.criteria import DEFAULT, CriteriaField
from sutra.physics.inflaton.kernels.interface import LEAST_TEMPERATURE, W_RANGE

Distance = Annotated[float, Field(gt=0, le=10_000)]

# The keys that only `grid` has, and what takes the place of each in `exact` mode
_ONLY_GRID = {
    "step": "finds features of any width by itself, so remove it",
    "data.eps_max": "ends inflation where it truly ends; to end it earlier, set `phi_end`",
    "data.eta_max": "ends inflation where it truly ends; to end it earlier, set `phi_end`",
    "data.efolds_offset": "takes N_* from `reheating.temperature` and `reheating.w`",
}


def _warm_enough(value: Any) -> Any:
    if is_number(value) and value < LEAST_TEMPERATURE:
        raise ValueError(
            f"must be at least 0.001 (1 MeV, in GeV) for nucleosynthesis, not {value:g}"
        )
    return value


def _decelerating(value: Any) -> Any:
    if is_number(value) and not W_RANGE[0] <= value <= W_RANGE[1]:
        raise ValueError(f"must be from -1/3 to 1, not {value:g}")
    return value


class Reheating(Settings):
    """`reheating`, in `exact` mode. Each key is a number, or an expression in the parameters."""

    temperature: Annotated[Formula, AfterValidator(_warm_enough)] = 1e10
    """In GeV, where radiation takes over. One above that of instant reheating means instant."""
    w: Annotated[Formula, AfterValidator(_decelerating)] = 0
    """The mean equation of state until then, from -1/3 to 1."""


class InflatonSettings(ModelSettings):
    """`kind = "inflaton"`, in reduced Planck units."""

    parameters: Annotated[dict[str, ParameterField], Field(max_length=MAX_PARAMETERS)] = {}
    potential: str
    """V as an expression in `phi`. A constant is added so that V = 0 in the vacuum."""
    mode: Literal["exact", "grid"] = "exact"
    """`exact` solves the background, and the mode equations where they are needed. `grid` is
    the paper's arithmetic."""
    data: CriteriaField = Field(default=DEFAULT, validate_default=True)
    """`"spa-bk"`, `"spa-bk-desi"`, `"planck-bk"`, `"planck2018"`, `"act-dr6"`, `"paper"`, or a
    table."""
    normalise: bool = False
    """Multiply V by the `scale` that gives the measured amplitude."""
    reheating: Reheating | None = None
    """In `exact` mode: what happens between inflation and the radiation era."""
    phi_start: Formula = None
    """In `exact` mode: where the field starts, on the attractor. It rolls downhill to the first
    minimum or zero of V. Left out, sutra looks for the vacuum and starts high enough above it."""
    phi_end: Formula = None
    """In `exact` mode: inflation ends here, as in hybrid models. No constant is then added to V."""
    side: Literal["left", "right", "best"] = "best"
    """The side of the vacuum that the field rolls in from, unless `phi_start` or `phi_end` says."""
    hilltop: bool = True
    """In `exact` mode, if V has no minimum but falls to zero, as 1 - (phi/mu)^4 and phi^(2/3)
    do: take that place as the vacuum."""
    field_range: Distance | None = None
    """Minima are looked for within this of `phi` = 0, or of `phi_start`. Left out: 30, then 60
    and 1000 if that finds none; but 60 in `grid` mode, and 30 with `data = "paper"`."""
    vacuum_window: Distance | None = None
    """The lowest one must lie within this: anywhere, or 5 with `data = "paper"`."""
    max_excursion: Distance | None = None
    """How far from the vacuum a start is looked for: 60, or 25 with `data = "paper"`."""
    step: Annotated[float, Field(ge=1e-3, le=1)] | None = None
    """In `grid` mode: the step in `phi`, which is 0.1 in the paper."""

    def completed(self) -> InflatonSettings:
        """With the defaults of its mode. Keys of the other mode are refused."""
        is_paper = self.data.base == "paper"
        defaults: dict[str, Any] = {"max_excursion": 60.0}
        if is_paper:
            defaults = {"field_range": 30.0, "vacuum_window": 5.0, "max_excursion": 25.0}
        if self.mode == "exact":
            for path, instead in _ONLY_GRID.items():
                *table, key = path.split(".")
                if getattr(self.data if table else self, key) is not None:
                    cause = f'this key is for mode = "grid"; mode "exact" {instead}'
                    raise InputError(cause, *table, key)
            return _with_defaults(self, defaults | {"reheating": Reheating()})
        for key in ("reheating", "phi_start", "phi_end"):
            if getattr(self, key) is not None:
                raise InputError(
                    'this key is for mode = "exact"; "grid" is the paper\'s arithmetic', key
                )
        # The paper prints epsilon <= 1/2, but its examples end inflation at |V'/V| = 1/2.
        slow = {"eps_max": 0.125, "eta_max": 0.5} if is_paper else {"eps_max": 1.0, "eta_max": 2.0}
        data = _with_defaults(self.data, slow | {"efolds_offset": 58.0})
        ranges = {"field_range": 60.0, "vacuum_window": self.field_range or 60.0, "step": 0.1}
        return _with_defaults(self.model_copy(update={"data": data}), ranges | defaults)


def _with_defaults(settings: Any, defaults: dict[str, Any]) -> Any:
    unset = {key: value for key, value in defaults.items() if getattr(settings, key) is None}
    return settings.model_copy(update=unset)
