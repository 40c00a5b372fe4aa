"""Recording a live run, with its overlay."""

from pathlib import Path

from foveate.config.live import Style
from foveate.realtime.drawing.overlay import draw
from foveate.realtime.outputs.background import Background
from foveate.realtime.outputs.base import Result
from foveate.realtime.outputs.h264 import H264Encoder

# Pictures that may wait for the encoder: few, so that closing is quick on a slow machine too.
WAITING = 6


class _Film:
    def __init__(self, path: str | Path, style: Style) -> None:
        self.style = style
        self._encoder = H264Encoder(path)
        self._start: float | None = None

    def write(self, result: Result) -> None:
        self._start = result.frame.time if self._start is None else self._start
        picture = draw(result.frame.image.copy(), result.faces, self.style)
        self._encoder.write(picture, result.frame.time - self._start)

    def close(self) -> None:
        self._encoder.close()


class Recorder(Background):
    """Encodes on a thread of its own, which skips pictures if it falls behind and is `lossy`.

    Every picture keeps its true time.
    """

    def __init__(self, path: str | Path, style: Style, *, lossy: bool = True) -> None:
        self.path = path
        self._film = _Film(path, style)
        super().__init__(self._film, WAITING, lossy=lossy)

    def restyle(self, style: Style) -> None:
        self._film.style = style
