"""Which cameras there are, which one is meant, and why one does not open."""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from foveate.config.errors import FoveateError
from foveate.realtime.sources.feed import NoPermission

# On Windows DirectShow: Media Foundation can take 12 s to open, and leaves virtual cameras blank.
BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)

_VIRTUAL = re.compile(r"virtual|\bobs\b", re.IGNORECASE)
_RIBBON = re.compile(r"unicam|rp1-cfe|pispbe|bcm2835|rpivid|rpi-hevc")
_SECOND_BEST = re.compile(r"\bIR\b|infrared|iphone|desk view", re.IGNORECASE)
_CONSENT = r"Software\Microsoft\Windows\CurrentVersion\CapabilityAccessManager\ConsentStore\webcam"


class Device(NamedTuple):
    """A camera. Its `number` may change when it is plugged in again; `model` and `port` do not."""

    number: int
    name: str
    path: str = ""
    vendor: int | None = None
    product: int | None = None
    port: str = ""

    @property
    def model(self) -> tuple[str, int | None, int | None]:
        return self.name, self.vendor, self.product

    @property
    def virtual(self) -> bool:
        """Whether a program makes its pictures, which may then stand still for good reason."""
        return bool(_VIRTUAL.search(self.name)) or (bool(self.path) and not self.port)


def devices() -> list[Device]:
    return sorted(
        Device(each.index, each.name or "", each.path or "-", each.vid, each.pid, _port(each.path))
        for each in enumerate_cameras(BACKEND)
    )


def _port(path: str | None) -> str:
    if sys.platform != "linux" or not path:
        return path or ""
    link = Path("/sys/class/video4linux", Path(path).name, "device")
    return str(link.resolve()) if link.exists() else ""


def choose(wanted: int | str | None, present: list[Device]) -> Device | None:
    """The camera with a number, a device path or a part of a name; for None, the likeliest."""
    if wanted is None:
        return min(present, key=_unlikeliness, default=None)
    if isinstance(wanted, int):
        return next((each for each in present if each.number == wanted), None)
    found = (
        [each for each in present if each.path in (wanted, os.path.realpath(wanted))]
        or [each for each in present if wanted.casefold() == each.name.casefold()]
        or [each for each in present if wanted.casefold() in each.name.casefold()]
    )
    if len({each.name for each in found}) > 1:
        raise FoveateError(f"'{wanted}' fits several cameras: {_listing(found)}")
    return found[0] if found else None


def _unlikeliness(device: Device) -> tuple[bool, bool, bool]:
    name = device.name
    return bool(_RIBBON.search(name)), device.virtual, bool(_SECOND_BEST.search(name))


def _listing(present: list[Device]) -> str:
    return ", ".join(f"{each.number} ({each.name})" for each in present)


def absent(wanted: int | str | None, present: list[Device]) -> FoveateError:
    missing = "no camera found" if wanted is None else f"there is no camera or file '{wanted}'"
    if present:
        return FoveateError(f"{missing}; choose one of {_listing(present)}")
    return FoveateError(f"{missing}: plug a camera in, name a video file, or try `foveate demo`")


def hopeless(device: Device) -> bool:
    """Whether it is known that a camera will give nothing, though it opens."""
    return bool(_RIBBON.search(device.name) or _permission(device, opened=True))


def unusable(device: Device, *, opened: bool) -> FoveateError:
    """Why a camera that is there does not open or gives nothing. OpenCV does not tell."""
    if _RIBBON.search(device.name):
        return FoveateError(
            f"{device.name} belongs to a Raspberry Pi's ribbon camera, which OpenCV cannot read:"
            " serve it as a stream, as docs/live.md shows"
        )
    if remedy := _permission(device, opened):
        return NoPermission(f"no permission to use {device.name}: {remedy}")
    if opened and sys.platform != "win32":  # Only there does a camera open while it is in use.
        return FoveateError(f"{device.name} gives no pictures: plug it in again, or elsewhere")
    return FoveateError(
        f"{device.name} is busy: close the program that uses it, such as a video call or a browser"
    )


def _permission(device: Device, opened: bool) -> str | None:
    """How to get the permission, if that is what is missing."""
    if sys.platform == "darwin" and not opened:
        return "allow your terminal in System Settings > Privacy & Security > Camera"
    if sys.platform == "win32":
        import winreg

        for name in (_CONSENT, _CONSENT + r"\NonPackaged"):
            try:
                with winreg.OpenKey(winreg.HKEY_CURRENT_USER, name) as key:
                    if winreg.QueryValueEx(key, "Value")[0] == "Deny":
                        return "allow desktop apps in Settings > Privacy & security > Camera"
            except OSError:
                continue
    if sys.platform == "linux" and device.path and not os.access(device.path, os.R_OK | os.W_OK):
        return "run `sudo usermod -aG video $USER`, and log in again"
    return None
