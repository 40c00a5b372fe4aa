"""What video files and pictures have in common."""

import os
from pathlib import Path

from foveate.config.errors import FoveateError

PICTURE_SUFFIXES = frozenset({
    ".avif", ".bmp", ".heic", ".heif", ".hif", ".j2k", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg",
    ".mpo", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tga", ".tif", ".tiff", ".webp"
})  # fmt: skip
VIDEO_SUFFIXES = frozenset({
    ".264", ".265", ".3g2", ".3gp", ".asf", ".avi", ".divx", ".dv", ".f4v", ".flv", ".gif",
    ".h264", ".h265", ".hevc", ".ivf", ".m2t", ".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg",
    ".mkv", ".mod", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".qt", ".rm",
    ".rmvb", ".tod", ".ts", ".vob", ".webm", ".wmv", ".y4m"
})  # fmt: skip
MEDIA_SUFFIXES = PICTURE_SUFFIXES | VIDEO_SUFFIXES


class Unreadable(FoveateError):
    """An input file gives nothing. `reason` says why, without the file's name."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path, self.reason = path, reason

    def __str__(self) -> str:
        return f"cannot read {self.path}: {self.reason}"


def why_not(path: Path, error: OSError) -> str:
    if isinstance(error, FileNotFoundError) and os.path.islink(path):  # noqa: PTH114
        return f"it is a link to {source_name(str(path.readlink()))}, which is not there"
    return str(error.strerror).lower()


def check_readable(path: Path) -> None:
    try:
        with path.open("rb") as file:
            empty = not file.read(1)
    except OSError as error:
        raise Unreadable(path, why_not(path, error)) from None
    if empty:
        raise Unreadable(path, "the file is empty")


def source_name(name: str) -> str:
    """A file's name as valid text: a byte that is not UTF-8 is spelled out, as in `caf\\xe9`."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")
