"""What is read from a face once it is turned to the front, and the model that says how."""

from functools import cache
from typing import NamedTuple

import numpy as np

from foveate.pipeline.geometry import Floats, Points, length
from foveate.pipeline.head.pose import face_front
from foveate.pipeline.jit.compiler import loop
from foveate.pipeline.landmarks import POINTS
from foveate.pipeline.models import load_model

FILE = "signals.npz"
SEEN = 0.5  # The confidence under which a point is hidden.

# The rows of a readout. The first four are the right eye's, and come again for the left one.
GAP, IRIS_ACROSS, IRIS_UP, BROW = range(4)
EYE_READINGS = 4
OPENING, SMILE, HEAD = range(2 * EYE_READINGS, 2 * EYE_READINGS + 3)
READINGS = HEAD + 1
# Its columns: x and y of each point from the front, then 1, yaw, pitch, yaw², yaw · pitch, pitch².
POSE_TERMS = 2 * len(POINTS)
TERMS = POSE_TERMS + 6
# What `read_face` writes: the readings, the seen share of each one's points, pose and box.
SHARE, POSE, BOX = READINGS, 2 * READINGS, 2 * READINGS + 3
RESULTS = BOX + 4


class SignalModel(NamedTuple):
    """Attributes:
    readout: (READINGS, TERMS): each reading is linear in the terms.
    needs: (READINGS, points): each point's share in a reading.
    """

    readout: Floats
    needs: Floats


@cache
def signal_model() -> SignalModel:
    return load_model(SignalModel, FILE)


@loop
def read_face(
    shape: Points,
    depth: Floats,
    axis: complex,
    confidence: Floats,
    mean: Floats,
    readout: Floats,
    needs: Floats,
    terms: Floats,
    points: Floats,
    results: Floats,
) -> None:
    """Fill `terms` (TERMS,), `points` (landmarks, 2) and `results` (RESULTS,)."""
    yaw, pitch, roll = face_front(shape, depth, length(axis), mean, terms)
    for n, term in enumerate((1.0, yaw, pitch, yaw * yaw, yaw * pitch, pitch * pitch)):
        terms[POSE_TERMS + n] = term
    for reading in range(READINGS):
        value = share = np.float32(0)
        for n in range(TERMS):
            value += readout[reading, n] * terms[n]
        for n in range(len(shape)):
            share += needs[reading, n] if confidence[n] >= SEEN else np.float32(0)
        results[reading], results[SHARE + reading] = value, share
    left, top, right, bottom = 1e30, 1e30, -1e30, -1e30
    for n in range(len(points)):
        x, y = shape[n].real, shape[n].imag
        points[n, 0], points[n, 1] = x, y
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    degrees = 180 / np.pi
    ends = yaw * degrees, pitch * degrees, roll * degrees, left, top, right - left, bottom - top
    for n, end in enumerate(ends):
        results[POSE + n] = end
