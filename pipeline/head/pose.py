"""Head pose from a 3D shape, and the shape turned to the front.

Space has x to the picture's right, y down and z away from the camera. The head's rotation is
roll · yaw · pitch, so turning the picture changes the roll alone. docs/signals.md draws the signs.
"""

import math

from foveate.pipeline.geometry import Floats, Points, length
from foveate.pipeline.jit.compiler import loop

Vector = tuple[float, float, float]

ROUNDS = 7  # Of Newton's iteration: enough for a hundredth of a degree on any face.


@loop
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@loop
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@loop
def _mix(a: Vector, of_a: float, b: Vector, of_b: float) -> Vector:
    return of_a * a[0] + of_b * b[0], of_a * a[1] + of_b * b[1], of_a * a[2] + of_b * b[2]


@loop
def face_front(shape: Points, depth: Floats, unit: float, mean: Floats, front: Floats) -> Vector:
    """Fit the mean head to a shape by rotation, scale and shift; gives yaw, pitch and roll.

    Args:
        depth: of each point, in lengths of `unit` pixels.
        mean: (points, 4): x, y and z around their weighted mean, and weights that sum to 1.
        front: receives the x and y of each point in turn, on the mean head's axes and scale.
    """
    middle = right = down = away = (0.0, 0.0, 0.0)
    spread = 0.0
    for n in range(len(shape)):
        point, weight = (shape[n].real, shape[n].imag, depth[n] * unit), 1.0 * mean[n, 3]
        middle = _mix(middle, 1.0, point, weight)
        right = _mix(right, 1.0, point, weight * mean[n, 0])
        down = _mix(down, 1.0, point, weight * mean[n, 1])
        away = _mix(away, 1.0, point, weight * mean[n, 2])
        spread += weight * (mean[n, 0] ** 2 + mean[n, 1] ** 2 + mean[n, 2] ** 2)
    x, y, z = right, down, away
    for _ in range(ROUNDS):  # The nearest rotation: M ← (M / |M| + cof M / |cof M|) · √3 / 2.
        a, b, c = _cross(y, z), _cross(z, x), _cross(x, y)
        own = math.sqrt(0.75 / (_dot(x, x) + _dot(y, y) + _dot(z, z) + 1e-30))
        other = math.sqrt(0.75 / (_dot(a, a) + _dot(b, b) + _dot(c, c) + 1e-30))
        x, y, z = _mix(x, own, a, other), _mix(y, own, b, other), _mix(z, own, c, other)
    back = spread / (_dot(x, right) + _dot(y, down) + _dot(z, away) + 1e-30)
    for n in range(len(shape)):
        point = _mix((shape[n].real, shape[n].imag, depth[n] * unit), back, middle, -back)
        front[2 * n], front[2 * n + 1] = _dot(point, x), _dot(point, y)
    yaw = math.atan2(x[2], length(complex(x[0], x[1])))
    return yaw, math.atan2(-y[2], z[2]), math.atan2(x[1], x[0])
