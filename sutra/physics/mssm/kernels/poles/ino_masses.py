"""One-loop pole masses of neutralinos and charginos (BPMZ, hep-ph/9606211, eqs. D.27 to D.43).

Self-energies are matrices in the gauge basis, one for each state's tree-level momentum.
"""

from math import copysign
from typing import Annotated, Any

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import where
from sutra.numerics.loops import KAPPA, Mass, fermion_boson_loop
from sutra.numerics.matrices import (
    ALONG_X,
    ALONG_Y,
    Matrix,
    Vec2,
    Vec4,
    diagonalise,
    dot4,
    singular_system,
)
from sutra.numerics.memory import write
from sutra.physics.mssm.kernels.interface import Row4, Spectrum
from sutra.physics.mssm.kernels.tree.masses import chargino_matrix, neutralino_matrix
from sutra.physics.mssm.kernels.tree.particles import (
    FLAVOURS,
    Tree,
    chirality,
    content,
    direction,
    minus,
    plus,
)
from sutra.physics.mssm.kernels.tree.vertices import (
    charged_minus,
    charged_plus,
    chargino_neutral,
    chargino_sfermion,
    neutralino_neutral,
    neutralino_sfermion,
    w_minus,
    w_plus,
    z_chargino,
    z_neutralino,
)


class AtMomentum:
    s: float
    rows: Annotated[list[Row4], 4]  # the kinetic term of the spinor that labels the rows
    columns: Annotated[list[Row4], 4]  # that of the spinor that labels the columns
    flip: Annotated[list[Row4], 4]  # the term that joins the two, as a mass does


class SelfEnergies:
    states: int
    at: Annotated[list[AtMomentum], 4]
    mass: Annotated[list[Row4], 4]  # at tree level


@kernel
def _reset(sigma: SelfEnergies, states: Any) -> None:
    sigma.states = len(states)
    zero = (0.0, 0.0, 0.0, 0.0)
    for k in range(len(states)):
        at = sigma.at[k]
        at.s = states[k].mass.sq
        for i in range(4):
            write(at.rows[i], zero)
            write(at.columns[i], zero)
            write(at.flip[i], zero)


@kernel
def _add(
    sigma: SelfEnergies, fermion: Mass, boson: Mass, row: Any, column: Any, weight: Vec2, spin: int
) -> None:
    """Add a fermion-boson loop, whose couplings to the two outer spinors are `row` and `column`.

    `weight` multiplies its kinetic and its chirality-flipping term; `spin` is the boson's.
    """
    for k in range(len(row)):
        at = sigma.at[k]
        kinetic, flip = fermion_boson_loop(at.s, fermion, boson, spin == 1)
        kinetic, flip = weight[0] * kinetic, weight[1] * flip
        rows: Matrix = at.rows
        columns: Matrix = at.columns
        flips: Matrix = at.flip
        for i in range(len(row)):
            for j in range(len(row)):
                rows[i, j] += kinetic * row[i] * row[j]
                columns[i, j] += kinetic * column[i] * column[j]
                flips[i, j] += flip * row[i] * column[j]


@kernel
def _corrected(sigma: SelfEnergies, k: int, i: int, j: int) -> float:
    """Entry (i, j) of M - Sigma_R M - M Sigma_L - Sigma_S, at the momentum of state k."""
    at = sigma.at[k]
    loops = at.flip[i][j]
    for n in range(sigma.states):
        loops += at.rows[i][n] * sigma.mass[n][j] + sigma.mass[i][n] * at.columns[n][j]
    return sigma.mass[i][j] - KAPPA * loops


@kernel
def _neutralino_loops(t: Tree, sigma: SelfEnergies) -> None:
    """A loop and its mirror image are added as one, as the matrix is symmetrised afterwards."""
    for k in range(FLAVOURS):
        f = t.flavours[k]
        for i in range(f.states):
            sf, weight = f.sfermions[i], f.copies * 2
            left, right = neutralino_sfermion(t, f, chirality(sf))
            _add(sigma, f.fermion, sf.mass, left, right, (weight, weight), 0)
    for i in range(2):
        c = t.charginos[i]
        _add(sigma, c.mass, t.w, w_plus(t, plus(c)), w_minus(t, minus(c)), (2.0, 2.0), 1)
        for j in range(2):
            higgs = direction(t.charged[j])
            left, right = charged_plus(t, higgs, plus(c)), charged_minus(t, higgs, minus(c))
            _add(sigma, c.mass, t.charged[j].mass, left, right, (2.0, 2.0), 0)
    for i in range(4):
        n = t.neutralinos[i]
        z = z_neutralino(t, content(n))
        _add(sigma, n.mass, t.z, z, z, (1.0, -1.0), 1)
        for j in range(2):
            even = neutralino_neutral(t, direction(t.even[j]), content(n))
            odd = neutralino_neutral(t, direction(t.odd[j]), content(n))
            _add(sigma, n.mass, t.even[j].mass, even, even, (1.0, 1.0), 0)
            _add(sigma, n.mass, t.odd[j].mass, odd, odd, (1.0, -1.0), 0)


