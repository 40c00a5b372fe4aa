"""Landmarks against labelled ones. Distances are percentages of the labelled eye distance."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from foveate.pipeline.geometry import Points
from foveate.pipeline.landmarks import NAMES

Landmarks = Mapping[str, complex]

IRISES = "right_iris", "left_iris"
SCORED = (
    *(f"{side}_{name}" for side in ("right", "left") for name in ("eye_outer", "eye_inner")),
    *("right_mouth_corner", "left_mouth_corner", "upper_lip", "lower_lip", "nose_tip", *IRISES),
)
SAME_FACE = 25.0  # The mean error under which a face is the labelled one; a missing point's error.


class Truth(NamedTuple):
    landmarks: Landmarks
    ibug68: Points | None = None


Outcome = tuple[Truth, Sequence[Landmarks]]
"""A picture's one labelled face, and all faces that were found in it."""


class Score(NamedTuple):
    """A figure is NaN if the labels or the faces lack its points."""

    found: float
    error: float
    raw: float
    iris: float
    irises_within_5: float
    ibug68: float
    extra: float


def named(points: Points | np.ndarray) -> Landmarks:
    """From complex points or rows of x and y, without those that were not found."""
    places = points if np.iscomplexobj(points) else points[:, 0] + 1j * points[:, 1].astype(float)
    pairs = zip(NAMES, places.tolist(), strict=False)
    return {name: place for name, place in pairs if place == place}


def eye_axis(truth: Landmarks) -> complex:
    """From the right eye's centre to the left one's, each midway between its corners."""
    right, left = (truth[f"{s}_eye_outer"] + truth[f"{s}_eye_inner"] for s in ("right", "left"))
    return (left - right) / 2


def _misses(truth: Landmarks, face: Landmarks) -> dict[str, complex]:
    """On the face's own axes, for the scored points that are labelled."""
    unit = eye_axis(truth) / 100
    return {
        name: (face[name] - truth[name]) / unit if name in face else complex(SAME_FACE)
        for name in SCORED
        if name in truth
    }


def _mean(values: Iterable[float]) -> float:
    listed = list(values)
    return math.fsum(listed) / len(listed) if listed else math.nan


def without_offset(misses: Sequence[complex] | Points) -> Points:
    """Sets and programs define a point differently, and a constant offset is no imprecision."""
    array = np.asarray(misses)
    return array - np.median(array.real, axis=0) - 1j * np.median(array.imag, axis=0)


def score(results: Iterable[Outcome]) -> Score:
    by_point: dict[str, list[complex]] = {}
    whole, pictures, found, extra, near = [], 0, 0, 0, 0
    for (truth, ibug68), faces in results:
        pictures, extra = pictures + 1, extra + len(faces)
        errors = [_mean(map(abs, _misses(truth, face).values())) for face in faces]
        if not errors or min(errors) >= SAME_FACE:
            continue
        misses = _misses(truth, face := faces[errors.index(min(errors))])
        found, extra = found + 1, extra - 1
        near += all(abs(misses.get(iris, math.inf)) <= 5 for iris in IRISES)
        for name, miss in misses.items():
            by_point.setdefault(name, []).append(miss)
        if ibug68 is not None and face.keys() >= set(NAMES[:68]):
            off = np.abs([face[name] for name in NAMES[:68]] - ibug68).mean()
            whole.append(100 * off / abs(eye_axis(truth)))
    centred = {name: np.abs(without_offset(misses)) for name, misses in by_point.items()}
    return Score(
        found=100 * found / pictures,
        error=_mean(error for errors in centred.values() for error in errors),
        raw=_mean(abs(miss) for misses in by_point.values() for miss in misses),
        iris=_mean(error for iris in IRISES for error in centred.get(iris, ())),
        irises_within_5=100 * near / pictures if IRISES[0] in by_point or not found else math.nan,
        ibug68=_mean(whole),
        extra=100 * extra / pictures,
    )
