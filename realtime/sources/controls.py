"""What a camera is asked for, and putting back what would outlive the program."""

import logging
from typing import NamedTuple

import cv2

from foveate.config.live import CameraSettings
from foveate.realtime.sources import devices

log = logging.getLogger(__name__)

MJPG = cv2.VideoWriter.fourcc(*"MJPG")
# With a single buffer many drivers skip every other frame; reading without pause keeps two empty.
BUFFERS = 2


class Control(NamedTuple):
    """A setting, its property, the property that makes it automatic, and that one's two values."""

    name: str
    value: int
    switch: int
    manual: int
    automatic: int


def _controls() -> tuple[Control, Control]:
    modes = (1, 3) if devices.BACKEND == cv2.CAP_V4L2 else (0, 1)
    return (
        Control("exposure", cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTO_EXPOSURE, *modes),
        Control("focus", cv2.CAP_PROP_FOCUS, cv2.CAP_PROP_AUTOFOCUS, 0, 1),
    )


class Controls:
    """One camera's. What it had before is read once: after a hang, it still has ours."""

    def __init__(self, settings: CameraSettings) -> None:
        self._settings = settings
        self._before: dict[Control, tuple[float, float]] = {}

    def apply(self, capture: cv2.VideoCapture) -> None:
        settings = self._settings
        size = [
            (cv2.CAP_PROP_FRAME_WIDTH, settings.width),
            (cv2.CAP_PROP_FRAME_HEIGHT, settings.height),
        ]
        coding, rate = (cv2.CAP_PROP_FOURCC, MJPG), (cv2.CAP_PROP_FPS, settings.rate)
        # V4L2 offers sizes and rates by format; DirectShow forgets the format when given either.
        directshow = devices.BACKEND == cv2.CAP_DSHOW
        requests = [rate, *size, coding] if directshow else [coding, *size, rate]
        for request in [*requests, (cv2.CAP_PROP_BUFFERSIZE, BUFFERS)]:
            capture.set(*request)
        for control in _controls():
            if (wanted := getattr(settings, control.name)) is not None:
                if control not in self._before:
                    self._before[control] = capture.get(control.switch), capture.get(control.value)
                capture.set(control.switch, control.manual)
                if not capture.set(control.value, wanted):
                    log.warning("the camera does not take camera.%s", control.name)

    def restore(self, capture: cv2.VideoCapture) -> None:
        for control, (mode, value) in self._before.items():
            capture.set(control.value, value)
            # DirectShow does not tell the mode, and cameras come set to automatic.
            unknown = mode < 0 or (devices.BACKEND == cv2.CAP_DSHOW and mode > 1)
            capture.set(control.switch, control.automatic if unknown else mode)