@inlined
def _project(wino: Vec4, higgsino: Vec4, chi: Vec4) -> Vec2:
    return dot4(wino, chi), dot4(higgsino, chi)


@inlined
def _neutral_couplings(t: Tree, h: Vec2, negative: Vec2, positive: Vec2) -> tuple[Vec2, Vec2]:
    """Couplings of the outer negative and positive spinors to a chargino and a neutral Higgs h."""
    row = chargino_neutral(t, h, ALONG_X, positive), chargino_neutral(t, h, ALONG_Y, positive)
    column = chargino_neutral(t, h, negative, ALONG_X), chargino_neutral(t, h, negative, ALONG_Y)
    return row, column


@kernel
def _chargino_loops(t: Tree, sigma: SelfEnergies) -> None:
    """Fermion-sfermion loops, and those of a neutralino or chargino with a gauge or Higgs boson."""
    once = (1.0, 1.0)
    for k in range(FLAVOURS):
        f, partner = t.flavours[k], t.flavours[k ^ 1]
        for i in range(f.states):
            sf = f.sfermions[i]
            row, column = chargino_sfermion(t, f, partner, chirality(sf))
            _add(sigma, partner.fermion, sf.mass, row, column, (f.copies, f.copies), 0)
    for i in range(4):
        n, chi = t.neutralinos[i], content(t.neutralinos[i])
        row = _project(w_minus(t, ALONG_X), w_minus(t, ALONG_Y), chi)
        column = _project(w_plus(t, ALONG_X), w_plus(t, ALONG_Y), chi)
        _add(sigma, n.mass, t.w, row, column, once, 1)
        for j in range(2):
            higgs = direction(t.charged[j])
            row = _project(charged_minus(t, higgs, ALONG_X), charged_minus(t, higgs, ALONG_Y), chi)
            column = _project(charged_plus(t, higgs, ALONG_X), charged_plus(t, higgs, ALONG_Y), chi)
            _add(sigma, n.mass, t.charged[j].mass, row, column, once, 0)
    e_sq = t.g**2 * t.sin2_w
    for i in range(2):
        c = t.charginos[i]
        _add(sigma, c.mass, t.massless, minus(c), plus(c), (e_sq, e_sq), 1)
        _add(sigma, c.mass, t.z, z_chargino(t, minus(c)), z_chargino(t, plus(c)), once, 1)
        for j in range(2):
            row, column = _neutral_couplings(t, direction(t.even[j]), minus(c), plus(c))
            _add(sigma, c.mass, t.even[j].mass, row, column, once, 0)
            row, column = _neutral_couplings(t, direction(t.odd[j]), minus(c), plus(c))
            _add(sigma, c.mass, t.odd[j].mass, row, column, (1.0, -1.0), 0)


@kernel
def _set_neutralino_pole_masses(t: Tree, sigma: SelfEnergies, out: Spectrum) -> None:
    _reset(sigma, t.neutralinos)
    _neutralino_loops(t, sigma)
    neutralino_matrix(t, sigma.mass)
    masses = t.eigenvectors[0]
    for k in range(4):
        for i in range(4):
            for j in range(i + 1):
                entry = 0.5 * (_corrected(sigma, k, i, j) + _corrected(sigma, k, j, i))
                t.matrix[i][j] = t.matrix[j][i] = entry
        diagonalise(t.matrix, out.mixings.neutralino if k == 0 else sigma.at[0].flip)
        if k == 0:  # the mixing matrix is the lightest state's, so the signs must be too
            for i in range(4):
                masses[i] = t.matrix[i][i]
        masses[k] = copysign(t.matrix[k][k], masses[k])
    for i in range(3):  # different momenta can reverse two close states
        first, second = masses[i], masses[i + 1]
        swapped = copysign(second, first), copysign(first, second)
        masses[i], masses[i + 1] = where(abs(first) > abs(second), swapped, (first, second))
    m = out.masses
    m.m_neutralino1, m.m_neutralino2 = masses[0], masses[1]
    m.m_neutralino3, m.m_neutralino4 = masses[2], masses[3]


@kernel
def _chargino_system(sigma: SelfEnergies, k: int) -> tuple[float, float, Vec2, Vec2]:
    return singular_system(
        (_corrected(sigma, k, 0, 0), _corrected(sigma, k, 0, 1)),
        (_corrected(sigma, k, 1, 0), _corrected(sigma, k, 1, 1)),
    )


@kernel
def set_ino_pole_masses(t: Tree, sigma: SelfEnergies, out: Spectrum) -> None:
    """Each mass is an eigenvalue of the corrected matrix at that state's tree-level momentum."""
    _set_neutralino_pole_masses(t, sigma, out)
    _reset(sigma, t.charginos)
    _chargino_loops(t, sigma)
    top, bottom = chargino_matrix(t)
    write(sigma.mass[0], top)
    write(sigma.mass[1], bottom)
    out.masses.m_chargino1, _, u, v = _chargino_system(sigma, 0)
    out.masses.m_chargino2 = _chargino_system(sigma, 1)[1]
    write(out.mixings.chargino_u, u)
    write(out.mixings.chargino_v, v)
