"""What a strategy knows of one face in one picture."""

from typing import NamedTuple

from foveate.pipeline.geometry import Floats, Points


class Detection(NamedTuple):
    """Arrays have one element for each of `landmarks.POINTS`, and none of them is NaN.

    Attributes:
        shape: in the frame's pixels.
        centre, axis: where the mean face fits it best. The axis runs from the right eye to the
            left one, and its length shrinks little when the head turns.
        confidence: from 0 to 1, that this is a face.
        point_confidence: from 0 to 1; under a half for a point that is hidden or out of the frame.
        eyes_visible: the right one and the left one.
        depth: away from the camera, in lengths of the axis, around 0.
        embedding: the face's appearance, of unit length, so that a dot product compares two.
        missing: the points that were not found. The mean head stands in for them.
    """

    shape: Points
    centre: complex
    axis: complex
    confidence: float
    point_confidence: Floats
    eyes_visible: tuple[bool, bool]
    depth: Floats
    embedding: Floats
    missing: tuple[int, ...] = ()
