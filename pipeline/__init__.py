"""Pictures in, faces out: no threads, windows or clock.

Its names are imported on first use, since they bring in NumPy and Numba.
"""

from typing import TYPE_CHECKING

from foveate.lazy import on_first_use

if TYPE_CHECKING:
    from foveate.pipeline.face import Face
    from foveate.pipeline.tracking.stills import find_faces
    from foveate.pipeline.tracking.tracker import Tracker
    from foveate.pipeline.warming import warm_up

__all__ = ["Face", "Tracker", "find_faces", "warm_up"]

__getattr__ = on_first_use(
    __name__,
    {
        "Face": "face",
        "Tracker": "tracking.tracker",
        "find_faces": "tracking.stills",
        "warm_up": "warming",
    },
)
