"""What the calculator takes and gives. Masses are in GeV."""

from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from sutra.numerics.records import Shared, components, layout, notes
from sutra.physics.mssm.kernels.parameters import Running, Soft

# Besides the masses: the module of `observables` with a function of that name, a unit, and a label.
OBSERVABLES = {
    "delta_amu": ("muon_moment", "", r"\delta a_\mu"),
    "delta_ew": ("fine_tuning", "", r"\Delta_\mathrm{EW}"),
    "m_h_error": ("higgs_error", "GeV", r"\delta m_h"),
    "m_w": ("w_mass", "GeV", "m_W"),
    "lsp": ("lightest", "", r"\mathrm{LSP}"),
    "m_lsp": ("lightest", "GeV", r"m_\mathrm{LSP}"),
    "m_gravitino": ("lightest", "GeV", r"m_{\tilde G}"),
    "bino_fraction": ("lightest", "", "N_{11}^2"),
    "wino_fraction": ("lightest", "", "N_{12}^2"),
    "higgsino_fraction": ("lightest", "", "N_{13}^2 + N_{14}^2"),
    "ccb": ("charge_and_colour", "", r"\mathrm{CCB}"),
    "scale": ("at_scale", "GeV", "Q"),
    "mu": ("at_scale", "GeV", r"\mu"),
    "tan_beta_q": ("at_scale", "", r"\tan\beta(Q)"),
}


class Status(IntEnum):
    OK = 0
    TACHYON = 1
    NO_EWSB = 2
    NON_PERTURBATIVE = 3
    NO_CONVERGENCE = 4
    INVALID_INPUT = 5


# In place of a scale in GeV: where g1 = g2, sqrt(m_stop1 m_stop2), M_Z, and the high scale.
UNIFICATION, STOPS, Z_MASS, HIGH = -1.0, -2.0, -3.0, -4.0
# What fixes the Higgs sector: mHd2 and mHu2, mu and the pole m_A, or mu and the running m_A.
SOFT_MASSES, POLE_MASS, RUNNING_MASS = 0.0, 1.0, 2.0


class Measured:
    """The Standard Model inputs, in the order of the block SMINPUTS."""

    alpha_inverse: float  # MS-bar with five flavours at M_Z, as is alpha_s
    g_fermi: float
    alpha_s: float
    m_z: float
    m_b: float  # m_b(m_b), MS-bar; the other masses are poles
    m_t: float
    m_tau: float


class Point:
    """All that a spectrum depends on. A scale is given in GeV for all points of a call, or none."""

    sm: Measured
    scale_factor: float  # Q in units of sqrt(m_stop1 m_stop2)
    tolerance: Shared
    is_resummed: Shared  # 1 or 0, as are the next two
    has_two_loop_moment: Shared
    muon_trilinear: float
    tan_beta: float
    tan_beta_scale: float  # GeV, Z_MASS, STOPS or HIGH
    sign_mu: float
    higgs_inputs: Shared  # SOFT_MASSES, or else the next three count
    mu: float
    m_a2: float  # the square of the pole mass or of the running mass
    mu_scale: float  # GeV, STOPS or HIGH: the scale of mu, and of a running m_A
    m_gravitino: float  # zero if the model does not say
    high_scale: float  # GeV, UNIFICATION or STOPS
    soft: Soft  # the explicit part
    lambda_susy: float  # gauge mediation; zero for none
    m_mess: float
    n5: float
    m32: float  # anomaly mediation; zero for none
    extra_above: float  # above it, the one-loop gauge coefficients grow by the next three
    extra_b1: float
    extra_b2: float
    extra_b3: float


class Masses:
    """Pole masses, each with its TeX symbol and its PDG codes: two where two families share it.

    Those of neutralinos keep the sign that goes with a real mixing matrix.
    """

    m_neutralino1: Annotated[float, (r"\tilde\chi^0_1", 1000022)]
    m_neutralino2: Annotated[float, (r"\tilde\chi^0_2", 1000023)]
    m_neutralino3: Annotated[float, (r"\tilde\chi^0_3", 1000025)]
    m_neutralino4: Annotated[float, (r"\tilde\chi^0_4", 1000035)]
    m_chargino1: Annotated[float, (r"\tilde\chi^\pm_1", 1000024)]
    m_chargino2: Annotated[float, (r"\tilde\chi^\pm_2", 1000037)]
    m_h: Annotated[float, ("h", 25)]
    m_a: Annotated[float, ("A", 36)]
    m_hh: Annotated[float, ("H", 35)]
    m_hpm: Annotated[float, (r"H^\pm", 37)]
    m_gluino: Annotated[float, (r"\tilde g", 1000021)]
    m_sup_l: Annotated[float, (r"\tilde u_L", 1000002, 1000004)]
    m_sdown_l: Annotated[float, (r"\tilde d_L", 1000001, 1000003)]
    m_sup_r: Annotated[float, (r"\tilde u_R", 2000002, 2000004)]
    m_sdown_r: Annotated[float, (r"\tilde d_R", 2000001, 2000003)]
    m_stop1: Annotated[float, (r"\tilde t_1", 1000006)]
    m_stop2: Annotated[float, (r"\tilde t_2", 2000006)]
    m_sbottom1: Annotated[float, (r"\tilde b_1", 1000005)]
    m_sbottom2: Annotated[float, (r"\tilde b_2", 2000005)]
    m_snu_e: Annotated[float, (r"\tilde\nu_e", 1000012, 1000014)]
    m_selectron_l: Annotated[float, (r"\tilde e_L", 1000011, 1000013)]
    m_selectron_r: Annotated[float, (r"\tilde e_R", 2000011, 2000013)]
    m_snu_tau: Annotated[float, (r"\tilde\nu_\tau", 1000016)]
    m_stau1: Annotated[float, (r"\tilde\tau_1", 1000015)]
    m_stau2: Annotated[float, (r"\tilde\tau_2", 2000015)]


Row2 = Annotated[list[float], 2]
Row4 = Annotated[list[float], 4]


class Mixings:
    """A 2 x 2 rotation is given by its first row, that of the lighter state."""

    neutralino: Annotated[list[Row4], 4]
    chargino_u: Row2
    chargino_v: Row2
    stop: Row2
    sbottom: Row2
    stau: Row2
    higgs: Row2


class AtScale:
    scale: float
    values: Running


class Spectrum:
    status: int
    passes: int
    masses: Masses
    two_loop: Annotated[list[float], 5]  # the `TwoLoopTerms` of the Higgs potential at Q
    higgs_error: float  # of the resummed m_h
    observables: Annotated[list[float], len(OBSERVABLES)]
    mixings: Mixings
    at_mz: AtScale
    at_ewsb: AtScale
    at_high: AtScale  # without mu and b


POINT, SPECTRUM = layout(Point), layout(Spectrum)
SOFT_TERMS, MASSES = components(Soft), tuple(notes(Masses))
GRAVITINO = 1000039
SYMBOLS = {name: symbol for name, (symbol, *_) in notes(Masses).items()}
PDG_CODES = {name: codes for name, (_, *codes) in notes(Masses).items()}


def as_matrix(records: Any) -> Any:
    """Records of floats alone, such as the masses of a batch of spectra, with a row for each."""
    return records.copy().view(np.float64).reshape(len(records), records.itemsize // 8)
