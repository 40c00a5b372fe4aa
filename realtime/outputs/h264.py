"""H.264 that a browser plays, with each picture at its own time."""

import errno
import sys
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Protocol

import cv2  # OpenCV's windows hang if PyAV was imported first.

# isort: split
import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray

from foveate.config.errors import UsageError
from foveate.realtime.outputs.lines import STANDARD_OUTPUT, is_closed_pipe, unwritable

CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
TICKS = 90_000
"""A second, in the units of the video's clock."""

# Without B-frames and look-ahead, pictures leave in order and at once, and few are held in memory.
_X264 = {"preset": "superfast", "tune": "zerolatency", "crf": "20", "g": "60"}
_BT709 = 1


class SideTrack(Protocol):
    """A further track, such as sound, that is written in step with the pictures."""

    def advance(self, time: float) -> None: ...

    def finish(self, time: float) -> None: ...


def container_format(path: str | Path) -> str:
    suffix = ".mp4" if str(path) == STANDARD_OUTPUT else Path(path).suffix.lower()
    if suffix not in CONTAINERS:
        raise UsageError(f"a video's name must end in {', '.join(CONTAINERS)}, unlike {path}")
    return CONTAINERS[suffix]


class H264Encoder:
    """Writes BGR pictures to `path`, in fragments, so that a kill leaves a video that plays.

    The first picture sets the size; later ones of another size are fitted into it.

    Args:
        interval: the usual seconds between pictures.
        add_track: is given the container before its header is written.
    """

    def __init__(
        self,
        path: str | Path,
        interval: float = 1 / 30,
        add_track: Callable[[OutputContainer], SideTrack | None] | None = None,
    ) -> None:
        self._path = path
        self._interval = interval
        self._add_track = add_track
        self._track: SideTrack | None = None
        self._stream: av.VideoStream | None = None
        self._reformatter = VideoReformatter()
        self._ticks = -1
        self._held: av.Packet | None = None
        kind, piped = container_format(path), str(path) == STANDARD_OUTPUT
        options = {"flush_packets": "1", "cluster_time_limit": "1000"}
        if kind != "matroska":
            # On closing, a hybrid file becomes an ordinary one, with an index and a duration.
            flags = "delay_moov+" + ("default_base_moof" if piped else "hybrid_fragmented")
            options = {"flush_packets": "1", "movflags": flags, "frag_duration": "1000000"}
        try:
            if not piped:
                Path(path).write_bytes(b"")
            target = f"pipe:{sys.stdout.fileno()}" if piped else str(Path(path).absolute())
            self._container = av.open(target, "w", format=kind, container_options=options)
        except (OSError, av.FFmpegError) as error:
            raise unwritable(path, error) from None

    def write(self, image: NDArray[np.uint8], time: float) -> None:
        """Add a picture at `time`, in seconds from the start of the video."""
        try:
            stream = self._stream or self._begin(image)
            size = stream.codec_context.width, stream.codec_context.height
            frame = self._reformatter.reformat(
                av.VideoFrame.from_numpy_buffer(_fitted(image, *size), format="bgr24"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            # Frames that share a time are set a millisecond apart, which every container can tell.
            wanted = max(round(time * TICKS), 0)
            self._ticks = wanted if wanted > self._ticks else self._ticks + TICKS // 1000
            frame.pts, frame.time_base = self._ticks, Fraction(1, TICKS)
            self._mux(stream.encode(frame))
            if self._track:
                self._track.advance(time)
        except (OSError, av.FFmpegError) as error:
            raise self._failure(error) from None

    def close(self, last: float | None = None) -> None:
        """`last` is how long the last picture stays, if not for the usual interval."""
        last = last or self._interval
        stream, self._stream = self._stream, None
        try:
            with self._container:
                if stream is not None:
                    self._mux(stream.encode(None))
                    self._release(round(last * TICKS))
                    if self._track:
                        self._track.finish(self._ticks / TICKS + last)
        except (OSError, av.FFmpegError) as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> Exception:
        """FFmpeg's "invalid argument" is no OSError, and on Windows may stand for a closed pipe."""
        piped, number = str(self._path) == STANDARD_OUTPUT, getattr(error, "errno", None)
        if number == errno.EPIPE or (piped and is_closed_pipe(OSError(number, ""))):
            return BrokenPipeError(errno.EPIPE, "Broken pipe")
        return unwritable(self._path, error)

    def _begin(self, image: NDArray[np.uint8]) -> av.VideoStream:
        rate = Fraction(1 / self._interval).limit_denominator(1001)
        stream = self._container.add_stream("libx264", rate=rate, options=dict(_X264))
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.height, codec.width = (side + side % 2 for side in image.shape[:2])
        codec.pix_fmt = "yuv420p"
        codec.time_base = stream.time_base = Fraction(1, TICKS)
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range = ColorRange.MPEG
        # x264's output depends on its number of threads, which must not depend on the machine.
        codec.thread_type, codec.thread_count = "SLICE", 4
        self._track = self._add_track(self._container) if self._add_track else None
        self._stream = stream
        return stream

    def _mux(self, packets: list[av.Packet]) -> None:
        """A packet waits for the next, which tells how long it lasts."""
        for packet in packets:
            if self._held is not None:
                self._release((packet.pts or 0) - (self._held.pts or 0))
            self._held = packet

    def _release(self, duration: int) -> None:
        packet, self._held = self._held, None
        if packet is not None:
            packet.duration = duration
            self._container.mux(packet)


def _fitted(image: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    rows, columns = image.shape[:2]
    if (columns, rows) == (width, height):
        return np.ascontiguousarray(image)
    if (columns + columns % 2, rows + rows % 2) == (width, height):
        return np.pad(image, ((0, rows % 2), (0, columns % 2), (0, 0)), mode="edge")
    scale = min(width / columns, height / rows)
    columns, rows = max(1, round(columns * scale)), max(1, round(rows * scale))
    top, left = (height - rows) // 2, (width - columns) // 2
    canvas = np.zeros((height, width, 3), np.uint8)
    canvas[top : top + rows, left : left + columns] = cv2.resize(image, (columns, rows))
    return canvas
