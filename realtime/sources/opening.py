"""From what a user names as SOURCE to the source itself."""

import os
import re
from pathlib import Path

from foveate.config import Settings
from foveate.config.errors import FoveateError
from foveate.realtime.sources.address import is_url, may_hold_secrets, public
from foveate.realtime.sources.camera import Camera
from foveate.realtime.sources.feed import Feed
from foveate.realtime.sources.live import LiveSource
from foveate.realtime.sources.paced import PacedFile
from foveate.realtime.sources.reconnecting import Reconnecting
from foveate.realtime.sources.stream import Stream

SourceName = int | str | os.PathLike[str] | None

_LIKE_A_FILE = re.compile(r"[/\\]|\.[A-Za-z]\w{1,3}$")


def open_source(
    source: SourceName, settings: Settings, *, loop: bool = False, patient: bool = False
) -> LiveSource:
    """Open a camera by number, name or device path, a URL, or a file; None is the usual camera.

    Args:
        loop: play a file again and again.
        patient: wait for a camera or stream that is not there yet, instead of raising.
    """
    timeout, rotate = settings.live.timeout, settings.rotate
    name = None if source is None else str(source)
    feed: Feed
    if name is None or name.isdecimal():
        feed = Camera(None if name is None else int(name), settings.camera, timeout, rotate)
    elif is_url(name):
        feed = Stream(name, timeout, rotate, settings.live.certificate)
    elif os.path.isfile(path := Path(name).expanduser()):  # noqa: PTH113  It never raises.
        return PacedFile(path, rotate=rotate, loop=loop)
    elif may_hold_secrets(name) and not name.startswith("/dev/"):
        raise FoveateError(
            f"there is no such file, and a URL needs its scheme, as in rtsp://{public(name)}"
        )
    elif _LIKE_A_FILE.search(name) and not name.startswith("/dev/"):
        return PacedFile(path)  # It fails, and says why.
    else:
        feed = Camera(name, settings.camera, timeout, rotate)
    return Reconnecting(feed, timeout, patient=patient, loop=loop)
