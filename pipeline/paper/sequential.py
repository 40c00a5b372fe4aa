"""The sequential search of a whole face (Attentive Processing Strategy, section 4)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.windows import Picture
from foveate.pipeline.geometry import Points
from foveate.pipeline.landmarks import POINTS, other_side
from foveate.pipeline.paper.edge_field import Part, Trace, face_fields
from foveate.pipeline.paper.eye_search import search_eye
from foveate.pipeline.paper.mouth_search import search_mouth, search_nose
from foveate.pipeline.structure.shape import numbers

IRISES = numbers("right_iris", "left_iris")


class Anatomy(NamedTuple):
    """The model knowledge, in a face's own coordinates (see `edge_field`), for each of `POINTS`.

    Attributes:
        usual: the mean face.
        offsets: where a landmark lies from the edge that marks it.
    """

    usual: Points
    offsets: Points


def own_frame(shape: Points) -> tuple[complex, complex]:
    """The origin and the axis of a face's own coordinates."""
    right, left = shape[IRISES]
    return complex(right + left) / 2, complex(left - right)


def _mirrored(part: Part) -> Part:
    return Part(
        {other_side(name): -point.conjugate() for name, point in part.landmarks.items()},
        [Trace(kind, -points.conj()) for kind, points in part.traces],
    )


def search_face(
    anatomy: Anatomy, picture: Picture, start: Points, regions: Mapping[str, complex]
) -> tuple[Points, list[tuple[str, Trace]]]:
    """The landmarks that were found, NaN for the rest, and the edges followed in each part.

    Args:
        start: a shape with both irises, as the eye graphs placed them.
        regions: the centres of the fixations on "nose" and "mouth", as far as there are any.
    """
    origin, axis = own_frame(start)
    usual = dict(zip(POINTS, anatomy.usual.tolist(), strict=True))
    fine, coarse = face_fields(picture, origin, axis)
    parts = {
        "right": search_eye(fine, coarse, usual),
        "left": _mirrored(search_eye(fine.mirrored(), coarse.mirrored(), usual)),
    }
    centres = {name: (centre - origin) / axis for name, centre in regions.items()}
    if "nose" in centres:
        parts["nose"] = search_nose(fine, coarse, usual, centres["nose"])
    if "mouth" in centres:
        parts["mouth"] = search_mouth(coarse, usual, centres["mouth"])
    seen = {name: point for part in parts.values() for name, point in part.landmarks.items()}
    shape = np.array([seen.get(name, complex(np.nan, np.nan)) for name in POINTS])
    traces = [
        (name, Trace(kind, origin + axis * points))
        for name, part in parts.items()
        for kind, points in part.traces
    ]
    return origin + axis * (shape + anatomy.offsets), traces
