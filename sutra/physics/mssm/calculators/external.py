"""SOFTSUSY or SPheno as the calculator. Their masses and running parameters give the rest."""

import re
from math import sqrt
from pathlib import Path
from typing import Any

import numpy as np

from sutra.arrays import Arrays, Flags
from sutra.errors import InputError, within
from sutra.models.model import Variation
from sutra.models.outside.executable import Executable, Output, resolved
from sutra.models.outside.failures import STATUSES, Unusable
from sutra.models.outside.slha_input import Entry
from sutra.models.outside.slha_text import NUMBER, number
from sutra.models.steps.step import MAX_REASON
from sutra.physics.mssm.kernels import interface
from sutra.physics.mssm.predictions import values_of
from sutra.physics.mssm.settings import MssmSettings
from sutra.physics.mssm.slha import accord
from sutra.physics.mssm.slha.accord import AMSB, GENERAL, GMSB, SUGRA
from sutra.physics.mssm.slha.pages import Pages

_COMMANDS = {"softsusy": ["softpoint.x", "leshouches"], "spheno": ["SPheno", "{input}", "{output}"]}
_NAMES = {"softsusy": "SOFTSUSY", "spheno": "SPheno"}
_PAPERS = {
    "softsusy": "Allanach, hep-ph/0104145 (SOFTSUSY)",
    "spheno": "Porod, hep-ph/0301101 (SPheno)",
}
_RUNNING = {
    "g2": "GAUGE 2", "g3": "GAUGE 3", "y_t": "YU 3 3", "y_b": "YD 3 3", "y_tau": "YE 3 3",
    "A_t": "AU 3 3", "A_b": "AD 3 3", "A_tau": "AE 3 3", "A_mu": "AE 2 2", "mu": "HMIX 1",
} | {name: f"MSOFT {key}" for key, name in accord.SOFT_TERMS.items() if name[0] != "A"}  # fmt: skip
_ORDERED = ("m_stop", "m_sbottom", "m_stau")  # which programs may list by chirality
_NEGATIVE_MU_SQ = re.compile(rf"\|mu\|\^2 < 0 in the 1-loop calculation\s*({NUMBER})")


def _refuse_what_they_cannot_do(settings: MssmSettings) -> None:
    """They pass over such inputs in silence, and compute another model."""
    form, higgs = accord.form_of(settings), settings.higgs_inputs
    is_spheno, at_stops = settings.calculator == "spheno", settings.high_scale == "stops"
    refused = {
        "extra_matter": settings.extra_matter,
        "scale_factor": settings.scale_factor != 1,
        "higgs_mass": settings.higgs_mass == "resummed",
        "tan_beta_scale": settings.tan_beta_scale != "m_z",
        "higgs_inputs": higgs
        and (
            is_spheno
            or form in (GMSB, AMSB)
            or higgs.m_a_pole is None
            or not (higgs.scale == "stops" or (at_stops and higgs.scale == "high"))
        ),
        "high_scale": at_stops if is_spheno else form == AMSB and accord.has_scale(settings, form),
    }
    name = _NAMES[settings.calculator]
    for key in filter(refused.get, refused):
        raise InputError(f"{name} cannot do this; only sutra's own calculator can", key)
    if settings.gauge_mediation and form != GMSB:
        cause = f"{name} does gauge mediation only at the messenger scale, with no other soft terms"
        raise InputError(cause, "gauge_mediation")
    if settings.anomaly_mediation and form != AMSB:
        cause = f"{name} does anomaly mediation only at a high scale, with `scalars_squared` alone"
        raise InputError(cause, "anomaly_mediation")


def _read_spectrum(output: Output, spectrum: Any) -> None:
    def value(entry: str) -> float:
        return output.value(Entry.read(entry))

    masses, running = spectrum["masses"], spectrum["at_ewsb"]["values"]
    for name, codes in interface.PDG_CODES.items():
        masses[name] = value(f"MASS {codes[0]}")
    for name in _ORDERED:
        masses[f"{name}1"], masses[f"{name}2"] = sorted((masses[f"{name}1"], masses[f"{name}2"]))
    for i, j in np.ndindex(4, 4):
        spectrum["mixings"]["neutralino"][i, j] = value(f"NMIX {i + 1} {j + 1}")
    for name, entry in _RUNNING.items():
        x = value(entry)
        running[name] = x * abs(x) if name in accord.SFERMIONS else x
    tan_beta = value("HMIX 2")
    running["g1"] = value("GAUGE 1") / sqrt(0.6)
    running["v_d"] = value("HMIX 3") / sqrt(1 + tan_beta**2)
    running["v_u"] = running["v_d"] * tan_beta
    running["b"] = value("HMIX 4") / (tan_beta + 1 / tan_beta)
    scales = [x.scale for x in output.slha.sections if x.name == "HMIX" and x.scale]
    if not scales:
        raise Unusable("no-output", "the output's block HMIX has no scale")
    spectrum["at_ewsb"]["scale"] = scales[-1]
    # SPheno goes on with |mu^2|, and only notes it. A note from an early pass does no harm.
    for said in _NEGATIVE_MU_SQ.findall(output.text("Messages.out"))[-1:]:
        if abs(number(said) + running["mu"] ** 2) < 1e-3 * running["mu"] ** 2:
            raise Unusable("rejected", f"no electroweak symmetry breaking: mu^2 = {said}")


