"""Faces in a picture on its own."""

import numpy as np

from foveate.config.analysis import FACES_RECORDED
from foveate.config.settings import Settings, completed
from foveate.pipeline.events import Observer
from foveate.pipeline.face import Face
from foveate.pipeline.features.windows import as_picture
from foveate.pipeline.signals.build import build_face
from foveate.pipeline.tracking.strategies import strategy_for
from foveate.pipeline.tracking.tracker import settings_with


def find_faces(
    picture: np.ndarray,
    settings: Settings | None = None,
    *,
    max_faces: int | None = None,
    observer: Observer | None = None,
) -> list[Face]:
    """The faces in a picture (uint8, BGR or grey), the largest first; ids count from 1."""
    settings = completed(settings_with(settings, max_faces), FACES_RECORDED)
    detections = strategy_for(settings).detect(as_picture(picture), observer)
    detections.sort(key=lambda detection: -abs(detection.axis))
    return [build_face(one, id) for id, one in enumerate(detections[: settings.max_faces], 1)]
