"""The data: a likelihood, and the windows in which an inflaton potential is viable."""

import tomllib
from functools import cache
from math import exp, pi
from pathlib import Path
from statistics import NormalDist
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from sutra.arrays import Floats
from sutra.config.schema import Positive, Settings
from sutra.errors import unknown

DEFAULT = "spa-bk"
SPARE_EFOLDS = 5  # today's horizon left about ln(0.05/0.0003) e-folds before the pivot did
WINDOWS = ("efolds", "n_s", "r", "amplitude", "power_law")
_SETS = Path(__file__).with_name("criteria_sets")
_LEVEL = 0.95


def _ordered(ends: list[float]) -> list[float]:
    if len(ends) != 2 or not ends[0] < ends[1]:
        raise ValueError("must be [lowest, highest]")
    return ends


def _with_error(pair: list[float]) -> list[float]:
    if len(pair) != 2 or not pair[1] > 0 or max(map(abs, pair)) > 100:
        raise ValueError("must be [centre, error], with a positive error and both below 100")
    return pair


Ends = Annotated[list[Positive], AfterValidator(_ordered)]
Measured = Annotated[list[float], AfterValidator(_with_error)]
Correlation = Annotated[float, Field(gt=-1, lt=1)]


class Likelihood(Settings):
    """`data.likelihood`: a Gaussian in ln(1e10 A_s), n_s and r, cut off at r = 0."""

    ln_A_s: Measured
    """ln(1e10 A_s), as [centre, error]."""
    n_s: Measured
    """Likewise."""
    r: Measured
    """The peak and the width of the Gaussian before it is cut off."""
    corr_A_s_n_s: Correlation = 0.0
    """The correlation of the amplitude with n_s."""
    corr_n_s_r: Correlation = 0.0
    """The correlation of n_s with r."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.corr_A_s_n_s**2 + self.corr_n_s_r**2 >= 1 or self.r[0] < -5 * self.r[1]:
            raise ValueError(
                "the squared correlations must sum to under 1, and r peak above -5 widths"
            )
        return self

    def chi2(self, a_s: Floats | None, n_s: Floats, r: Floats) -> Floats:
        """-2 ln(L/L_peak). Without `a_s`, at the amplitude that fits best."""
        tilt, ratio = (n_s - self.n_s[0]) / self.n_s[1], (r - self.r[0]) / self.r[1]
        # The amplitude and r are independent, and n_s is Gaussian once they are given.
        chi2, tilt, variance = ratio**2, tilt - self.corr_n_s_r * ratio, 1 - self.corr_n_s_r**2
        if a_s is not None:
            height = (np.log(1e10 * a_s) - self.ln_A_s[0]) / self.ln_A_s[1]
            chi2, tilt = chi2 + height**2, tilt - self.corr_A_s_n_s * height
            variance -= self.corr_A_s_n_s**2
        return chi2 + tilt**2 / variance

    def windows(self) -> dict[str, Any]:
        """95 % of each of the three alone: central for A_s and n_s, and from 0 for r."""
        z, r = NormalDist().inv_cdf((1 + _LEVEL) / 2), NormalDist(*self.r)
        a_s = [1e-10 * exp(self.ln_A_s[0] + k * self.ln_A_s[1]) for k in (-z, z)]
        return {
            "n_s": [round(self.n_s[0] + k * self.n_s[1], 7) for k in (-z, z)],
            "A_s": [float(f"{end:.6g}") for end in a_s],
            "r_max": float(f"{r.inv_cdf(1 - (1 - _LEVEL) * (1 - r.cdf(0))):.4g}"),
        }


class Criteria(Settings):
    """`data` as a table. Keys that are left out come from `base`."""

    base: str
    """The named set to start from: that of the base model, or else `spa-bk`."""
    source: str
    """Where the numbers come from, for summaries."""
    likelihood: Likelihood
    """What `chi2_data` is computed from. A change to it moves the windows that are left out."""
    n_s: Ends
    """The window on the spectral index, as [lowest, highest]."""
    A_s: Ends | None = None
    """The window on the scalar amplitude."""
    m_star: Ends | None = None
    """In its place, the paper's window on (24 pi^2 A_s)^(1/4), or (V/epsilon)^(1/4)."""
    r_max: Positive
    """The bound on the tensor-to-scalar ratio."""
    distortion_max: Positive = 0.05
    """In `exact` mode: the bound on `distortion`, as the data's n_s and A_s assume a power law.
    It allows a running of 0.019."""
    eps_max: Positive | None = None
    """In `grid` mode: slow roll needs epsilon = (V'/V)^2/2 at most this. 1, or 1/8 for `paper`."""
    eta_max: Positive | None = None
    """In `grid` mode: it also needs |V''/V| at most this. 2, or 1/2 for `paper`."""
    efolds_offset: Annotated[float, Field(ge=20, le=100)] | None = None
    """In `grid` mode: N_* is this plus ln(V_end)/6. The paper's is 58."""

    @property
    def m_star_window(self) -> list[float]:
        return self.m_star or [(24 * pi**2 * end) ** 0.25 for end in self.A_s or ()]

    @property
    def amplitude(self) -> float:
        """The A_s that `normalise` aims at: the middle of its window."""
        if self.A_s:
            return (self.A_s[0] * self.A_s[1]) ** 0.5
        return (sum(self.m_star_window) / 2) ** 4 / (24 * pi**2)

    def constraints(self, is_exact: bool) -> dict[str, str]:
        name, (low, high) = ("A_s", self.A_s) if self.A_s else ("m_star", self.m_star_window)
        return {
            "efolds": "N_total >= N_star" + f" + {SPARE_EFOLDS}" * is_exact,
            "n_s": f"{self.n_s[0]:.12g} <= n_s <= {self.n_s[1]:.12g}",
            "r": f"r <= {self.r_max:.12g}",
            "amplitude": f"{low:.12g} <= {name} <= {high:.12g}",
        } | ({"power_law": f"distortion <= {self.distortion_max:.12g}"} if is_exact else {})


