"""A camera, through OpenCV."""

import ctypes
import os
import threading
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

import cv2
import numpy as np

from foveate.config.errors import FoveateError
from foveate.config.live import CameraSettings
from foveate.realtime.sources import devices
from foveate.realtime.sources.controls import Controls
from foveate.realtime.sources.decoding import Image, turn
from foveate.realtime.sources.devices import Device
from foveate.realtime.sources.feed import FIRST_PICTURE, RawFrame

# Seconds between reads that brought nothing new; a driver in trouble may answer at once.
RETRY = 0.01
# Seconds for which V4L2 may block in a read, and so keep the camera from being opened again.
LONGEST_READ = 1


class Camera:
    """A feed. Once a camera has given a picture, it is that very camera that is opened again."""

    kind: Literal["camera", "stream"] = "camera"
    longest_wait, closing = 2.0, LONGEST_READ + 0.5

    def __init__(
        self, wanted: int | str | None, settings: CameraSettings, timeout: float, rotate: int = 0
    ) -> None:
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(LONGEST_READ))
        self.name = "camera" if wanted is None else f"camera {wanted}"
        self.timeout, self.rotate = timeout, rotate
        self._wanted, self._settings = wanted, settings
        self._known: Device | None = None
        self._has_twin = False
        self._tries: Counter[Device] = Counter()
        self._controls: dict[object, Controls] = {}
        self._last: CameraConnection | None = None

    def open(self) -> "CameraConnection":
        present = devices.devices()
        listed = self._find(present)
        if listed is None and isinstance(self._wanted, str):
            raise devices.absent(self._wanted, present)
        # A driver may serve a camera that the system does not list.
        device = listed or Device(int(self._wanted or 0), self.name)
        self._tries[device] += 1
        capture = _open_quietly(device.number)
        if not capture.isOpened():
            capture.release()
            if self._last and not self._last.closed:  # We ourselves keep it busy.
                raise FoveateError(f"{self.name} stalled")
            if listed is None:
                raise devices.absent(self._wanted, present)
            raise devices.unusable(device, opened=False)
        controls = self._controls.setdefault(device.model, Controls(self._settings))
        controls.apply(capture)
        if not self._known:
            self._has_twin = sum(each.model == device.model for each in present) > 1
        self._last = CameraConnection(self, capture, controls, device, listed is not None)
        return self._last

    def remember(self, device: Device) -> None:
        if not self._known:
            self._known, self.name = device, device.name

    def silence(self, device: Device) -> FoveateError:
        """Why a camera that opened gives nothing."""
        if self._known:
            return FoveateError(f"{self.name} stalled")
        return devices.unusable(device, opened=True)

    def _find(self, present: list[Device]) -> Device | None:
        if (known := self._known) is None:
            if self._wanted is None:  # Cameras that are equally likely take turns.
                present = sorted(present, key=self._tries.__getitem__)
            return devices.choose(self._wanted, present)
        alike = [each for each in present if each.model == known.model]
        in_place = [each for each in alike if each.port == known.port]
        if not (found := in_place or ([] if self._has_twin else alike)):
            raise FoveateError(f"{self.name} is unplugged")
        return min(found, key=lambda each: each.number != known.number)


class CameraConnection:
    def __init__(
        self,
        camera: Camera,
        capture: cv2.VideoCapture,
        controls: Controls,
        device: Device,
        listed: bool,
    ) -> None:
        self.description, self.closed = device.name, False
        self._camera, self._capture, self._controls = camera, capture, controls
        self._device, self._listed = device, listed
        self._sample = b""
        self._checksum: int | None = None
        self._any_yet = self._spoilt = False

    def raw_frames(self, ended: threading.Event) -> Iterator[RawFrame]:
        camera, device = self._camera, self._device
        patience = (
            camera.timeout if devices.hopeless(device) else max(FIRST_PICTURE, camera.timeout)
        )
        fresh = time.perf_counter()
        while not ended.is_set():
            image = self._read()
            if image is not None and (device.virtual or not self._repeats(image)):
                if not self._any_yet:
                    self.description = self._granted(image)
                    if self._listed:
                        camera.remember(device)
                fresh, patience, self._any_yet = time.perf_counter(), camera.timeout, True
                yield RawFrame(turn(image, camera.rotate))
            elif time.perf_counter() - fresh < patience and not self._spoilt:
                ended.wait(RETRY)
            elif self._any_yet:
                raise FoveateError(f"{device.name} stalled")
            else:
                raise camera.silence(device)

    def close(self) -> None:
        if self._spoilt:
            # Its destructor would close it, even as Python exits.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._capture))
        else:
            self._controls.restore(self._capture)
            self._capture.release()
        self.closed = True

    def _read(self) -> Image | None:
        """In two steps, since DirectShow's `read` passes a black picture off for a missing one."""
        image: Any
        try:
            if not self._capture.grab():
                # On macOS, a read that timed out has freed the last picture. Another read, or
                # closing, would free it again and crash the process.
                self._spoilt = self._any_yet and devices.BACKEND == cv2.CAP_AVFOUNDATION
                return None
            succeeded, image = self._capture.retrieve()
        except cv2.error:  # As on a JPEG that was cut short.
            return None
        if not succeeded or image is None or not image.size:
            return None
        return np.asarray(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image)

    def _repeats(self, image: Image) -> bool:
        """A sensor's noise never repeats. The whole picture is read only if a sample of it does."""
        sample, checksum = self._sample, self._checksum
        self._sample = image[::24, ::24].tobytes()
        self._checksum = zlib.crc32(image.tobytes()) if self._sample == sample else None
        return checksum is not None and self._checksum == checksum

    def _granted(self, image: Image) -> str:
        # DirectShow tells the rate that was asked for.
        rate = 0 if devices.BACKEND == cv2.CAP_DSHOW else self._capture.get(cv2.CAP_PROP_FPS)
        code = (int(self._capture.get(cv2.CAP_PROP_FOURCC)) % 2**32).to_bytes(4, "little")
        return (
            f"{self._device.name}: {image.shape[1]}×{image.shape[0]}"
            + (f" at {rate:.4g} frames a second" if rate > 0 else "")
            + (f", {code.decode()}" if code.isalnum() else "")
        )


def _open_quietly(number: int) -> cv2.VideoCapture:
    """OpenCV's own warnings name neither the cause nor a remedy."""
    logs: Any = getattr(cv2.utils, "logging", cv2)  # They moved there in OpenCV 4.13.
    level = logs.setLogLevel(0)
    try:
        return cv2.VideoCapture(number, devices.BACKEND)
    finally:
        logs.setLogLevel(level)
