"""Facial measurements from one picture, each with its uncertainty."""

import cmath
import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.anthropometry.sites import SIDES, place, site_offsets, trace_eyes
from foveate.pipeline.face import Face, Pose
from foveate.pipeline.geometry import Floats, Pixels, Points
from foveate.pipeline.head.mean import mean_head
from foveate.pipeline.landmarks import INDEX

IRIS_MM, IRIS_SPREAD = 11.7, 0.4 / 11.7
BEST_SCALE = 0.036  # The least uncertainty that a scale from the iris is ever given.
PUPILS_ERROR = 0.5  # Millimetres by which a pupil distance that is given may be off.
POSE_ERROR = 4.0  # Degrees: how far off the head's turn may be, when it is corrected for.


class Definition(NamedTuple):
    """A measure between two landmarks.

    A length is the straight line, a height its part along the face's midline, and a slant its angle
    to the line of the eyes. An index is the length as a percentage of the outer canthal distance.
    """

    kind: Literal["length", "height", "slant", "index"]
    start: str
    end: str

    @property
    def unit(self) -> str:
        return {"slant": "degrees", "index": "%"}.get(self.kind, "mm")


def _across(name: str) -> Definition:
    return Definition("length", f"right_{name}", f"left_{name}")


MEASURES: dict[str, Definition] = {
    "intercanthal_distance": _across("endocanthion"),
    "outer_canthal_distance": _across("exocanthion"),
    "interpupillary_distance": _across("pupil"),
    "canthal_index": _across("endocanthion")._replace(kind="index"),
    **{
        f"{side}_palpebral_fissure_{whole.kind}": Definition(
            whole.kind, f"{side}_{whole.start}", f"{side}_{whole.end}"
        )
        for side in SIDES
        for whole in (
            Definition("length", "endocanthion", "exocanthion"),
            Definition("height", "palpebrale_superius", "palpebrale_inferius"),
            Definition("slant", "endocanthion", "exocanthion"),
        )
    },
    "nose_width": _across("alare"),
    "philtrum_length": Definition("height", "subnasale", "labiale_superius"),
    "mouth_width": _across("cheilion"),
    "upper_lip_height": Definition("height", "labiale_superius", "stomion_superius"),
    "lower_lip_height": Definition("height", "stomion_inferius", "labiale_inferius"),
}
SITES = sorted({INDEX[name] for measure in MEASURES.values() for name in measure[1:]})


class Value(NamedTuple):
    """`uncertainty` is one standard deviation, in the same unit."""

    value: float
    unit: str
    uncertainty: float


class Measurement(NamedTuple):
    """The measures of one face in one picture, and in its pixels what they were taken from.

    Attributes:
        sites: the landmarks as they were measured between, in the order of `landmarks.NAMES`.
        radii: of the right iris and the left one.
        paths: the stretches of lid that were followed.
    """

    values: dict[str, Value]
    sites: Points
    radii: Floats
    paths: list[Points]


def from_front(sites: Points, axis: complex, pose: Pose) -> Points:
    """Undo the head's turn, taking depths from the mean head; gives eye distances, eyes level."""
    yaw, pitch, roll = map(math.radians, pose)
    flat = sites * cmath.exp(-1j * roll) / abs(axis)
    depth = mean_head()[: len(sites), 2] / math.cos(yaw)
    y = (flat.imag - depth * math.sin(pitch)) / math.cos(pitch)
    x = (flat.real - math.sin(yaw) * (y * math.sin(pitch) - depth * math.cos(pitch))) / math.cos(
        yaw
    )
    front = x + 1j * y
    eyes = sum(
        front[INDEX[f"left_{name}"]] - front[INDEX[f"right_{name}"]]
        for name in ("endocanthion", "exocanthion")
    )
    return front * abs(eyes) / eyes


def take(front: Points) -> NDArray[np.float64]:
    """Each of `MEASURES` on a face seen from the front; lengths are in the unit of its points."""
    outer = abs(front[INDEX["left_exocanthion"]] - front[INDEX["right_exocanthion"]])
    values = []
    for kind, start, end in MEASURES.values():
        span = front[INDEX[end]] - front[INDEX[start]]
        slant = math.degrees(math.atan2(-span.imag, abs(span.real)))
        kinds = {"length": abs(span), "height": max(span.imag, 0.0), "slant": slant}
        values.append(kinds.get(kind, 100 * abs(span) / outer))
    return np.array(values)


def measure_face(frame: Pixels, face: Face, pupil_distance: float | None = None) -> Measurement:
    """Measure a face against which `suitability.rejection` has none.

    The scale comes from `pupil_distance`, in millimetres, or else from the irises.
    """
    pose, gazes = face.pose, (face.right_eye.gaze, face.left_eye.gaze)
    if pose is None or gazes[0] is None or gazes[1] is None:
        raise ValueError("a face can be measured only if its pose and both irises are known")
    model, evidence = site_offsets(), trace_eyes(frame, face)
    sites, radii = place(evidence, model)
    size = abs(evidence.axis)
    values = take(from_front(sites, evidence.axis, pose))
    *variances, iris_variance = model.errors @ [1, size**-2]
    for angle in ("yaw", "pitch"):
        further = getattr(pose, angle) + math.copysign(POSE_ERROR, getattr(pose, angle))
        turned = take(from_front(sites, evidence.axis, pose._replace(**{angle: further})))
        variances += (turned - values) ** 2

    pupils = list(MEASURES).index("interpupillary_distance")
    if pupil_distance is None:
        iris = radii.sum() / size / math.cos(math.radians((gazes[0].yaw + gazes[1].yaw) / 2))
        scale = IRIS_MM / iris
        doubt = max(math.hypot(IRIS_SPREAD, math.sqrt(iris_variance) / iris), BEST_SCALE)
    else:
        scale, given = pupil_distance / values[pupils], PUPILS_ERROR / pupil_distance
        doubt = math.hypot(given, math.sqrt(variances[pupils]) / values[pupils])

    results = {}
    for (name, measure), value, variance in zip(MEASURES.items(), values, variances, strict=True):
        error = math.sqrt(variance)
        if measure.unit == "mm":
            value, error = scale * value, scale * math.hypot(error, doubt * value)
        results[name] = Value(float(value), measure.unit, float(error))
    if pupil_distance is not None:
        results["interpupillary_distance"] = Value(pupil_distance, "mm", PUPILS_ERROR)
    return Measurement(results, sites, radii, evidence.paths)
