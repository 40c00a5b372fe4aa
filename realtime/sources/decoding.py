"""From PyAV's containers and frames to upright BGR pictures, for files and streams alike."""

import re
from functools import cache
from typing import Any, SupportsFloat, cast

import cv2  # OpenCV's windows hang if PyAV was imported first.

# isort: split
import av
import numpy as np
from av.container import InputContainer
from av.filter import Graph
from av.sidedata.sidedata import SideDataContainer
from numpy.typing import NDArray

from foveate.config.errors import FoveateError

Image = NDArray[np.uint8]

LARGEST_FRAME = (8192, 4320)
"""8K. The limit is on the number of pixels, so it holds upright as well."""
MAX_FRAME_PIXELS = LARGEST_FRAME[0] * LARGEST_FRAME[1]
DECODER_LIMIT = {"max_pixels": str(MAX_FRAME_PIXELS * 21 // 20)}
"""Makes FFmpeg refuse before it allocates. It counts its own padding, hence the margin."""

A_STILL = 4
"""The most frames of the sharp track that a motion photo has beside its moving one."""

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
_UNSPECIFIED, _PQ, _HLG = 2, 16, 18
_FULL_RANGE = 2
_MOST_OF_14_BITS, _BLACK_OF_16_BITS = 16383, 4096
_WITH_GREY_PLANE = {f"yuv{j}{kind}p" for j in ("", "j") for kind in (420, 422, 444)}
_KNOWN_MATRICES = (1, 4, 5, 6, 7, 9)
_BT2020_TO_BT709 = np.array([[1.06, -0.05, -0.01], [0.0, 1.07, -0.07], [-0.04, -0.29, 1.33]])
"""On BGR. About half the matrix for linear light, since it is applied to gamma-coded values."""


def open_container(
    target: str, options: dict[str, str] | None = None, **more: Any
) -> InputContainer:
    """`av.open` for reading, with the limit on size, and with metadata in any encoding."""
    if int(av.__version__.split(".")[0]) < 19:
        more["metadata_errors"] = "replace"
    return av.open(target, "r", options=DECODER_LIMIT | (options or {}), **more)


def main_video(container: InputContainer) -> av.VideoStream:
    """The track that a player would show: no cover art or still; the default, or the largest."""
    kinds = av.stream.Disposition
    tracks = [each for each in container.streams.video if not each.disposition & kinds.attached_pic]
    if not tracks:
        raise FoveateError("it has no video track")
    if not (tracks := [each for each in tracks if each.codec_context is not None]):
        raise FoveateError("there is no decoder for its video track")
    most = max(map(_stated_frames, tracks))
    return max(
        tracks,
        key=lambda each: (
            not 0 < _stated_frames(each) <= min(A_STILL, most / 2),
            bool(each.disposition & kinds.default),
            each.codec_context.width * each.codec_context.height,
        ),
    )


def _stated_frames(track: av.VideoStream) -> int:
    """0 if it is not known. Matroska states a time instead."""
    lasts = re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", track.metadata.get("DURATION", ""))
    if track.frames or not lasts:
        return track.frames
    seconds = 3600 * int(lasts[1]) + 60 * int(lasts[2]) + float(lasts[3])
    return max(round(seconds * (track.guessed_rate or 0)), 1)


def white_level(peak: float) -> float:
    """Cameras put 8, 10, 12 or 14 bits into 16. Floats may end at 1."""
    return next((top for top in (1, 255, 1023, 4095, 16383, 65535) if peak <= top), peak)


def check_frame_size(width: int, height: int) -> None:
    if width * height > MAX_FRAME_PIXELS:
        limit = "×".join(map(str, LARGEST_FRAME))
        raise FoveateError(f"its frames of {width}×{height} are above the limit of 8K ({limit})")


def turn(image: Image, degrees: int) -> Image:
    """Turn clockwise by 0, 90, 180 or 270 degrees."""
    return cast(Image, cv2.rotate(image, _TURNS[degrees])) if degrees else image


class Converter:
    """Gives each decoded frame as a player shows it: square pixels, upright, ordinary range.

    Args:
        aspect: the stream's `sample_aspect_ratio`.
        rotate: degrees clockwise, on top of the frame's own rotation.
    """

    def __init__(self, aspect: SupportsFloat | None = None, rotate: int = 0) -> None:
        self._aspect = float(aspect or 1)
        self._rotate = rotate
        self._graph = Graph()
        self._kind: dict[str, str] = {}
        self._peak = 255

    def __call__(self, frame: av.VideoFrame) -> Image:
        check_frame_size(self._width(frame), frame.height)
        transfer = frame.color_trc
        image: Any = self._bgr(frame)
        if transfer in (_PQ, _HLG):
            image = cv2.transform(cv2.LUT(image, _tone_curve(transfer)), _BT2020_TO_BT709)
        return self._upright(image, frame)

    def grey(self, frame: av.VideoFrame) -> Image | None:
        """The same in grey, if the frame holds that as a plane: far cheaper than its colours."""
        if frame.format.name not in _WITH_GREY_PLANE or frame.color_trc in (_PQ, _HLG):
            return None
        if (plane := frame.planes[0]).line_size < 0:  # It is stored from the bottom up.
            return None
        check_frame_size(self._width(frame), frame.height)
        rows = np.frombuffer(cast(bytes, plane), np.uint8, plane.line_size * frame.height)
        luma = rows.reshape(frame.height, -1)[:, : frame.width]
        if frame.color_range == _FULL_RANGE or frame.format.name.startswith("yuvj"):
            return self._upright(luma.copy(), frame)
        return self._upright(cv2.addWeighted(luma, 255 / 219, luma, 0, -16 * 255 / 219), frame)

    def _width(self, frame: av.VideoFrame) -> int:
        return max(1, round(frame.width * self._aspect))

    def _upright(self, image: Any, frame: av.VideoFrame) -> Image:
        if (width := self._width(frame)) != frame.width:
            image = cv2.resize(image, (width, frame.height), interpolation=cv2.INTER_LINEAR)
        mirrored, degrees = _orientation(frame)
        if mirrored:
            image = cv2.flip(image, 1)
        return turn(image, (degrees + self._rotate) % 360)

    def _stretched(self, frame: av.VideoFrame) -> np.ndarray | None:
        """A frame of 16 bits that uses few of them. The brightest value so far tells how many."""
        layout = frame.format
        if self._peak > _MOST_OF_14_BITS or layout.components[0].bits != 16 or "f16" in layout.name:
            return None
        if layout.is_rgb:
            values = frame.to_ndarray(format="rgb48le")[..., ::-1]
        elif layout.name.startswith(("gray", "yuv")):
            plane, order = frame.planes[0], ">u2" if layout.is_big_endian else "<u2"
            rows = np.frombuffer(cast(bytes, plane), order, plane.line_size // 2 * frame.height)
            values = rows.reshape(frame.height, -1)[:, : frame.width, None]
        else:
            return None
        self._peak = max(self._peak, peak := int(values.max()))
        if layout.name.startswith("yuv") and peak >= _BLACK_OF_16_BITS:
            self._peak = 2**16
        if self._peak > _MOST_OF_14_BITS:
            return None
        image = cv2.convertScaleAbs(values.astype(np.uint16), alpha=255 / white_level(self._peak))
        return image if layout.is_rgb else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)

    def _bgr(self, frame: av.VideoFrame) -> np.ndarray:
        """A filter graph reuses buffers. Fresh ones would cost half as much as decoding does."""
        if frame.format.name == "bgr24":
            return frame.to_ndarray().copy()  # The decoder may build the next frame on it.
        if (stretched := self._stretched(frame)) is not None:
            return stretched
        # FFmpeg refuses tags that it does not know, and cameras do write such.
        frame.color_trc = frame.color_primaries = _UNSPECIFIED
        if frame.colorspace not in _KNOWN_MATRICES:
            frame.colorspace = _UNSPECIFIED
        kind = {
            "video_size": f"{frame.width}x{frame.height}",
            "pix_fmt": frame.format.name,
            "colorspace": str(int(frame.colorspace)),
            "range": str(int(frame.color_range)),
        }
        if kind != self._kind:
            self._kind = kind
            self._graph = graph = Graph()
            graph.threads = 1
            graph.link_nodes(
                graph.add("buffer", time_base="1", **kind),
                graph.add("scale", flags="bilinear"),
                graph.add("format", "bgr24"),
                graph.add("buffersink"),
            ).configure()
        self._graph.vpush(frame)
        return np.ascontiguousarray(self._graph.vpull().to_ndarray())


def _orientation(frame: av.VideoFrame) -> tuple[bool, int]:
    """Whether to mirror left to right, and by how much to turn clockwise after that."""
    # `frame.rotation` misreads mirrors. `frame.side_data` would tie the frame into a cycle of
    # references, and its pixels would stay until the collector runs.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return False, 0
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].astype(float)
    return bool(a * d < b * c), round(np.degrees(np.arctan2(-c, d)) / 90) * 90


@cache
def _tone_curve(transfer: int) -> Image:
    """HDR code values to ordinary ones, by BT.2100's curves, with highlights rolled off."""
    code = np.arange(256) / 255
    if transfer == _PQ:
        root = code ** (1 / 78.84375)
        nits = 1e4 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** 6.277395
    else:
        bright = (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1e3 * np.where(code <= 0.5, code**2 / 3, bright) ** 1.2
    light, knee = nits / 203, 0.6  # 203 nits is the white of a sheet of paper (BT.2408).
    over = np.maximum(light - knee, 0)
    light = np.minimum(light, knee) + (1 - knee) * over / (over + 1 - knee)
    return cast(Image, np.round(255 * light ** (1 / 2.4)).astype(np.uint8))
