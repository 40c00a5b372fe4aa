"""Real-time facial landmarks by attention, elastic graphs and steerable filters.

    for frame, faces in track(0):
        cv2.imshow("faces", draw(frame, faces))

docs/api.md describes each of these names.
"""

from typing import TYPE_CHECKING, Any

from foveate.lazy import on_first_use

if TYPE_CHECKING:
    from foveate.config import Settings, load_settings
    from foveate.pipeline import Face, Tracker, find_faces, warm_up
    from foveate.realtime import draw, track

    __version__: str

__all__ = [
    "Face",
    "Settings",
    "Tracker",
    "draw",
    "find_faces",
    "load_settings",
    "track",
    "warm_up",
]

_attribute = on_first_use(
    __name__,
    dict.fromkeys(("Settings", "load_settings"), "config")
    | dict.fromkeys(("Face", "Tracker", "find_faces", "warm_up"), "pipeline")
    | dict.fromkeys(("draw", "track"), "realtime")
    | {"version": "metadata"},
)


def __getattr__(name: str) -> Any:
    return _attribute("version")() if name == "__version__" else _attribute(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
