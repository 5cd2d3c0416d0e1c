"""Steps of ordinary differential equations whose state is a vector (see `records.vector`)."""

from collections.abc import Callable
from typing import Any

from sutra.numerics.jit import kernel


def dormand_prince(slope: Callable[[Any, Any], Any]) -> Callable[[Any, float, Any], Any]:
    """A kernel for a fifth-order step h of dy/dt = slope(y, b) (Dormand and Prince, 1980)."""

    @kernel
    def step(y: Any, h: float, b: Any) -> Any:
        k1 = h * slope(y, b)
        k2 = h * slope(y + 1 / 5 * k1, b)
        k3 = h * slope(y + 3 / 40 * k1 + 9 / 40 * k2, b)
        k4 = h * slope(y + 44 / 45 * k1 - 56 / 15 * k2 + 32 / 9 * k3, b)
        k5 = h * slope(
            y + 19372 / 6561 * k1 - 25360 / 2187 * k2 + 64448 / 6561 * k3 - 212 / 729 * k4, b
        )
        k6 = h * slope(
            y + 9017 / 3168 * k1 - 355 / 33 * k2 + 46732 / 5247 * k3 + 49 / 176 * k4
            - 5103 / 18656 * k5,
            b,
        )  # fmt: skip
        return (
            y + 35 / 384 * k1 + 500 / 1113 * k3 + 125 / 192 * k4 - 2187 / 6784 * k5 + 11 / 84 * k6
        )

    return step
