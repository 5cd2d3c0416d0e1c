"""The kind `mssm`: soft terms at some scale, and the spectrum that follows from them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sutra.arrays import Arrays, count_of
from sutra.models.chain import TRAIL
from sutra.models.model import Model, Variation
from sutra.physics.mssm.calculators.external import ExternalCalculator
from sutra.physics.mssm.calculators.own import OwnCalculator
from sutra.physics.mssm.inputs import Inputs
from sutra.physics.mssm.kernels import interface
from sutra.physics.mssm.predictions import QUANTITIES, offered, traits_of
from sutra.physics.mssm.settings import MssmSettings

_MOMENTS = {
    "two-loop": "delta_amu with tan(beta) resummed, and its largest two-loop terms",
    "one-loop": "delta_amu at one loop",
}


class MssmModel(Model):
    schema = MssmSettings
    is_smooth = True
    has_slha = True
    calculator_spread = 0.004
    settings: MssmSettings

    def __init__(self, name: str, settings: MssmSettings, folder: Path) -> None:
        calculator: OwnCalculator | ExternalCalculator
        if settings.calculator == "sutra":
            calculator = OwnCalculator(settings)
        else:
            calculator = ExternalCalculator(settings, folder)
        super().__init__(name, calculator.settings, offered(settings))
        self.calculator, self.seconds = calculator, calculator.seconds
        self.chunk, self.grain = calculator.chunk, calculator.grain
        self.statuses, self.has_reasons = calculator.statuses, calculator.has_reasons
        self.files, self.processes = list(calculator.files), list(calculator.processes)
        self.compared = settings.compare or list(interface.MASSES)
        self.precision = settings.tolerance
        self._inputs = Inputs(self.settings, self.inputs)
        self.check_all_used(self._inputs.formulas)

    def prepare(self, inputs: Arrays, count: int) -> Arrays:
        points, is_valid = self._inputs.points(inputs, count)
        return {"point": points, "is_valid": is_valid}

    def compute(self, chunk: Arrays) -> Arrays:
        """The observables are one matrix, as joining many short columns is slow."""
        computed = self.calculator.compute(chunk["point"], chunk["is_valid"])
        if (texts := computed.pop("slha", None)) is not None and self.chain.has_tasks:
            computed[TRAIL] = np.array([self.chain.new_trail(text) for text in texts])
        return computed

    def finish(self, computed: Arrays) -> Arrays:
        columns = np.ascontiguousarray(computed["values"].T)
        return computed | dict(zip(QUANTITIES, columns, strict=True))

    def assumptions(self) -> list[str]:
        methods = f"{self.calculator.method}; {_MOMENTS[self.settings.g_minus_2]}"
        return [self.settings.sm.summary(), methods]

    def citations(self) -> list[str]:
        return self.calculator.citations

    def variations(self) -> dict[str, Variation]:
        varied = dict(self.calculator.variations)
        if any("m_h" in limit.names for limit in self.limits()):
            for way, shift in (("lower", "-m_h_error"), ("higher", "m_h_error")):
                varied[f"m_h limits {way} by m_h_error"] = Variation(shifts={"m_h": shift})
        return varied

    def traits(self, point: Mapping[str, float]) -> dict[str, str]:
        return traits_of({name: point[name] for name in self.own_observables})

    def slha(self, parameters: Arrays) -> list[str]:
        count = count_of(parameters)
        points, is_valid = self._inputs.points(self.with_definitions(parameters, count), count)
        return self.calculator.slha(self.name, parameters, points, is_valid)
