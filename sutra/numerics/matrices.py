"""Small real vectors and matrices for kernels."""

from math import copysign, sqrt
from typing import Any

from sutra.numerics.jit import inlined, kernel
from sutra.numerics.lanes import Mask, every, some, where
from sutra.numerics.records import Vector, vector

type Vec2 = tuple[float, float]
type Vec4 = tuple[float, float, float, float]
type Matrix = Any  # a two-dimensional array inside a record

ALONG_X: Vec2 = (1.0, 0.0)
ALONG_Y: Vec2 = (0.0, 1.0)


@vector
class Symmetric(Vector):
    """A symmetric 2 x 2 matrix."""

    xx: float
    xy: float
    yy: float


@inlined
def dot(a: Vec2, b: Vec2) -> float:
    return a[0] * b[0] + a[1] * b[1]


@inlined
def dot4(a: Vec4, b: Vec4) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@inlined
def outer(a: Vec2, b: Vec2) -> Symmetric:
    """The symmetric part of a b^T."""
    return Symmetric(a[0] * b[0], 0.5 * (a[0] * b[1] + a[1] * b[0]), a[1] * b[1])


@inlined
def dyad(a: Vec2) -> Symmetric:
    """a a^T."""
    return outer(a, a)


@inlined
def times(m: Symmetric, a: Vec2) -> Vec2:
    return m.xx * a[0] + m.xy * a[1], m.xy * a[0] + m.yy * a[1]


@inlined
def along(m: Symmetric, a: Vec2) -> float:
    """a^T m a."""
    return dot(a, times(m, a))


@inlined
def perpendicular(a: Vec2) -> Vec2:
    return -a[1], a[0]


@kernel
def eigensystem(m: Symmetric) -> tuple[float, float, Vec2]:
    """Both eigenvalues, by one Jacobi rotation, and the first one's vector, the nearer to the x
    axis.
    """
    diagonal = m.xx, m.yy, ALONG_X
    if every(m.xy == 0):
        return diagonal
    half_gap = 0.5 * (m.xx - m.yy)
    root = sqrt(half_gap * half_gap + m.xy * m.xy)
    run = abs(half_gap) + root  # the vector is along (run, rise)
    rise, norm = copysign(1.0, half_gap) * m.xy, 1 / sqrt(2 * root * run)
    shift = rise * m.xy / run
    return where(m.xy == 0, diagonal, (m.xx + shift, m.yy - shift, (run * norm, rise * norm)))


@kernel
def ordered_eigensystem(m: Symmetric) -> tuple[float, float, Vec2]:
    """The lower eigenvalue, the higher, and the lower one's vector."""
    first, second, direction = eigensystem(m)
    swapped = second, first, perpendicular(direction)
    return where(first <= second, (first, second, direction), swapped)


@kernel
def singular_system(top: Vec2, bottom: Vec2) -> tuple[float, float, Vec2, Vec2]:
    """Rotations U, V that make U X V^T diagonal, for X with these rows.

    Returns the entries, the smaller (which may be negative) first, and the first rows of U and V.
    """
    _, largest, v_light = ordered_eigensystem(dyad(top) + dyad(bottom))
    heavy = sqrt(largest)
    v_heavy = perpendicular(v_light)
    u_light = (dot(bottom, v_heavy) / heavy, -dot(top, v_heavy) / heavy)
    return (top[0] * bottom[1] - top[1] * bottom[0]) / heavy, heavy, u_light, v_light


@inlined
def _rotate_rows(m: Matrix, i: int, j: int, cosine: float, sine: float) -> None:
    for k in range(4):
        m[i, k], m[j, k] = cosine * m[i, k] + sine * m[j, k], cosine * m[j, k] - sine * m[i, k]


@inlined
def _eliminate(m: Matrix, rows: Matrix, i: int, j: int, is_wanted: Mask) -> None:
    """The rotation that makes entry (i, j) vanish."""
    entry, kept = where(is_wanted, (m[i, j], 0.0), (0.0, m[i, j]))
    first, second, (cosine, sine) = eigensystem(Symmetric(m[i, i], entry, m[j, j]))
    _rotate_rows(m, i, j, cosine, sine)
    _rotate_rows(rows, i, j, cosine, sine)
    m[i, i], m[i, j], m[j, i], m[j, j] = first, kept, kept, second
    for k in range(4):
        m[k, i], m[k, j] = m[i, k], m[j, k]


@kernel
def diagonalise(m: Matrix, rows: Matrix) -> None:
    """Jacobi's method on a symmetric 4 x 4, in place; `rows` gets the eigenvectors.

    The eigenvalues are left on the diagonal, in order of absolute value.
    """
    for i in range(4):
        for j in range(4):
            rows[i, j] = 1.0 if i == j else 0.0
    for _ in range(12):
        settled = True
        # Each second pair shares no row with the one before, so the processor overlaps the two.
        for i, j in ((2, 3), (0, 1), (1, 3), (0, 2), (1, 2), (0, 3)):
            is_large = abs(m[i, j]) > 1e-11 * (abs(m[i, i]) + abs(m[j, j]))
            if some(is_large):
                settled = False
                _eliminate(m, rows, i, j, is_large)
        if settled:
            break
    for i in range(3):
        for j in range(i + 1, 4):
            swaps = abs(m[j, j]) < abs(m[i, i])
            if some(swaps):
                m[i, i], m[j, j] = where(swaps, (m[j, j], m[i, i]), (m[i, i], m[j, j]))
                cosine, sine = where(swaps, ALONG_Y, ALONG_X)
                _rotate_rows(rows, i, j, cosine, sine)
