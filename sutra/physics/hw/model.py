"""The kind `hw`: the one-loop cross section of e+ e- -> H+- W-+."""

from pathlib import Path
from typing import Any

import numpy as np

from sutra.arrays import Arrays
from sutra.errors import InputError
from sutra.models.model import Model, Quantity, status_names
from sutra.models.settings import ModelSettings
from sutra.physics.hw.kernels import interface
from sutra.physics.hw.kernels.cross_section import predictions

_OBSERVABLES = {
    "sigma_pb": Quantity("pb", r"\sigma"),
    "m_h": Quantity("GeV", "m_h"),
    "delta_rho": Quantity("", r"\Delta\rho"),
    "m_stop1": Quantity("GeV", r"m_{\tilde t_1}"),
    "m_sbottom1": Quantity("GeV", r"m_{\tilde b_1}"),
    "m_selectron1": Quantity("GeV", r"m_{\tilde e_1}"),
    "m_sup1": Quantity("GeV", r"m_{\tilde u_1}"),
    "m_chargino1": Quantity("GeV", r"m_{\tilde\chi^\pm_1}"),
    "m_neutralino1": Quantity("GeV", r"m_{\tilde\chi^0_1}"),
    "sigma_tb_pb": Quantity("pb", r"\sigma_{tb}"),
    "sigma_stop_sbottom_pb": Quantity("pb", r"\sigma_{\tilde t\tilde b}"),
}


class HwSettings(ModelSettings):
    """`kind = "hw"`. It needs the parameters of the built-in model `hw`, or definitions of them."""

    ino_loops: bool = False
    """Add the closed loops of charginos and neutralinos."""


class HwModel(Model):
    schema = HwSettings
    statuses = status_names(interface.Status)
    chunk, grain = 2000, 1
    seconds = 3e-5
    precision = 1e-6
    settings: HwSettings

    def __init__(self, name: str, settings: HwSettings, _: Path) -> None:
        super().__init__(name, settings, _OBSERVABLES)
        self.compared = settings.compare or ["sigma_pb"]
        for field in interface.Point.__annotations__:
            if field not in self.inputs:
                raise InputError(f"this kind of model needs `{field}`", "parameters")
        self.check_all_used([], interface.Point.__annotations__)
        self.shared = np.array(
            [(interface.FAMILIES, settings.ino_loops, 0, 1)], interface.LOOP_INPUTS
        )

    def prepare(self, inputs: Arrays, count: int) -> Arrays:
        points = np.zeros(count, interface.POINT)
        for field in interface.Point.__annotations__:
            points[field] = inputs[field]
        return {"point": points}

    def predictions(self, chunk: Arrays) -> Any:
        return predictions(self.shared, chunk["point"])

    def compute(self, chunk: Arrays) -> Arrays:
        found = self.predictions(chunk)
        observables = {name: found["observables"][name].copy() for name in _OBSERVABLES}
        return observables | {"status": found["status"].copy()}

    def assumptions(self) -> list[str]:
        loops = "fermions, sfermions, charginos and neutralinos"
        return [
            f"Closed loops of {loops if self.settings.ino_loops else 'fermions and sfermions'} "
            "only; "
            "gauge and Higgs loops and box graphs are left out. Both charges are summed"
        ]
