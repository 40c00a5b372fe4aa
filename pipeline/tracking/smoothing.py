"""Steadying a track: the head's motion and the face's shape are smoothed apart, by true time.

The shape that is held is first laid on the new one, which takes the head's motion out. Then each
part of the face, and the head's shift and its turn, follow what is left: slowly while that looks
like the track's own noise, and at once when it stands out, as a blink or a word does.
"""

import math

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.detection import Detection
from foveate.pipeline.geometry import Floats, Points, align, dot
from foveate.pipeline.jit.compiler import loop
from foveate.pipeline.landmarks import POINTS

# The parts, each with its weight in the head's motion. A point belongs to the first that it names.
PARTS = {
    ("nos", "nasion"): 1.0,
    ("_eye_",): 2.0,
    ("jaw", "chin"): 0.15,
    ("right_brow",): 0.5,
    ("left_brow",): 0.5,
    ("right_upper_lid", "right_lower_lid"): 0.3,
    ("left_upper_lid", "left_lower_lid"): 0.3,
    ("iris", "rim"): 0.3,
    ("lower_lip",): 0.3,
    ("lip", "mouth"): 0.5,
}
NOSE, CORNERS, FIRST_QUICK = 0, 1, 5
DEPTH, SHIFT, TURN = range(len(PARTS), len(PARTS) + 3)
COUNT = len(POINTS)
PART_OF = [[any(word in name for word in words) for words in PARTS].index(True) for name in POINTS]
WEIGHTS = np.array(list(PARTS.values()))[PART_OF]
# What is followed: the points, their depths, and the head's shift and turn; each in its group.
GROUP_OF = np.array([*PART_OF, *[DEPTH] * COUNT, SHIFT, TURN])
SHARE = 1 / np.bincount(GROUP_OF)

# Seconds: over which noise is averaged away, a drift is summed, an alert fades, noise is learnt.
CALM, DRIFTING, FADING, LEARNING = 1.0, 0.12, 0.12, 1.0
# Noise is a mean square, in eye distances. A frame can raise it by so little that motion does not.
LEAST_NOISE, FIRST_NOISE, MOST_NOISE, MOST_RISE = 1e-7, 0.004**2, 0.008**2, 1.5
# Over the noise of nose and eye corners: that of the head, and the most of lids, irises and lips.
HEAD_NOISE, QUICK_NOISE = 0.2, 1.2
JUMP_STANDS_OUT, DRIFT_STANDS_OUT = 14.0, 4.0  # Over the noise.

STATE, SHOWN, MISS, REST, DRIFT = range(5)  # The rows of `values`.
NOISE, ALERT, GAIN, JUMPED, CHANGED, DRIFTED = range(6)  # The rows of `groups`.


@loop
def _choose_gains(step: float, age: float, values: Points, groups: NDArray[np.float64]) -> None:
    """For each group, the share of its misses that it follows in this frame."""
    for group in range(len(SHARE)):
        groups[JUMPED, group] = groups[CHANGED, group] = groups[DRIFTED, group] = 0
    drifting = 1 - math.exp(-step / DRIFTING)
    for n in range(len(GROUP_OF)):
        group, miss = GROUP_OF[n], values[MISS, n]
        change, drift = miss - values[REST, n], (1 - drifting) * values[DRIFT, n] + drifting * miss
        values[DRIFT, n] = drift
        groups[JUMPED, group] += SHARE[group] * dot(miss, miss)
        groups[CHANGED, group] += SHARE[group] * dot(change, change)
        groups[DRIFTED, group] += SHARE[group] * dot(drift, drift)
    learning, calm = step / (step + min(age, LEARNING)), step / (step + min(age, CALM))
    for group in range(len(SHARE)):
        firm, noise = groups[NOISE, NOSE] + groups[NOISE, CORNERS], groups[NOISE, group]
        noise += learning * (min(groups[CHANGED, group] / 2, MOST_RISE * noise) - noise)
        noise = min(max(noise, LEAST_NOISE), MOST_NOISE)
        if group >= SHIFT:
            noise = HEAD_NOISE * firm
        elif FIRST_QUICK <= group < DEPTH:
            noise = min(noise, QUICK_NOISE * firm)
        jumped, drifted = groups[JUMPED, group], groups[DRIFTED, group]
        odds = (max(jumped / JUMP_STANDS_OUT, drifted / DRIFT_STANDS_OUT) / noise) ** 4
        alert = max(odds / (1 + odds), groups[ALERT, group] * math.exp(-step / FADING))
        groups[NOISE, group], groups[ALERT, group] = noise, alert
        groups[GAIN, group] = calm + (1 - calm) * alert


@loop
def _steady(
    shape: Points,
    depth: Floats,
    confidence: Floats,
    size: float,
    step: float,
    age: float,
    weights: Floats,
    values: Points,
    groups: NDArray[np.float64],
) -> None:
    """Smooth `shape` and `depth` in place. Misses are in eye distances, of `size` pixels."""
    state, shown = values[STATE, :COUNT], values[SHOWN, :COUNT]
    mass, centre = 0.0, 0j
    for n in range(COUNT):
        # Hidden points count little, and so do those of a part that has just moved on its own.
        trust = min(confidence[n], 0.6) ** 2 * (1 - groups[ALERT, GROUP_OF[n]])
        weights[n] = WEIGHTS[n] * (trust + 0.02)
        mass, centre = mass + weights[n], centre + weights[n] * shape[n]
    centre *= 1 / mass
    axis, origin = align(state, shape, weights)
    for n in range(COUNT):
        state[n] = axis * state[n] + origin
        values[MISS, n] = (shape[n] - state[n]) * (1 / size)
        values[MISS, COUNT + n] = depth[n] - values[STATE, COUNT + n].real
    axis, origin = align(state, shown, weights)
    values[MISS, -2], values[MISS, -1] = (centre - axis * centre - origin) * (1 / size), 1 - axis

    _choose_gains(step, age, values, groups)
    for n in range(len(GROUP_OF)):
        values[REST, n] = (1 - groups[GAIN, GROUP_OF[n]]) * values[MISS, n]
    for n in range(COUNT):
        state[n] = shape[n] - size * values[REST, n]
        shown[n] = state[n] - size * values[REST, -2] - values[REST, -1] * (state[n] - centre)
        shape[n], depth[n] = shown[n], depth[n] - values[REST, COUNT + n].real
        values[STATE, COUNT + n] = depth[n]


class Smoother:
    """Steadies the shape and depth of one track's detections, whose times strictly increase."""

    def __init__(self) -> None:
        self._weights = np.empty(COUNT, np.float32)
        self._values = np.zeros((DRIFT + 1, len(GROUP_OF)), np.complex128)
        self._groups = np.zeros((DRIFTED + 1, len(SHARE)))
        self._missing: tuple[int, ...] = ()
        self._began: float | None = None
        self._time = 0.0

    def update(self, detection: Detection, time: float) -> Detection:
        step, self._time = time - self._time, time
        if self._began is None or detection.missing != self._missing:
            self._began, self._missing = time, detection.missing
            self._values[:], self._groups[:] = 0, 0
            self._values[STATE, :COUNT] = self._values[SHOWN, :COUNT] = detection.shape
            self._values[STATE, COUNT:-2], self._groups[NOISE] = detection.depth, FIRST_NOISE
            return detection
        shape, depth = detection.shape.copy(), detection.depth.copy()
        state = step, time - self._began, self._weights, self._values, self._groups
        _steady(shape, depth, detection.point_confidence, abs(detection.axis), *state)
        return detection._replace(shape=shape, depth=depth)
