"""Recording a live run with its overlay, switched by a key."""

import threading
from pathlib import Path

from foveate.config.errors import FoveateError
from foveate.config.live import Style
from foveate.realtime.frames import Result
from foveate.realtime.outputs.base import Output
from foveate.realtime.outputs.table import OutputOptions, open_live
from foveate.realtime.viewer.snapshots import new_file


class RecordButton:
    """An output that records while it is switched on.

    Args:
        style: of the overlay. It may be changed at any time.
        path: start at once, into this file. Later recordings get a name of their own.
    """

    def __init__(self, style: Style, path: Path | None = None) -> None:
        self.style = style
        self._path, self._lock = path, threading.Lock()
        self._video = None if path is None else self._open(path)

    @property
    def recording(self) -> bool:
        return self._video is not None

    def press(self) -> str:
        """Start or stop, and say what happened."""
        if self.recording:
            self.close()
            return f"saved {self._path}"
        try:
            self._path = new_file(".mp4")
            self._video = self._open(self._path)
        except FoveateError as error:
            return str(error)
        return f"recording to {self._path}"

    def write(self, result: Result) -> None:
        with self._lock:
            if self._video is not None:
                self._video.write(result)

    def close(self) -> None:
        with self._lock:
            video, self._video = self._video, None
        if video is not None:
            video.close()

    def _open(self, path: Path) -> Output:
        return open_live("video", path, OutputOptions(style=lambda: self.style))
