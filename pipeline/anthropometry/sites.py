"""The places that are measured between: landmarks, moved to where people put them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from foveate.pipeline.anthropometry.lids import SMALLEST, trace_eye
from foveate.pipeline.face import Face
from foveate.pipeline.features.windows import as_picture
from foveate.pipeline.geometry import Floats, Pixels, Points
from foveate.pipeline.landmarks import CONTOURS, INDEX
from foveate.pipeline.models import load_model

FILE = "anthropometry.npz"
SIDES = "right", "left"


class SiteOffsets(NamedTuple):
    """Fitted to human labels. Lengths are in eye distances, on the face's own axes.

    Attributes:
        offsets: (landmarks,): from each landmark to where people put it.
        gains: (5, 3): for each row of `EyeEvidence.terms`, the weights that give its correction.
        errors: (measures + 1, 2): a and b of the variance a + b / (eye distance in pixels)², for
            each measure and then for the iris's diameter.
    """

    offsets: Points
    gains: Floats
    errors: Floats


class EyeEvidence(NamedTuple):
    """A face's landmarks, and what the edges of its eyes say to them.

    Attributes:
        axis: from the right eye to the left one.
        radii: of the right iris and the left one.
        terms: (2, 5, 3). For each eye, taken as a right one: the x and y of its outer corner and of
            its inner one, and its iris's radius. For each of those: 1, the trust in edges of this
            size, and that trust times the difference that the edges make.
        paths: the stretches of lid that were followed.
    """

    points: Points
    axis: complex
    radii: Floats
    terms: Floats
    paths: list[Points]


@cache
def site_offsets() -> SiteOffsets:
    return load_model(SiteOffsets, FILE)


def corners_of(side: str) -> list[int]:
    return [INDEX[f"{side}_exocanthion"], INDEX[f"{side}_endocanthion"]]


def as_right(side: str, points: Points) -> Points:
    """Places or moves of one side as those of the right side, and back again."""
    return points if side == "right" else -points.conjugate()


def trace_eyes(frame: Pixels, face: Face) -> EyeEvidence:
    """Trace both eyes of a face whose irises show."""
    points = face.points.astype(np.float64) @ np.array([1, 1j])
    axis = complex(points[corners_of("left")].mean() - points[corners_of("right")].mean())
    radii = np.array([face.right_eye.iris_radius, face.left_eye.iris_radius], np.float32)
    terms, paths = np.ones((2, 5, 3), np.float32), []
    terms[:, :, 1:] = min(abs(axis) / SMALLEST, 1)
    for n, side in enumerate(SIDES):
        picture = as_picture(frame)._replace(mirrored=side == "left")
        own, own_axis = as_right(side, points), axis.conjugate() if picture.mirrored else axis
        lids, iris = own[list(CONTOURS[f"{side}_eye"].points)], complex(own[INDEX[f"{side}_pupil"]])
        traced = trace_eye(picture, lids, iris, float(radii[n]), own_axis)
        moves = (traced.corners - own[corners_of(side)]) / own_axis
        terms[n, :, 2] *= [*moves.view(np.float64), (traced.radius - radii[n]) / abs(axis)]
        paths += [as_right(side, path) for path in traced.paths]
    return EyeEvidence(points, axis, radii, terms, paths)


def place(evidence: EyeEvidence, model: SiteOffsets) -> tuple[Points, Floats]:
    """The landmarks as people put them, and the radii of the irises."""
    moves = model.offsets.copy()
    corrections = (evidence.terms * model.gains).sum(axis=2)
    for side, correction in zip(SIDES, corrections, strict=True):
        moves[corners_of(side)] = as_right(side, correction[0:4:2] + 1j * correction[1:4:2])
    radii = evidence.radii + abs(evidence.axis) * corrections[:, 4]
    return evidence.points + evidence.axis * moves, radii
