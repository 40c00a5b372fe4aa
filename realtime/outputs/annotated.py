"""A video or a picture with the overlay drawn on it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from foveate.config.live import Style
from foveate.realtime.drawing.overlay import draw
from foveate.realtime.frames import Result
from foveate.realtime.outputs.h264 import H264Encoder
from foveate.realtime.outputs.lines import unwritable
from foveate.realtime.outputs.sound import add_sound
from foveate.realtime.sources.sequence import FrameSequence
from foveate.realtime.sources.video import VideoFile


def _annotated(result: Result, style: Style) -> NDArray[np.uint8]:
    """Draws on a copy: the tracker, and the other outputs, may still look at the frame."""
    image = result.frame.image
    return draw(image.copy(), result.faces, style) if result.faces else image


class AnnotatedVideo:
    """H.264, with the sound and timing of `original`; without one, it begins at its first frame.

    `style` is asked for each frame.
    """

    def __init__(
        self,
        path: str | Path,
        style: Callable[[], Style],
        original: VideoFile | FrameSequence | None = None,
    ) -> None:
        self._style, self._original = style, original
        self._start = original.start if original else None
        if original:
            sound = partial(add_sound, original) if isinstance(original, VideoFile) else None
            self._encoder = H264Encoder(path, original.interval, sound)
        else:
            self._encoder = H264Encoder(path)

    def write(self, result: Result) -> None:
        if self._start is None:
            self._start = result.frame.time
        self._encoder.write(_annotated(result, self._style()), result.frame.time - self._start)

    def close(self) -> None:
        self._encoder.close(self._original.last_interval if self._original else None)


class AnnotatedPicture:
    """In the format that the name's ending tells."""

    def __init__(self, path: Path, style: Style) -> None:
        self._path, self._style = path, style

    def write(self, result: Result) -> None:
        save_picture(self._path, _annotated(result, self._style))

    def close(self) -> None:
        """Nothing stays open."""


def save_picture(path: Path, image: NDArray[np.uint8]) -> None:
    """`cv2.imwrite` gives no reason for a failure, and on Windows garbles names beyond ASCII."""
    try:
        encoded, data = cv2.imencode(path.suffix.lower(), image)
        if not encoded:
            raise OSError("the picture is too large for this format")
        path.write_bytes(data.tobytes())
    except OSError as error:
        raise unwritable(path, error) from None
