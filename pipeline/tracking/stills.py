"""Faces in a picture on its own."""

from foveate.config.analysis import FACES_RECORDED
from foveate.config.settings import Settings, completed
from foveate.pipeline.analysis.strategies import strategy_for
from foveate.pipeline.events import Observer
from foveate.pipeline.face import Face
from foveate.pipeline.geometry import Pixels
from foveate.pipeline.measures.portrait import portray
from foveate.pipeline.tracking.tracker import settings_with
from foveate.pipeline.windows import as_picture


def find_faces(
    picture: Pixels,
    settings: Settings | None = None,
    *,
    max_faces: int | None = None,
    observer: Observer | None = None,
) -> list[Face]:
    """The faces in a picture (uint8, BGR or grey), the largest first; ids count from 1."""
    settings = completed(settings_with(settings, max_faces), FACES_RECORDED)
    findings = strategy_for(settings).find(as_picture(picture), observer)
    findings.sort(key=lambda finding: -abs(finding.axis))
    return [portray(one, id) for id, one in enumerate(findings[: settings.max_faces], 1)]
