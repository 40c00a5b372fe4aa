"""Snapshots and recordings made by a key press, in the current folder."""

import itertools
import threading
import time
from pathlib import Path

import cv2

from foveate.config.errors import FoveateError
from foveate.config.live import Style
from foveate.realtime.drawing.paint import Image
from foveate.realtime.outputs.base import Result
from foveate.realtime.outputs.lines import unwritable
from foveate.realtime.outputs.recorder import Recorder


def new_file(suffix: str, stem: str | None = None) -> Path:
    """An empty file, by default named after the time. It never replaces another."""
    stem = stem or time.strftime("foveate-%Y%m%d-%H%M%S")
    for repeat in itertools.count(1):
        path = Path(stem + (f"-{repeat}" if repeat > 1 else "") + suffix)
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        except OSError as error:
            raise unwritable(path, error) from None
        break
    return path


def save_snapshot(picture: Image) -> Path:
    path = new_file(".png")
    try:
        path.write_bytes(cv2.imencode(".png", picture)[1].tobytes())
    except OSError as error:
        raise unwritable(path, error) from None
    return path


class RecordButton:
    """An output that records while it is switched on.

    Args:
        path: start at once, into this file. Later recordings get a name of their own.
    """

    def __init__(self, style: Style, path: str | Path | None = None) -> None:
        self._style = style
        self._recorder = None if path is None else Recorder(path, style)
        self._lock = threading.Lock()

    @property
    def recording(self) -> bool:
        return self._recorder is not None

    def restyle(self, style: Style) -> None:
        self._style = style
        if (recorder := self._recorder) is not None:
            recorder.restyle(style)

    def press(self) -> str:
        """Start or stop, and say what happened."""
        if (recorder := self._recorder) is not None:
            self.close()
            return f"saved {recorder.path}"
        try:
            self._recorder = Recorder(new_file(".mp4"), self._style)
        except FoveateError as error:
            return str(error)
        return f"recording to {self._recorder.path}"

    def write(self, result: Result) -> None:
        with self._lock:
            if self._recorder is not None:
                self._recorder.write(result)

    def close(self) -> None:
        with self._lock:
            recorder, self._recorder = self._recorder, None
        if recorder is not None:
            recorder.close()
