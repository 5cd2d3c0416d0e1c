"""sutra's own calculator."""

from typing import Any

from sutra.arrays import Arrays, Flags
from sutra.errors import InputError
from sutra.models.model import Variation, status_names
from sutra.numerics.lanes import WIDTH
from sutra.physics.mssm.kernels import interface
from sutra.physics.mssm.predictions import values_of
from sutra.physics.mssm.settings import MssmSettings
from sutra.physics.mssm.slha.output import spectrum_texts

_METHODS = {"resummed": "m_h resummed", "fixed-order": "m_h at fixed order, not resummed"}


class OwnCalculator:
    statuses, has_reasons = status_names(interface.Status), False
    chunk, grain = 2048, WIDTH
    seconds = 2.5e-4  # more than a spectrum takes, as larger default budgets would find no more
    files, processes = (), ()

    def __init__(self, settings: MssmSettings) -> None:
        if settings.executable:
            raise InputError('needs calculator = "softsusy" or "spheno"', "executable")
        higgs_mass = settings.higgs_mass or "resummed"
        self.settings = settings.model_copy(update={"higgs_mass": higgs_mass})
        self.method = _METHODS[higgs_mass]
        self.citations = ["Pierce, Bagger, Matchev and Zhang, hep-ph/9606211 (one-loop masses)"]
        if higgs_mass == "resummed":
            self.citations.append("Athron and others, arXiv:1609.00371 (resummed Higgs mass)")
        self.variations = {
            name: Variation({"scale_factor": settings.scale_factor * factor})
            for name, factor in (("Q halved", 0.5), ("Q doubled", 2.0))
        }

    def spectra(self, points: Any, is_valid: Flags) -> Any:
        from sutra.physics.mssm.kernels.spectrum import spectra  # many modules, which few need

        return spectra(points, is_valid, self.settings.higgs_mass == "resummed")

    def compute(self, points: Any, is_valid: Flags) -> Arrays:
        spectra = self.spectra(points, is_valid)
        return {"status": spectra["status"].copy(), "values": values_of(spectra)}

    def slha(self, name: str, parameters: Arrays, points: Any, is_valid: Flags) -> list[str]:
        spectra = self.spectra(points, is_valid)
        return spectrum_texts(name, self.settings, parameters, points, spectra)
