"""All settings, as one immutable value. `default.yaml` explains each key."""

from functools import lru_cache
from typing import Annotated, Literal

from msgspec.structs import replace

from foveate.config.analysis import (
    Fraction,
    GraphSettings,
    MaxFaces,
    SearchSettings,
    Strategy,
    StructureSettings,
    TrackingSettings,
)
from foveate.config.checking import Section
from foveate.config.live import CameraSettings, KioskSettings, LiveSettings
from foveate.config.provenance import NOT_IN_RESULTS


class Settings(Section, frozen=True):
    strategy: Strategy = "fitted"
    max_faces: MaxFaces | None = None
    min_confidence: Fraction = 0.5
    rotate: Literal[0, 90, 180, 270] = 0
    search: SearchSettings = SearchSettings()
    graphs: GraphSettings = GraphSettings()
    structure: StructureSettings = StructureSettings()
    tracking: TrackingSettings = TrackingSettings()
    camera: Annotated[CameraSettings, NOT_IN_RESULTS] = CameraSettings()
    live: Annotated[LiveSettings, NOT_IN_RESULTS] = LiveSettings()
    kiosk: Annotated[KioskSettings, NOT_IN_RESULTS] = KioskSettings()


@lru_cache(maxsize=16)
def completed(settings: Settings, max_faces: int, eye_fraction: float | None = None) -> Settings:
    """The settings, with these for `max_faces` and `search.min_eye_fraction` where not set."""
    search = settings.search
    if search.min_eye_fraction is None:
        search = replace(search, min_eye_fraction=eye_fraction)
    return replace(settings, max_faces=settings.max_faces or max_faces, search=search)