class ExternalCalculator:
    statuses, has_reasons = STATUSES, True
    chunk, grain, seconds = 1, 1, 0.05

    def __init__(self, settings: MssmSettings, folder: Path) -> None:
        _refuse_what_they_cannot_do(settings)
        program, *arguments = _COMMANDS[settings.calculator]
        with within("executable"):
            (program,) = resolved([settings.executable or program], folder)
        self.settings = settings.model_copy(
            update={"executable": program, "higgs_mass": "fixed-order"}
        )
        self.executable = Executable([program, *arguments], settings.timeout)
        self.files, self.processes = [Path(program)], [self.executable.children]
        self.method = f"Spectra from {_NAMES[settings.calculator]}, with its own m_h"
        self.citations = [_PAPERS[settings.calculator]]
        self.variations: dict[str, Variation] = {}

    def _input(self, points: Any) -> str:
        """Each program at two loops, with no decays; SOFTSUSY matches at M_Z, as sutra does."""
        settings, form, pages = self.settings, accord.form_of(self.settings), Pages()
        if any(points["soft"][name] < 0 for name in accord.SFERMIONS):
            raise Unusable("rejected", "SLHA input cannot hold a negative squared sfermion mass")
        if points["n5"] % 1:
            raise Unusable("rejected", "the program would cut n5 to a whole number")
        is_spheno, has_scale = settings.calculator == "spheno", accord.has_scale(settings, form)
        has_scale &= settings.high_scale != "unification"
        # To SPheno, model 0 is at the weak scale, and EXTPAR 0 below 1e15 GeV is the scale of mu.
        pages.line(f"BLOCK MODSEL\n     1   {form or SUGRA}")
        accord.add_standard_model(pages, points)
        accord.add_minimal_inputs(pages, points, form, with_universal=True)
        has_mu = bool(settings.higgs_inputs)
        accord.add_other_inputs(pages, settings, points, form, has_scale and not is_spheno, has_mu)
        if is_spheno:
            pages.line("BLOCK SPhenoInput\n     1   -1\n    11   0\n    21   0")
            if has_scale:
                pages.line(f"    31   {points['high_scale'][0]:.8e}")
        else:
            options = {0: 0, 1: settings.tolerance, 2: 0, 19: 0, 27: points["sm"]["m_z"]}
            pages.block("SOFTSUSY", [(key, value, "") for key, value in options.items()])
        return pages.texts(1)[0]

    def _run(self, points: Any, spectra: Any) -> str:
        """Fills in the spectrum of one point, and returns the program's output."""
        from sutra.physics.mssm.kernels.spectrum import add_observables  # slow to import

        given = self._input(points)
        with self.executable.run(given) as output:
            _read_spectrum(output, spectra[0])
            text = output.text()
        form, is_softsusy = accord.form_of(self.settings), self.settings.calculator == "softsusy"
        if form == GENERAL or (is_softsusy and form == SUGRA and "EXTPAR" in given):
            # the programs then start A_mu from zero, and its running does not depend on it
            spectra["at_ewsb"]["values"]["A_mu"] += points["soft"]["A_mu"]
        add_observables(points, spectra)
        return text

    def compute(self, points: Any, is_valid: Flags) -> Arrays:
        spectra, text, status, reason = np.zeros(1, interface.SPECTRUM), "", "ok", ""
        try:
            if not is_valid[0]:
                raise Unusable("rejected", "invalid input")
            text = self._run(points, spectra)
        except Unusable as error:
            status, reason = error.status, " ".join(error.reason.split())[:MAX_REASON]
        row = {"status": STATUSES.index(status), "reason": reason, "slha": text}
        return {key: np.array([x]) for key, x in row.items()} | {"values": values_of(spectra)}

    def slha(self, _name: str, _parameters: Arrays, points: Any, is_valid: Flags) -> list[str]:
        """The program's own output."""
        rows = (self.compute(points[i : i + 1], is_valid[i : i + 1]) for i in range(len(points)))
        return [str(x["slha"][0]) or f"BLOCK SPINFO\n     4   {x['reason'][0]}\n" for x in rows]
