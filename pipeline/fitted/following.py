"""All stages on a known face in one compiled call, so that the GIL changes hands only once."""

from typing import NamedTuple, cast

import numpy as np

from foveate.pipeline.detection import Detection
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.fitted.face_fit import fit_face
from foveate.pipeline.fitted.fine_fit import EyeReport, fit_fine
from foveate.pipeline.fitted.model import HeldModel
from foveate.pipeline.fitted.rough_fit import fit_rough, search_region
from foveate.pipeline.geometry import Points, sigmoid
from foveate.pipeline.graphs.matching import Match
from foveate.pipeline.jit.compiler import kernel
from foveate.pipeline.jit.held import Held

GRAPH_WEIGHT = 0.3  # The graph sees the same pixels as the check, more coarsely, so it counts less.
TRACKED_THRESHOLD = 0.5  # The evidence, in log-odds, at which a tracked face has confidence ½.
NOT_NEW = cast(bool, np.False_)  # For a literal False, `fit_rough` would be compiled again.


class FollowReport(NamedTuple):
    """What an observer is shown."""

    match: Match
    right: EyeReport
    left: EyeReport


@kernel
def follow_face(
    held: Held[HeldModel],
    picture: Picture,
    predicted: Points,
    size: float,
    face_steps: int,
    eye_steps: int,
    regress: bool,
    follow_edges: bool,
    observed: bool,
) -> tuple[Detection, FollowReport | None]:
    """What is found near a predicted shape; its confidence says whether that is a face."""
    rough, face, fine = held.value
    shapes, region = rough.value.shape, search_region(size)
    shape, match, matched = fit_rough(rough, picture, predicted, region, NOT_NEW, face_steps)
    check = fit_face(face, shapes, picture, shape)
    confidence = sigmoid(check.evidence + GRAPH_WEIGHT * matched - TRACKED_THRESHOLD)
    found, right, left = fit_fine(
        fine, shapes, picture, shape, check, confidence, eye_steps, regress, follow_edges
    )
    report = None
    if observed:
        report = FollowReport(match, right, left)
    return found, report