@cache
def _named_sets() -> dict[str, dict[str, Any]]:
    return {x.stem: tomllib.loads(x.read_text("utf-8")) for x in sorted(_SETS.glob("*.toml"))}


def _over(lower: dict[str, Any], upper: dict[str, Any]) -> dict[str, Any]:
    """Either window on the amplitude replaces the other."""
    replaced = ("A_s", "m_star") if "A_s" in upper or "m_star" in upper else ()
    return {key: item for key, item in lower.items() if key not in replaced} | upper


def _filled_in(value: Any) -> Any:
    table = {"base": value} if isinstance(value, str) else value
    if not isinstance(table, dict):
        raise ValueError("must be the name of a data set, or a table of windows")
    if (base := str(table.get("base", DEFAULT))) not in _named_sets():
        raise ValueError(unknown("data set", base, _named_sets()))
    if "A_s" in table and "m_star" in table:
        raise ValueError("give A_s or m_star, not both")
    named = _named_sets()[base]
    try:
        own = named["likelihood"] | table.get("likelihood", {})
        likelihood = Likelihood.model_validate(own)
    except TypeError, ValidationError:  # the check of the whole table will name the key
        given = table["likelihood"]
        return (
            named | table | {"base": base, "likelihood": own if isinstance(given, dict) else given}
        )
    is_named = likelihood == Likelihood.model_validate(named["likelihood"])
    defaults = _over(likelihood.windows(), named if is_named else {})
    if not is_named or any(
        table[k] != defaults.get(k) for k in ("n_s", "A_s", "m_star", "r_max") if k in table
    ):
        defaults["source"] = f"the config's own numbers, on top of {base}"
    return _over(defaults, table) | {"base": base, "likelihood": own}


CriteriaField = Annotated[Criteria, BeforeValidator(_filled_in)]
