"""A shape is a face's points, in the order of `landmarks.POINTS`."""

import numpy as np

from foveate.pipeline.geometry import Points
from foveate.pipeline.jit.compiler import kernel
from foveate.pipeline.landmarks import POINTS, other_side

MIRROR = np.array([POINTS.index(other_side(name)) for name in POINTS], np.int32)


def numbers(*names: str) -> np.ndarray:
    return np.array([POINTS.index(name) for name in names], np.int32)


# The right eye's points, and their places among them.
EYE = numbers(
    *("right_eye_outer", "right_upper_lid_outer", "right_upper_lid", "right_upper_lid_inner"),
    *("right_eye_inner", "right_lower_lid_inner", "right_lower_lid", "right_lower_lid_outer"),
    *("right_iris", "right_rim_outer", "right_rim_inner"),
)
OUTER, UPPER_OUTER, UPPER, UPPER_INNER, INNER, _, LOWER, _, IRIS, RIM_OUTER, RIM_INNER = range(11)


@kernel
def mirrored(shape: Points) -> Points:
    """The same face in the mirrored picture, where left and right have changed names."""
    flipped = np.empty(len(shape), np.complex128)
    for n in range(len(shape)):
        flipped[n] = -shape[MIRROR[n]].conjugate()
    return flipped
