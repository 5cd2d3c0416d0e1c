"""Mode `grid`: the paper's evaluation, on field values a fixed step apart."""

from math import inf, nan
from typing import Any

from sutra.physics.inflaton.interface import Settings, Status
from sutra.physics.inflaton.machine import LANES, Jets, Machine, run
from sutra.physics.inflaton.trajectory import (
    Side,
    Trajectory,
    Vacuum,
    above_vacuum,
    efolds_needed,
    least_classical_slope,
    no_trajectory,
    slow_margin,
)
from sutra.physics.jit import inlined, kernel

_STRIDE = 32  # points of a walk that are evaluated together


@inlined
def _is_minimum(jets: Jets, i: int) -> bool:
    return (jets.v[i + 1] < jets.v[i]) & (jets.v[i + 1] <= jets.v[i + 2])


@kernel
def grid_vacuum(m: Machine, settings: Settings, nodes: Any) -> Vacuum:
    phi_m, lowest, reach = nan, inf, (settings.max_excursion, settings.max_excursion)
    for first in range(0, len(nodes) - 2, LANES - 2):
        count, own = min(LANES, len(nodes) - first), nodes[first:]
        for i in range(count):
            m.phi[i] = own[i]
        jets = run(m, count, True)
        # sums run in vector lanes, and mostly tell where the one minimum is
        finite = minima = place = 0
        for i in range(count):
            finite += abs(jets.v[i]) < inf
        for i in range(count - 2):
            minima += _is_minimum(jets, i)
            place += i if _is_minimum(jets, i) else 0
        if finite < count:
            return Vacuum(Status.NOT_FINITE.value, nan, nan, reach)
        for i in range(place if minima == 1 else 0, count - 2 if minima > 1 else place + minima):
            if _is_minimum(jets, i) and jets.v[i + 1] < lowest:
                phi_m, lowest = own[i + 1], jets.v[i + 1]
    return Vacuum(Status.OK.value if lowest < inf else Status.NO_VACUUM.value, phi_m, lowest, reach)


@kernel
def grid_trajectory(m: Machine, settings: Settings, side: Side) -> Trajectory:
    per_unit = 1 / settings.step
    origin, steps = round(side.vacuum.phi * per_unit), round(settings.max_excursion * per_unit)
    phi_e = phi_star = phi_i = nan
    previous, efolds, needed, has_begun = 0.0, 0.0, inf, False
    for first in range(1, steps + 1, _STRIDE):
        for i in range(_STRIDE):
            m.phi[i] = (origin + side.sign * (first + i)) * settings.step
        jets = run(m, _STRIDE)
        for i in range(min(_STRIDE, steps + 1 - first)):
            v, slope, _ = jet = above_vacuum(side, jets.v[i], jets.d1[i], jets.d2[i])
            is_rising, is_slow = v >= previous, v > 0 and slow_margin(settings, jet) >= 0
            previous = v
            if not has_begun:
                if not is_rising:
                    return no_trajectory(Status.NO_SLOW_ROLL.value)
                if not is_slow:
                    continue
                phi_e = phi_i = m.phi[i]
                has_begun, needed = True, efolds_needed(settings, side, v)
            if v > 0 and slope != 0:  # the first point that fails still belongs to the path
                phi_i, efolds = m.phi[i], efolds + settings.step * v / abs(slope)
            if efolds >= needed and phi_star != phi_star:
                phi_star = phi_i
            goes_on = is_rising and is_slow and abs(slope) > least_classical_slope(side, v)
            if not goes_on or (efolds >= needed and not side.to_the_end):
                return _ended(phi_e, phi_star, phi_i, needed, efolds)
    if not has_begun:
        return no_trajectory(Status.NO_SLOW_ROLL.value)
    return _ended(phi_e, phi_star, phi_i, needed, efolds)


@inlined
def _ended(phi_e: float, phi_star: float, phi_i: float, needed: float, efolds: float) -> Trajectory:
    pivot = phi_star if efolds >= needed else phi_i
    return Trajectory(Status.OK.value, phi_e, pivot, phi_i, needed, efolds)
