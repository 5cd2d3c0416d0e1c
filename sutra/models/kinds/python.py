"""The kind `python`: a user's function of the parameters."""

from pathlib import Path

from sutra.models.kinds.outside import OutsideModel
from sutra.models.points import Quantity
from sutra.models.settings import ModelSettings, integers_of, space_of
from sutra.models.steps.building import trial_points
from sutra.models.steps.function import Function, FunctionKeys
from sutra.models.steps.step import Trail

_POINTS_IN_MESSAGE = 16


class PythonSettings(FunctionKeys, ModelSettings):
    """`kind = "python"`. The function gets all the parameters."""


class PythonModel(OutsideModel):
    schema = PythonSettings

    def __init__(self, name: str, settings: PythonSettings, folder: Path) -> None:
        settings = settings.located(folder)
        function = Function(settings, integers_of(settings))
        function.reads = list(settings.parameters)
        if not settings.observables:
            found = function.find_observables(
                (x, Trail()) for x in trial_points(space_of(settings))
            )
            function.quantities = dict.fromkeys(found, Quantity())
            settings = settings.model_copy(update={"observables": found})
        super().__init__(name, settings, function)
        if not settings.batch:  # its points are called one by one, so any may travel together
            self.chunk, self.grain = max(function.chunk, _POINTS_IN_MESSAGE), function.chunk
