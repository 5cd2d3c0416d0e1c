"""Every viable sextic of a lattice of coefficients."""

import math

import numpy as np

from sutra.arrays import Arrays, rows_of
from sutra.errors import InputError
from sutra.expressions.syntax import number
from sutra.models.parameters import Discrete
from sutra.physics.inflaton.kernels.census.sieve import Cells, Sieve
from sutra.physics.inflaton.kernels.census.tables import Windows
from sutra.physics.inflaton.kernels.exact.matching import Matching, ln_radiation, rough_efolds
from sutra.physics.inflaton.kernels.interface import DEGREE
from sutra.physics.inflaton.model import InflatonModel

_MOST_RUNGS = 1024
_CANDIDATES = 2**22  # potentials in one task
_CELL = 0.1  # of phi, in mode `exact`
# The sieve knows only first-order slow roll. To second order, the true spectrum is the first-order
# one of a point 1.06 e-folds earlier, up to terms that these margins on n_s, and on A_s and r,
# cover while the spectrum is as near to a power law as the last number demands.
_TILT_MARGIN, _POWER_MARGIN, _DISTORTION = 0.002, 1.04, 0.05
_XI2_MAX = 0.014  # half as much again as the running of such a spectrum allows
_EFOLDS_MARGIN, _LOWEST_V = 5.0, 1e-18
_ODD = (0, 2, 4)  # the coefficients that phi -> -phi turns over, counted from c1


def _refusal(cause: str) -> InputError:
    return InputError(f"'census' {cause}", "search", "method")


def _windows(model: InflatonModel) -> Windows:
    """What first-order slow roll must give, somewhere on a viable potential."""
    data, is_exact = model.settings.data, model.judge.is_exact
    tilt, power = (_TILT_MARGIN, _POWER_MARGIN) if is_exact else (0.0, 1.0)
    low, high = data.m_star_window
    tilts = (1 - data.n_s[1] - tilt) / 2, (1 - data.n_s[0] + tilt) / 2
    box = *tilts, low**4 / power, high**4 * power, power * data.r_max / 16
    if not is_exact:
        return Windows(*box, math.inf, 0.0, math.inf)
    reheating = model.judge.conditions({}, 1)[0]
    matching = Matching(ln_radiation(reheating["temperature"]), reheating["w"], 0.0)
    heights = _LOWEST_V, box[3] * box[4]
    efolds = [rough_efolds(matching, v, 0.0, v * share) for v in heights for share in (1e-3, 1.0)]
    return Windows(*box, _XI2_MAX, min(efolds) - _EFOLDS_MARGIN, max(efolds) + _EFOLDS_MARGIN)


class Sextics:
    """A unit is a block of (c3, ..., c6). Only c5 >= 0 is sifted; mirror images give the rest."""

    def __init__(self, model: InflatonModel) -> None:
        self.model, settings, parameters = model, model.settings, model.space.parameters
        terms = model.program.constants[1:]
        self.names = [term.name for term in terms]
        is_sextic = len(terms) == DEGREE and all(
            x.name in parameters or x == number(0) for x in terms
        )
        if not is_sextic or sorted(filter(None, self.names)) != sorted(parameters):
            raise _refusal("is for polynomials up to phi**6 whose coefficients are the parameters")
        self.rungs = []
        for name in self.names:
            own = parameters.get(name, Discrete(np.zeros(1), ""))
            if not isinstance(own, Discrete) or own.levels > _MOST_RUNGS:
                raise _refusal(
                    f"needs a ladder or choices, of at most {_MOST_RUNGS} values, for {name}"
                )
            self.rungs.append(np.unique(own.values))
        self.size = math.prod(map(len, self.rungs))
        self.sifted = [
            np.union1d(x, -x) + 0.0 if k in _ODD else x for k, x in enumerate(self.rungs)
        ]
        self.sifted[4] = self.sifted[4][self.sifted[4] >= 0]
        judge, data = model.judge, settings.data
        is_given = settings.phi_start is not None or settings.phi_end is not None
        if is_given or judge.conditions_vary or judge.dropped or settings.side != "best":
            raise _refusal(
                "needs all the windows, both sides, a fixed reheating, and no phi_start or phi_end"
            )
        windows = _windows(model)
        if settings.normalise or settings.hilltop or windows.a_low <= 3 * windows.epsilon_max:
            raise _refusal(
                "needs normalise and hilltop off, and windows that make V concave: n_s < "
                f"{1 - _TILT_MARGIN * judge.is_exact:g} - 3 r_max/8"
            )
        if not settings.vacuum_window or (judge.is_exact and data.distortion_max > _DISTORTION):
            raise _refusal(f"needs a vacuum_window, and distortion_max at most {_DISTORTION}")
        step = settings.step or _CELL
        vacuum = math.ceil(settings.vacuum_window / step) + 1
        count = vacuum + math.ceil((settings.max_excursion or 0) / step)
        cells = Cells(step, count, vacuum, step / 2 * judge.is_exact)
        self.sieve = Sieve(self.sifted[0], self.sifted[1], cells, windows)
        self.tails = math.prod(map(len, self.sifted[2:]))
        self.block = max(1, _CANDIDATES // max(math.prod(self.sieve.shape), 4096))
        self.units = -(-self.tails // self.block)

    def sift(self, task: Arrays) -> Arrays:
        """The viable potentials of one unit, and under "" the count of each status met."""
        first = int(task["unit"][0]) * self.block
        numbers = np.arange(first, min(first + self.block, self.tails))
        places = np.unravel_index(numbers, [len(x) for x in self.sifted[2:]])
        tails = np.column_stack([x[i] for x, i in zip(self.sifted[2:], places, strict=True)])
        row, k2, k1 = self.sieve(tails)
        found = np.column_stack([self.sifted[0][k1], self.sifted[1][k2], tails[row]])
        constants = np.column_stack([np.zeros(len(found)), found])
        scores, status, _ = self.model.judge(self.model.program, constants, False)
        found = found[scores == 0]
        mirrored = found[found[:, 4] > 0]
        mirrored[:, _ODD] = 0.0 - mirrored[:, _ODD]
        both = np.concatenate([found, mirrored])
        both = both[np.all([np.isin(both[:, k], self.rungs[k]) for k in _ODD], axis=0)]
        candidates = {name: both[:, self.names.index(name)] for name in self.model.space.parameters}
        scores, again = self.model.scores(candidates)
        counts = np.bincount(np.r_[status, again], minlength=len(self.model.statuses))
        return rows_of(candidates, scores == 0) | {"": counts[None]}
