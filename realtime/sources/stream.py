"""RTSP, HTTP MJPEG and whatever else FFmpeg reads from a URL."""

import threading
from collections.abc import Iterator
from typing import Literal

from foveate.realtime.sources.decoding import DECODER_LIMIT, Converter, main_video, open_container

# isort: split
import av

from foveate.config.errors import FoveateError, UsageError
from foveate.realtime.sources.address import for_ffmpeg, public
from foveate.realtime.sources.certificates import Trust
from foveate.realtime.sources.feed import OnePicture, RawFrame, Refused
from foveate.realtime.sources.live import Pace

OPEN_TIMEOUT = 5.0
# Probing would hold the first frames back. TCP passes firewalls and loses no part of a picture.
_RTSP = {
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "probesize": "32",
    "analyzeduration": "0",
}
_OTHERS = {"analyzeduration": "200000", "fpsprobesize": "0"}
_DENIED = (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError)


class Stream:
    """A feed. PyAV's errors quote the URL, so only their `strerror` is ever passed on."""

    kind: Literal["camera", "stream"] = "stream"
    # With a key frame every two seconds, pictures are back within three.
    longest_wait, closing = 0.5, 0.25

    def __init__(
        self, url: str, timeout: float, rotate: int = 0, certificate: str | None = None
    ) -> None:
        self.name = public(url)
        if not url.partition(":")[2].startswith("//"):
            raise UsageError(f"a URL needs two slashes after its colon, as in {self.name}")
        self._url = for_ffmpeg(url)
        self._trust = Trust(self._url, certificate, OPEN_TIMEOUT)
        self._timeout, self._rotate = timeout, rotate

    def open(self) -> "StreamConnection":
        options = (_RTSP if self._url.startswith("rtsp") else _OTHERS) | self._trust.options()
        try:
            container = open_container(self._url, options, timeout=(OPEN_TIMEOUT, self._timeout))
        except _DENIED:
            failure: FoveateError = Refused(f"{self.name} refuses the user name or the password")
        except av.FFmpegError as error:
            rejection = None if isinstance(error, av.ExitError) else self._trust.rejection()
            failure = FoveateError(f"cannot open {self.name}: {rejection or _reason(error)}")
        else:
            return StreamConnection(container, self.name, self._rotate)
        raise failure  # Out here, it has no context that holds the URL.


class StreamConnection:
    def __init__(self, container: av.container.InputContainer, name: str, rotate: int) -> None:
        self.description = name
        self._container, self._name, self._rotate = container, name, rotate

    def raw_frames(self, ended: threading.Event) -> Iterator[RawFrame]:
        is_recording = (self._container.duration or 0) > 0
        kind, count = self._container.format.name, 0
        # A snapshot cannot be told from bare JPEGs in a row until it has ended.
        may_be_one = is_recording or kind == "image2" or kind.endswith("_pipe")
        # MJPEG has no times; FFmpeg makes some up, at 25 frames a second.
        is_timed = not self._container.format.flags & av.format.Flags.no_timestamps.value
        pace, reason = Pace(ended), "it ended"
        try:
            track = main_video(self._container)
            convert = Converter(track.sample_aspect_ratio, self._rotate)
            for frame in self._frames(track, ended):
                self.description = f"{self._name}: {frame.width}×{frame.height}"
                image = convert(frame)
                if is_recording:
                    pace.wait_for(frame.time or 0)
                count += 1
                wait = is_recording or (may_be_one and count == 1)
                yield RawFrame(image, frame.time if is_timed else None, wait)
            if is_recording and count != 1:
                return
        except av.FFmpegError as error:
            reason = _reason(error)
        except FoveateError as error:
            reason = str(error)
        else:
            if may_be_one and count == 1:
                raise OnePicture(
                    f"{self._name} gave a single picture: name the camera's video stream,"
                    " or add --loop to ask for one picture after another"
                )
        raise FoveateError(f"no pictures from {self._name}: {reason}")

    def close(self) -> None:
        self._container.close()

    def _frames(self, track: av.VideoStream, ended: threading.Event) -> Iterator[av.VideoFrame]:
        track.codec_context.options = dict(DECODER_LIMIT)
        for packet in self._container.demux(track):
            if ended.is_set():
                return
            try:
                yield from track.codec_context.decode(packet)
            except av.InvalidDataError:
                continue  # As before the first key frame; if it lasts, the stream has stalled.


def _reason(error: av.FFmpegError) -> str:
    return "it does not answer" if isinstance(error, av.ExitError) else str(error.strerror)
