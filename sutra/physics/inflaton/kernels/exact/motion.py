"""The field's equation of motion, and one step of it. The speed is u = |d phi/dN|."""

from sutra.numerics.jit import inlined
from sutra.physics.inflaton.kernels.exact.hill import Hill, Place, place_at
from sutra.physics.inflaton.kernels.machine import Machine

type Rates = tuple[float, float]  # the speed and the acceleration

# Dormand and Prince's 5(4) pair: the weights for each stage, and for the error
_SECOND = (1 / 5,)
_THIRD = (3 / 40, 9 / 40)
_FOURTH = (44 / 45, -56 / 15, 32 / 9)
_FIFTH = (19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729)
_SIXTH = (9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656)
_LAST = (35 / 384, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84)  # without the second stage
_ERROR = (71 / 57600, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40)  # likewise


@inlined
def acceleration(speed: float, slope: float) -> float:
    """The Klein-Gordon equation in e-folds: du/dN = (3 - epsilon)(V'/V - u), epsilon = u^2/2."""
    return (3 - 0.5 * speed * speed) * (slope - speed)


@inlined
def _change(h: float, weights: tuple[float, ...], stages: tuple[Rates, ...]) -> Rates:
    """How far the field rolls, and how much speed it gains."""
    distance = gain = 0.0
    for i in range(len(weights)):
        distance += h * weights[i] * stages[i][0]
        gain += h * weights[i] * stages[i][1]
    return distance, gain


@inlined
def _stage(m: Machine, hill: Hill, x: float, speed: float, change: Rates) -> Rates:
    speed += change[1]
    return speed, acceleration(speed, place_at(m, hill, x - change[0]).slope)


@inlined
def step(m: Machine, hill: Hill, x: float, a: Rates, h: float) -> tuple[float, float, Place, float]:
    """After h e-folds: x, the speed, V there, and the error of the speed plus that of x."""
    speed = a[0]
    b = _stage(m, hill, x, speed, _change(h, _SECOND, (a,)))
    c = _stage(m, hill, x, speed, _change(h, _THIRD, (a, b)))
    d = _stage(m, hill, x, speed, _change(h, _FOURTH, (a, b, c)))
    e = _stage(m, hill, x, speed, _change(h, _FIFTH, (a, b, c, d)))
    f = _stage(m, hill, x, speed, _change(h, _SIXTH, (a, b, c, d, e)))
    distance, gain = _change(h, _LAST, (a, c, d, e, f))
    at, speed = place_at(m, hill, x - distance), speed + gain
    errors = _change(h, _ERROR, (a, c, d, e, f, (speed, acceleration(speed, at.slope))))
    return x - distance, speed, at, abs(errors[0]) + abs(errors[1])
