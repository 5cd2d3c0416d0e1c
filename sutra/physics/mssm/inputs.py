"""From a model's formulas to the calculator's `Point` records."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from sutra.arrays import Arrays, Flags
from sutra.errors import InputError, unknown, within
from sutra.expressions import Expression
from sutra.numerics.records import components
from sutra.physics.mssm.kernels import interface
from sutra.physics.mssm.kernels.parameters import Fields, Groups, Trilinears
from sutra.physics.mssm.settings import HiggsInputs, MssmSettings
from sutra.physics.mssm.standard_model import RANGES, RESUMMED_RANGES, check_range

SOFT_GROUPS = {"gauginos": Groups, "trilinears": Trilinears, "scalars_squared": Fields}
GRAVITINO_SCALE = 3**0.5 * 2.435e18  # F over this is its mass; the number is the reduced M_Planck
_LOWEST_SCALE, _HIGHEST_SCALE = 100, 1e20
_LOW_SCALES = {"stops": interface.STOPS, "high": interface.HIGH}

# a formula, and the numbers of a `Point` that it sets
type Assignment = tuple[list[int], Expression]


def _column(*path: str) -> int:
    """Where a field is among the numbers of a `Point`."""
    layout: Any = interface.POINT
    offset = 0
    for name in path:
        layout, inner = layout.fields[name]
        offset += inner
    return offset // 8


class Inputs:
    def __init__(self, settings: MssmSettings, names: list[str]) -> None:
        self.settings, self.names = settings, names
        if "tan_beta" not in names:
            raise InputError("an MSSM model needs `tan_beta`", "parameters")
        assignments = [*self._options(), *self._standard_model(), *self._soft_terms()]
        if settings.higgs_inputs:
            assignments += self._higgs_inputs(settings.higgs_inputs)
        self.formulas = [formula for _, formula in assignments]
        # Constants are filled in once. The last assignment to a column wins.
        last = {column: formula for columns, formula in assignments for column in columns}
        self._constants = np.zeros(interface.POINT.itemsize // 8)
        self._varying: list[Assignment] = []
        for columns, formula in assignments:
            won = [column for column in columns if last[column] is formula]
            if formula.names:
                self._varying.append((won, formula))
            else:
                self._constants[won] = formula.tree.value
        self._scales = {_column("high_scale"), _column("mu_scale"), _column("tan_beta_scale")}
        self._scales &= {column for column, formula in last.items() if formula.names}
        ranges = RESUMMED_RANGES if settings.higgs_mass == "resummed" else RANGES
        self._ranges = {k: v for k, v in ranges.items() if last[_column("sm", k)].names}

    def _formula(self, source: Any, *key: str) -> Expression:
        with within(*key):
            return Expression(source, self.names)

    def _set(self, field: str, source: Any, *key: str) -> Assignment:
        return [_column(field)], self._formula(source, *key)

    def _scale(self, field: str, source: Any, words: Mapping[str, float], *key: str) -> Assignment:
        if isinstance(source, str) and source.strip() in words:
            return self._set(field, words[source.strip()])
        with within(*key):
            scale = Expression(source, [*self.names, *words])
            for word in scale.names - set(self.names):
                raise InputError(f"{word!r} cannot be part of an expression")
            if not scale.names and not _LOWEST_SCALE <= scale.tree.value <= _HIGHEST_SCALE:
                raise InputError("must be between 100 and 1e20 GeV")
        return [_column(field)], scale

    def _options(self) -> Iterator[Assignment]:
        settings = self.settings
        yield self._set("tan_beta", "tan_beta")
        yield self._set("sign_mu", "sign_mu" if "sign_mu" in self.names else 1)
        yield self._set("scale_factor", settings.scale_factor)
        yield self._set("tolerance", settings.tolerance)
        yield self._set("is_resummed", int(settings.higgs_mass == "resummed"))
        yield self._set("has_two_loop_moment", int(settings.g_minus_2 == "two-loop"))
        yield self._set("muon_trilinear", int(settings.muon_trilinear))
        yield self._set("extra_above", 1)
        high = {"unification": interface.UNIFICATION, "stops": interface.STOPS}
        yield self._scale("high_scale", settings.high_scale, high, "high_scale")
        low = _LOW_SCALES | {"m_z": interface.Z_MASS}
        yield self._scale("tan_beta_scale", settings.tan_beta_scale, low, "tan_beta_scale")
        for section in ("gauge_mediation", "anomaly_mediation", "extra_matter"):
            prefix = "extra_" if section == "extra_matter" else ""
            for key, source in getattr(settings, section) or ():
                field = "m_gravitino" if key == "c_grav" else prefix + key  # `points` scales it
                yield self._set(field, source, section, key)
        if settings.gravitino is not None:
            yield self._set("m_gravitino", settings.gravitino, "gravitino")
        elif settings.anomaly_mediation:
            yield self._set("m_gravitino", settings.anomaly_mediation.m32)

    def _standard_model(self) -> Iterator[Assignment]:
        for name in RANGES:
            formula = self._formula(getattr(self.settings.sm, name), "sm", name)
            if not formula.names:
                is_resummed = self.settings.higgs_mass == "resummed"
                check_range(name, formula.tree.value, is_resummed, "sm", name)
            yield [_column("sm", name)], formula

    def _soft_terms(self) -> Iterator[Assignment]:
        """Groups come first, so that single terms win."""
        for key in sorted(self.settings.soft, key=lambda key: key not in SOFT_GROUPS):
            if key not in (known := [*SOFT_GROUPS, *interface.SOFT_TERMS]):
                raise InputError(unknown("soft term", key, known), "soft", key)
            terms = components(SOFT_GROUPS[key]) if key in SOFT_GROUPS else [key]
            formula = self._formula(self.settings.soft[key], "soft", key)
            yield [_column("soft", term) for term in terms], formula

    def _higgs_inputs(self, given: HiggsInputs) -> Iterator[Assignment]:
        for key in {"mHd2", "mHu2"} & set(self.settings.soft):
            raise InputError("it follows from `higgs_inputs`, and cannot be given too", "soft", key)
        if (given.m_a_pole is None) == (given.m_a2 is None):
            raise InputError("give one of `m_a_pole` and `m_a2`", "higgs_inputs")
        mu = self._set("mu", given.mu, "higgs_inputs", "mu")
        if "sign_mu" in self.names and "sign_mu" not in mu[1].names:
            cause = f'it would pass over the model\'s sign_mu; write "sign_mu * ({given.mu})"'
            raise InputError(cause, "higgs_inputs", "mu")
        key = "m_a2" if given.m_a_pole is None else "m_a_pole"  # `points` squares the latter
        yield mu
        yield self._set("m_a2", getattr(given, key), "higgs_inputs", key)
        kind = interface.RUNNING_MASS if key == "m_a2" else interface.POLE_MASS
        yield self._set("higgs_inputs", kind)
        yield self._scale("mu_scale", given.scale, _LOW_SCALES, "higgs_inputs", "scale")

    def points(self, values: Arrays, count: int) -> tuple[Any, Flags]:
        """A `Point` for each row of parameters and definitions, and whether it makes sense."""
        settings, numbers = self.settings, np.tile(self._constants, (count, 1))
        for columns, formula in self._varying:
            numbers[:, columns] = formula(values, count)[:, None]
        points = numbers.view(interface.POINT)[:, 0]
        is_valid = (points["tan_beta"] > 1) & (np.abs(points["sign_mu"]) == 1)
        is_valid &= (points["extra_above"] > 0) & (points["m_gravitino"] >= 0)
        for scale in (numbers[:, column] for column in self._scales):
            is_valid &= (scale >= _LOWEST_SCALE) & (scale <= _HIGHEST_SCALE)
        for name, (low, high) in self._ranges.items():
            is_valid &= (points["sm"][name] >= low) & (points["sm"][name] <= high)
        with np.errstate(all="ignore"):
            if settings.gauge_mediation:
                scale, m_mess = points["lambda_susy"], points["m_mess"]
                is_valid &= (scale == 0) | ((scale > 0) & (m_mess > scale) & (points["n5"] > 0))
                if settings.gravitino is None and not settings.anomaly_mediation:
                    points["m_gravitino"] *= scale * m_mess / GRAVITINO_SCALE
            if settings.higgs_inputs:
                points["sign_mu"] = np.where(points["mu"] < 0, -1, 1)
                if settings.higgs_inputs.m_a_pole is not None:
                    is_valid &= points["m_a2"] > 0
                    points["m_a2"] *= np.abs(points["m_a2"])
        return points, is_valid & np.isfinite(numbers).all(axis=1)
