"""From a detection to a `Face`: its points and all of its signals."""

import cmath
import math

import numpy as np

from foveate.pipeline.detection import Detection
from foveate.pipeline.face import Box, Eye, Face, Gaze, Mouth, Pose
from foveate.pipeline.geometry import Floats
from foveate.pipeline.head.mean import mean_head
from foveate.pipeline.landmarks import NAMES
from foveate.pipeline.signals.history import SignalHistory
from foveate.pipeline.signals.readout import (
    BOX,
    BROW,
    EYE_READINGS,
    GAP,
    HEAD,
    IRIS_ACROSS,
    IRIS_UP,
    OPENING,
    POSE,
    RESULTS,
    SHARE,
    SMILE,
    TERMS,
    read_face,
    signal_model,
)

LANDMARKS = len(NAMES)
MOSTLY, PARTLY = 0.75, 0.35  # The share of its points that an expression needs, and the pose.
IRIS_SHOWS = 0.4  # The openness under which the lids hide too much of the iris to place it.


def _clip(value: float, least: float = 0.0) -> float:
    return least if value < least else 1.0 if value > 1 else value


def _read(detection: Detection) -> tuple[Floats, list[float]]:
    """The landmarks, NaN where they were not found, and what `read_face` makes of the shape."""
    points, results = np.empty((LANDMARKS, 2), np.float32), np.empty(RESULTS, np.float32)
    read_face(
        detection.shape,
        detection.depth,
        detection.axis,
        detection.point_confidence,
        mean_head(),
        *signal_model(),
        np.empty(TERMS, np.float32),
        points,
        results,
    )
    if detection.missing:
        points[[n for n in detection.missing if n < LANDMARKS]] = np.nan
        corner = np.nanmin(points, axis=0)
        results[BOX:] = *corner, *(np.nanmax(points, axis=0) - corner)
        results[SHARE + HEAD] = 0  # The stand-ins would pull the pose towards the front.
    return points, results.tolist()


def _gaze(pose: Pose, across: float, up: float) -> Gaze:
    """The head's turn and the eye's own, given as sines, on the picture's axes."""
    yaw = math.radians(pose.yaw) + math.asin(_clip(across, -1.0))
    pitch = math.radians(pose.pitch) + math.asin(_clip(up, -1.0))
    level = math.cos(pitch)
    way = complex(math.sin(yaw) * level, -math.sin(pitch)) * cmath.rect(1, math.radians(pose.roll))
    yaw, pitch = math.atan2(way.real, math.cos(yaw) * level), math.asin(_clip(-way.imag, -1.0))
    return Gaze(math.degrees(yaw), math.degrees(pitch))


def _eye(
    detection: Detection,
    side: int,
    read: list[float],
    pose: Pose | None,
    history: SignalHistory | None,
    time: float,
) -> Eye:
    at = side * EYE_READINGS
    brow = None
    if pose and read[SHARE + at + BROW] >= MOSTLY:
        height = read[at + BROW]
        brow = _clip(history.above_rest(side, height, time) if history else height, -1.0)
    if not detection.eyes_visible[side]:
        return Eye(False, None, None, None, brow)
    usual = history.blinks.usual[side] if history else 1.0
    openness = _clip(read[at + GAP] / usual)
    if openness < IRIS_SHOWS:
        return Eye(True, None, openness, None, brow)
    rim = LANDMARKS + 2 * side
    radius = abs(detection.shape.item(rim) - detection.shape.item(rim + 1)) / 2
    gaze = pose and _gaze(pose, read[at + IRIS_ACROSS], read[at + IRIS_UP])
    return Eye(True, radius, openness, gaze, brow)


def build_face(
    detection: Detection, id: int, history: SignalHistory | None = None, time: float = 0.0
) -> Face:
    """The face of a detection; `history` is None for a still picture."""
    if history:
        detection = history.doubt(detection, time)
    points, read = _read(detection)
    pose = Pose(*read[POSE:BOX]) if read[SHARE + HEAD] >= PARTLY else None
    count, rate, blink = 0, None, None
    if history:
        blinks = history.blinks
        if detection.eyes_visible == (True, True):
            blink = blinks.update(read[GAP], read[EYE_READINGS + GAP], time, abs(detection.axis))
        count, rate = blinks.count, blinks.rate
    return Face(
        id,
        detection.confidence,
        Box(*read[BOX:]),
        points,
        detection.point_confidence[:LANDMARKS].copy(),
        _eye(detection, 0, read, pose, history, time),
        _eye(detection, 1, read, pose, history, time),
        Mouth(
            _clip(read[OPENING]) if pose and read[SHARE + OPENING] >= MOSTLY else None,
            _clip(read[SMILE]) if pose and read[SHARE + SMILE] >= MOSTLY else None,
        ),
        pose,
        count,
        rate,
        blink,
    )
