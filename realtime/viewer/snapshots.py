"""Files that a key press makes in the current folder."""

import itertools
import time
from pathlib import Path

import cv2

from foveate.realtime.drawing.paint import Image
from foveate.realtime.outputs.lines import unwritable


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
