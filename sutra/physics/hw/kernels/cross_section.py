"""From a point to its cross section."""

from math import isfinite, pi, sqrt
from typing import Any

import numpy as np

from sutra.numerics.jit import entry_point, kernel
from sutra.numerics.memory import room_for
from sutra.physics.hw.kernels.bounds import delta_rho, light_higgs_mass
from sutra.physics.hw.kernels.doublets import (
    Doublet,
    Inos,
    diagonalise_inos,
    gauge_coupling,
    set_fermions,
    set_inos,
    set_sfermions,
    sfermions,
)
from sutra.physics.hw.kernels.interface import (
    ELECTRON,
    M_W,
    M_Z,
    PHOTON,
    PICOBARN,
    PREDICTION,
    TOP,
    UP,
    LoopInputs,
    Point,
    Prediction,
    Status,
    Vertex,
    Z,
)
from sutra.physics.hw.kernels.triangles import Kinematics
from sutra.physics.hw.kernels.vertex import Bubbles, add_doublet


class Workspace:
    doublet: Doublet
    bubbles: Bubbles
    inos: Inos


_new_workspace = room_for(Workspace)


@kernel
def _cross_section(vertices: tuple[Vertex, ...], kin: Kinematics) -> float:
    """In pb, for unpolarised beams, summed over H+ W- and H- W+.

    For one charge, sigma = p/(48 pi sqrt(s)) sum [2|f|^2 + 2 p^2 s |h|^2 + |f E + g p^2 sqrt(s)|^2
    / M_W^2], with p and E the W's momentum and energy. The sum is over the electron's two
    chiralities, and (f, g, h) are the form factors (F, G, H) times its photon and Z currents.
    """
    sqrt_s = sqrt(kin.s)
    energy, momentum = (kin.s + kin.k2 - kin.p2) / (2 * sqrt_s), kin.root / (2 * sqrt_s)
    total = 0.0
    for isospin in (-0.5, 0.0):
        f = g = h = 0j
        for boson, mass in ((PHOTON, 0.0), (Z, M_Z)):
            current = gauge_coupling(boson, isospin, -1.0) / (kin.s - mass * mass)
            for vertex in vertices:
                form = vertex.bosons[boson]
                f, g, h = f + current * form.F, g + current * form.G, h + current * form.H
        transverse = 2 * abs(f) ** 2 + 2 * momentum**2 * kin.s * abs(h) ** 2
        total += transverse + abs(f * energy + g * momentum**2 * sqrt_s) ** 2 / kin.k2
    return 2 * PICOBARN * momentum / (48 * pi * sqrt_s) * total


@kernel
def _add_families(
    out: Prediction, p: Point, kin: Kinematics, settings: LoopInputs, work: Workspace
) -> bool:
    """Fermion and sfermion loops. False if a sfermion is a tachyon."""
    loops, found = out.loops, out.observables
    for k in range(len(settings.families)):
        family = settings.families[k]
        up = sfermions(p, family, 0.5, settings.d_terms)
        down = sfermions(p, family, -0.5, settings.d_terms)
        lightest_up, lightest_down = min(up.squared_masses), min(down.squared_masses)
        if lightest_up <= 0 or lightest_down <= 0:
            return False
        if k == TOP:
            found.m_stop1, found.m_sbottom1 = sqrt(lightest_up), sqrt(lightest_down)
            found.delta_rho = delta_rho(up, down)
        elif k == UP:
            found.m_sup1 = sqrt(lightest_up)
        elif k == ELECTRON:
            found.m_selectron1 = sqrt(lightest_down)
        set_fermions(work.doublet, family, p.tan_beta, settings.uv_pole)
        vertex = loops.tb if k == TOP else loops.other_fermions
        add_doublet(vertex, work.doublet, work.bubbles, kin, True)
        set_sfermions(work.doublet, family, up, down, p, settings)
        vertex = loops.stop_sbottom if k == TOP else loops.other_sfermions
        add_doublet(vertex, work.doublet, work.bubbles, kin, False)
    return True


@kernel
def _predict(out: Prediction, p: Point, settings: LoopInputs, work: Workspace) -> Status:
    """Check the kinematics, add up the loops, and fill in the observables."""
    if not (p.tan_beta > 0 and p.m_hpm > M_W):
        return Status.INVALID_INPUT
    if not p.sqrt_s > p.m_hpm + M_W:
        return Status.BELOW_THRESHOLD
    s, p2, k2 = p.sqrt_s**2, p.m_hpm**2, M_W**2
    kin = Kinematics(s, p2, k2, sqrt((s - p2 - k2) ** 2 - 4 * p2 * k2))
    if not _add_families(out, p, kin, settings, work):
        return Status.TACHYON
    loops, found, inos = out.loops, out.observables, work.inos
    cos_beta = 1 / sqrt(1 + p.tan_beta**2)
    sin_beta = p.tan_beta * cos_beta
    diagonalise_inos(inos, p, cos_beta, sin_beta)
    if settings.ino_loops:
        set_inos(work.doublet, inos, cos_beta, sin_beta, settings.uv_pole)
        add_doublet(loops.ino, work.doublet, work.bubbles, kin, True)
    found.m_chargino1, found.m_neutralino1 = abs(inos.m_chargino[0]), abs(inos.neutralino[0][0])
    found.m_h = light_higgs_mass(p, settings.families[TOP].m_up, cos_beta, sin_beta)
    sets = loops.tb, loops.other_fermions, loops.stop_sbottom, loops.other_sfermions, loops.ino
    found.sigma_pb = _cross_section(sets, kin)
    found.sigma_tb_pb = _cross_section((loops.tb,), kin)
    found.sigma_stop_sbottom_pb = _cross_section((loops.stop_sbottom,), kin)
    return (
        Status.OK
        if isfinite(found.sigma_pb + found.m_h + found.m_chargino1)
        else Status.INVALID_INPUT
    )


@entry_point("the H W cross section")
def _predict_all(out: Any, points: Any, settings: Any) -> None:
    work = _new_workspace()
    for i in range(len(points)):
        out[i].status = _predict(out[i], points[i], settings[0], work).value


def predictions(settings: Any, points: Any) -> Any:
    out = np.zeros(len(points), PREDICTION)
    _predict_all(out, points, settings)
    return out
