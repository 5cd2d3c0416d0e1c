"""The kind `inflaton`: one field that rolls down a potential, given as an expression."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from sutra.arrays import Arrays, Floats, Integers, count_of, rows_of
from sutra.errors import InputError, within
from sutra.expressions import Expression
from sutra.models.model import Model, Quantity, status_names
from sutra.physics.inflaton.criteria import WINDOWS
from sutra.physics.inflaton.judge import Judge
from sutra.physics.inflaton.kernels.interface import PIVOT, WINDOW_TERM, Status
from sutra.physics.inflaton.kernels.tape import FIELD, Program
from sutra.physics.inflaton.reasons import REMEDIES, reasons
from sutra.physics.inflaton.settings import InflatonSettings

_PLANCK = "M_Pl"
_OBSERVABLES = {
    "n_s": Quantity("", "n_s"),
    "r": Quantity("", "r"),
    "A_s": Quantity("", "A_s"),
    "alpha_s": Quantity("", r"dn_s/d\ln k"),
    "n_t": Quantity("", "n_t"),
    "chi2_data": Quantity("", r"\chi^2"),
    "m_star": Quantity(_PLANCK, "m_*"),
    "N_star": Quantity("", "N_*"),
    "N_total": Quantity("", r"N_\mathrm{total}"),
    "phi_m": Quantity(_PLANCK, r"\phi_m"),
    "phi_e": Quantity(_PLANCK, r"\phi_e"),
    "phi_star": Quantity(_PLANCK, r"\phi_*"),
    "phi_i": Quantity(_PLANCK, r"\phi_i"),
    "excursion": Quantity(_PLANCK, r"|\phi_* - \phi_m|"),
    "side": Quantity(),
    "c0": Quantity("M_Pl^4", "c_0"),
    "scale": Quantity(),
    "fitness": Quantity("", "f"),
}
_ONLY_EXACT = {"distortion": Quantity(), "mode_equations": Quantity(), "other_side": Quantity()}
# finely on the scales of the CMB and of galaxies, and coarsely to the end of inflation
_WAVENUMBERS = PIVOT * np.exp(np.r_[np.arange(-570, 400) / 50, np.arange(80, 800) / 10])


class InflatonModel(Model):
    schema = InflatonSettings
    statuses = status_names(Status)
    own_constraints = WINDOWS
    own_columns = ("fitness", "side")
    always_known = ("fitness", "phi_m", "c0")
    chunk, grain = 3200, 1
    seconds = 2e-5
    precision = 1e-5
    settings: InflatonSettings

    def __init__(self, name: str, settings: InflatonSettings, _: Path) -> None:
        if FIELD in (*settings.parameters, *settings.definitions):
            raise InputError("this is the field, and no parameter", "parameters", FIELD)
        is_exact = settings.mode == "exact"
        super().__init__(
            name, settings.completed(), _OBSERVABLES | (_ONLY_EXACT if is_exact else {})
        )
        self.compared = settings.compare or ["n_s", "r"]
        self.judge = Judge(self.settings, self.inputs)
        self.has_own_constraints = bool(self.constraints)
        self.constraints = self._windows() | self.constraints
        with within("potential"):
            self.potential = Expression(settings.potential, [*self.inputs, FIELD])
            self.program = Program(self.potential.tree)
        self.check_all_used([self.potential, *self.judge.formulas.values()])

    def _windows(self) -> dict[str, Expression]:
        """Those of the data that the user has neither dropped nor replaced."""
        given = self.settings.constraints
        for key in given if isinstance(given, dict) else ():
            meant = {"A_s": "amplitude", "m_star": "amplitude", "distortion": "power_law"}.get(key)
            meant = meant or next(iter(get_close_matches(key, WINDOWS, 1, 0.75)), key)
            if given[key] is False and meant != key:
                raise InputError(
                    f"no window has this name; did you mean {meant!r}?", "constraints", key
                )
        windows = self.settings.data.constraints(self.judge.is_exact)
        return {
            k: Expression(v, self.names) for k, v in windows.items() if k not in self.judge.dropped
        }

    def prepare(self, inputs: Arrays, count: int) -> Arrays:
        prepared = {"constants": self.program.constants_at(inputs, count)}
        if self.judge.conditions_vary:
            prepared["conditions"] = self.judge.conditions(inputs, count)
        return prepared

    def _prepared(self, parameters: Arrays) -> Arrays:
        count = count_of(parameters)
        return self.prepare(self.with_definitions(parameters, count), count)

    def compute(self, chunk: Arrays) -> Arrays:
        found = self.judge(self.program, chunk["constants"], True, chunk.get("conditions"))
        return {"status": found.status, "outcomes": found.outcomes}

    def finish(self, computed: Arrays) -> Arrays:
        outcomes, status = computed["outcomes"], computed["status"]
        values = {
            name: outcomes[name].copy() for name in self.own_observables if name != "chi2_data"
        }
        values["fitness"] += 0.0  # not -0
        a_s = None if self.settings.normalise else values["A_s"]
        with np.errstate(all="ignore"):  # rows without a prediction hold anything
            values["chi2_data"] = self.settings.data.likelihood.chi2(
                a_s, values["n_s"], values["r"]
            )
        reason = reasons(status, outcomes)
        return values | {"status": status, "reason": reason}

    def scores(self, parameters: Arrays) -> tuple[Floats, Integers]:
        """The fitness and the status, quickly. A fitness is 0 exactly where a point is allowed.

        For a hopeless potential it is an estimate, and a failure may go unnoticed.
        """
        prepared = self._prepared(parameters)
        scores, status, _ = self.judge(
            self.program, prepared["constants"], False, prepared.get("conditions")
        )
        if self.has_own_constraints and len(rows := np.flatnonzero(scores == 0)):
            scores[rows[~self.evaluate(rows_of(parameters, rows)).allowed]] = WINDOW_TERM
        return scores, status

    def fitness(self, parameters: Arrays) -> Floats:
        return self.scores(parameters)[0]

    def heights(self, parameters: Arrays, phi: Floats) -> Floats:
        """The potential as written, at a row of field values for each point."""
        inputs = self.with_definitions(parameters, len(phi))
        return self.potential({name: inputs[name] for name in self.inputs} | {FIELD: phi.T}, 0).T

    def power_spectra(self, parameters: Arrays, k: Floats = _WAVENUMBERS) -> Arrays:
        """`k`, `P_scalar` and `P_tensor` of the first point, from the mode equations.

        `k` is in 1/Mpc, in rising order. Modes that never cross the horizon are left out.
        """
        if not self.judge.is_exact:
            raise InputError('P(k) needs mode = "exact"', "models", self.name, "mode")
        prepared = self._prepared(rows_of(parameters, slice(1)))
        constants, conditions = prepared["constants"], prepared.get("conditions")
        _, (status,), (outcome,) = self.judge(self.program, constants, True, conditions)
        if not status:
            ln_k = np.log(k / PIVOT)
            scalar, tensor = self.judge.spectra(
                self.program, constants, conditions, outcome["side"], ln_k
            )
            if (is_known := np.isfinite(scalar)).any():
                return rows_of({"k": k, "P_scalar": scalar, "P_tensor": tensor}, is_known)
        cause = REMEDIES[Status(status or Status.TOO_SHORT)]
        raise InputError(f"there is no P(k), as {cause}", "models", self.name)

    def power_spectra_text(self, parameters: Arrays) -> str:
        """Those three columns with no header, which CLASS and CAMB read."""
        rows = zip(*self.power_spectra(parameters).values(), strict=True)
        return "".join(f"{k:.9e} {scalar:.9e} {tensor:.9e}\n" for k, scalar, tensor in rows)

    def describe(self) -> dict[str, Any]:
        likelihood = self.settings.data.likelihood.as_table()
        return super().describe() | {"potential": self.potential.text, "likelihood": likelihood}

    def citations(self) -> list[str]:
        return [f"{self.settings.data.source} (the data)"]

    def assumptions(self) -> list[str]:
        data, formulas = self.settings.data, self.judge.formulas
        if not self.judge.is_exact:
            return [
                f"Windows from {data.source}",
                f"Mode grid, at first order in slow roll, which ends at ε = {data.eps_max:g} or "
                f"|η| = {data.eta_max:g}",
                f"N_* = {data.efolds_offset:g} + ln(V_end)/6",
            ]
        texts = {key: x.text if x.names else f"{x({}, 1)[0]:g}" for key, x in formulas.items()}
        return [
            f"Windows from {data.source}",
            f"Mode exact, with the pivot at {PIVOT}/Mpc",
            f"Reheating at {texts['temperature']} GeV or the instant temperature if lower, "
            f"with w = {texts['w']}",
            *(f"{key} = {texts[key]}" for key in ("phi_start", "phi_end") if key in texts),
        ]
