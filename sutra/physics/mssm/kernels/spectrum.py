"""The calculator's entries: the iteration, the pole masses and the observables.

Each is compiled by itself, so that a model compiles only those that it uses, side by side.
"""

from collections.abc import Callable
from math import log
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from sutra.numerics.jit import entry_point, kernel
from sutra.numerics.lanes import WIDTH
from sutra.numerics.machine_code import run_in_turn
from sutra.numerics.memory import enter_lane, leave_lane, read, room_for
from sutra.physics.mssm.kernels import interface
from sutra.physics.mssm.kernels.ewsb.conditions import m_a2_in_loops
from sutra.physics.mssm.kernels.interface import Point, Spectrum, Status
from sutra.physics.mssm.kernels.iteration import iterate
from sutra.physics.mssm.kernels.matching.fermion_masses import gluino_pole_mass
from sutra.physics.mssm.kernels.observables.solution import Solution, filler
from sutra.physics.mssm.kernels.parameters import Running
from sutra.physics.mssm.kernels.poles import higgs_masses
from sutra.physics.mssm.kernels.poles.ino_masses import set_ino_pole_masses
from sutra.physics.mssm.kernels.poles.resummed_higgs import resummed_mass
from sutra.physics.mssm.kernels.poles.sfermion_masses import set_sfermion_pole_masses
from sutra.physics.mssm.kernels.tree.masses import set_tree
from sutra.physics.mssm.kernels.workspace import Workspace, new_point, new_workspace, prepare


class _Group:
    """Points that are in the lanes together."""

    count: int
    rows: Annotated[list[int], WIDTH]


_new_group, _new_spectrum = room_for(_Group), room_for(Spectrum, in_lanes=True)
_fill_observables = filler()


@kernel
def _next_group(group: _Group, spectra: Any) -> bool:
    """Of the points that have been solved. False once there are no more."""
    row, group.count = group.rows[group.count - 1] + 1 if group.count else 0, 0
    while row < len(spectra) and group.count < WIDTH:
        if spectra[row].status == Status.OK.value:
            group.rows[group.count] = row
            group.count += 1
        row += 1
    return group.count > 0


def _for_each_solved(stage: Callable[[Point, Running, Workspace, Spectrum], None]) -> Any:
    """A function of (points, spectra), which takes the name of `stage`.

    That is given the running parameters at Q, and their spectrum as `work.at_q`.
    """

    def for_each(points: Any, spectra: Any) -> None:
        group, point, out, work = _new_group(), new_point(), _new_spectrum(), new_workspace()
        prepare(work)
        while _next_group(group, spectra):
            for lane in range(WIDTH):
                row = group.rows[min(lane, group.count - 1)]
                enter_lane(point, lane, points[row])
                enter_lane(out, lane, spectra[row])
            p = read(Running, out.at_ewsb.values)
            set_tree(work.at_q, p, m_a2_in_loops(p, point), log(out.at_ewsb.scale))
            stage(point, p, work, out)
            for lane in range(group.count):
                leave_lane(out, lane, spectra[group.rows[lane]])

    for_each.__name__ = for_each.__qualname__ = stage.__name__
    return for_each


@kernel
def _set_sparticle_masses(work: Workspace, out: Spectrum) -> None:
    set_sfermion_pole_masses(work.at_q, out)
    set_ino_pole_masses(work.at_q, work.sigma, out)
    out.masses.m_gluino = gluino_pole_mass(work.at_q)


@entry_point("the MSSM's masses at fixed order")
@_for_each_solved
@kernel
def add_fixed_order_masses(point: Point, _: Running, work: Workspace, out: Spectrum) -> None:
    even = higgs_masses.set_odd_and_charged_masses(work.at_q, point, out)
    higgs_masses.set_even_masses(work.at_q, even, 120.0, out)
    _set_sparticle_masses(work, out)


@entry_point("the MSSM's masses with m_h resummed")
@_for_each_solved
@kernel
def add_resummed_masses(point: Point, p: Running, work: Workspace, out: Spectrum) -> None:
    t, even = work.at_q, higgs_masses.set_odd_and_charged_masses(work.at_q, point, out)
    mass, error = resummed_mass(work, point.sm, p, out.masses.m_a)
    higgs_masses.set_even_masses(t, higgs_masses.with_resummed_logarithms(t, even, mass), mass, out)
    # the mixing with a light second doublet is not resummed, so a share of it counts as an error
    out.higgs_error = error + min(1.0, 0.25 * abs(mass - out.masses.m_h))
    _set_sparticle_masses(work, out)


@entry_point("the MSSM's observables")
@_for_each_solved
@kernel
def add_observables(point: Point, p: Running, work: Workspace, out: Spectrum) -> None:
    """They need only masses, neutralino mixing and running parameters at Q, from any calculator."""
    _fill_observables(Solution(point, out, p, work.at_q, work.at_mz, work.spare))


def spectra(
    points: NDArray[np.void], is_valid: NDArray[np.bool_], is_resummed: bool
) -> NDArray[np.void]:
    """A `Spectrum` for each `Point`. Only `status` means anything where that is not OK."""
    out = np.zeros(len(points), interface.SPECTRUM)
    out["status"][~is_valid] = Status.INVALID_INPUT
    add_masses = add_resummed_masses if is_resummed else add_fixed_order_masses
    run_in_turn((iterate, add_masses, add_observables), points, out)
    has_tachyon = ~np.isfinite(interface.as_matrix(out["masses"])).all(axis=1)
    out["status"][has_tachyon] = Status.TACHYON
    return out
