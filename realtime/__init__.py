"""All that touches the world. For a loop of one's own: `track` and `draw`.

Both are imported on first use, so that the command line starts without OpenCV or Numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

from foveate.lazy import on_first_use
from foveate.realtime.system import missing_library

if TYPE_CHECKING:
    from foveate.realtime.drawing.overlay import draw
    from foveate.realtime.runner.loop import track

__all__ = ["draw", "track"]

_attribute = on_first_use(__name__, {"draw": "drawing.overlay", "track": "runner.loop"})


def __getattr__(name: str) -> Any:
    if name in __all__:
        try:
            importlib.import_module("cv2")  # Its windows hang if PyAV was imported first.
        except ImportError as error:
            if advice := missing_library(error):
                raise ImportError(advice) from None
            raise
    return _attribute(name)
