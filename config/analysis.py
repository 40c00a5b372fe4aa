"""The settings that decide which faces are found and where their landmarks lie."""

from typing import Annotated, Literal

from msgspec import Meta

from foveate.config.checking import Section

Fraction = Annotated[float, Meta(ge=0, le=1)]
Area = tuple[Fraction, Fraction, Fraction, Fraction]
"""Left, top, width and height, as fractions of the upright, unmirrored frame."""

Strategy = Literal["fitted", "paper"]
MOST_FACES = 4096
MaxFaces = Annotated[int, Meta(ge=1, le=MOST_FACES)]
Steps = Annotated[int, Meta(ge=0, le=100_000)]

# What holds where `max_faces` and `search.min_eye_fraction` are not set.
FACES_LIVE, FACES_RECORDED = 8, 256
EYE_FRACTION_IN_VIDEO = 0.02


class SearchSettings(Section, frozen=True):
    min_eye_distance: Annotated[float, Meta(ge=8, le=10_000)] = 12.0
    min_eye_fraction: Fraction | None = None
    region: Area = (0.0, 0.0, 1.0, 1.0)
    ignore: tuple[Area, ...] = ()
    anticipation: bool = True


class GraphSettings(Section, frozen=True):
    face: bool = True
    eye: bool = True
    steps: Steps = 150
    tracking_steps: Steps = 36


class StructureSettings(Section, frozen=True):
    follow_edges: bool = True


class TrackingSettings(Section, frozen=True):
    smoothing: bool = True
    memory: Annotated[float, Meta(ge=0, le=3600)] = 2.0
