"""A video file as a source: every frame that can be decoded, once, with its true time."""

import math
from collections.abc import Iterator
from pathlib import Path

from foveate.realtime.sources.decoding import (
    DECODER_LIMIT,
    Converter,
    check_frame_size,
    main_video,
    open_container,
)

# isort: split
import av

from foveate.config.errors import FoveateError
from foveate.realtime.frames import Frame
from foveate.realtime.sources.deinterlace import Timed, deinterlaced
from foveate.realtime.sources.files import Unreadable, check_readable, source_name
from foveate.realtime.sources.skipping import Skipper
from foveate.realtime.sources.timing import Clock, Length

DECODING_THREADS = 3
"""The same everywhere, since what a decoder makes of damage depends on it."""
_BY_INDEX = {"fflags": "+sortdts"}
"""An AVI is then read by its index, and frames after a damaged stretch keep their times."""
_UNKNOWN = "it is not a video or a picture in a known format"


class VideoFile:
    """The frames of a video file from `start` to before `end`, as fast as they are taken.

    `grey` and `colour` say which of a `Frame`'s pictures are wanted.

    Attributes:
        duration: the seconds that the file says it lasts, or None.
        interval: the seconds between frames that it states; frames carry their own times.
        origin: the time stamp, in seconds, that counts as time 0.
        finished: whether all frames were taken.
        losses: once all frames are taken, what could not be decoded, in words.

    Raises:
        Unreadable: if the file gives no frame at all.
    """

    def __init__(
        self,
        path: str | Path,
        name: str | None = None,
        *,
        rotate: int = 0,
        start: float = 0.0,
        end: float = math.inf,
        grey: bool = False,
        colour: bool = True,
    ) -> None:
        self.path = Path(path)
        self.name = source_name(name or self.path.name)
        self.losses: list[str] = []
        self.start, self.end = start, end
        self.finished = False
        self._grey, self._colour = grey, colour
        self._damaged_at: list[float] = []
        self._decoded, self._time, self._ticks = 0, 0.0, 0
        check_readable(self.path)
        try:
            self._container = open_container(str(self.path.absolute()), _BY_INDEX)
        except av.FFmpegError as error:
            raise Unreadable(self.path, _why_not_opened(self.path, error)) from None
        try:
            if self._container.format.name == "tty":  # FFmpeg would film a text file.
                raise FoveateError(_UNKNOWN)
            self._stream = main_video(self._container)
            decoder = self._stream.codec_context
            check_frame_size(decoder.width, decoder.height)
        except FoveateError as error:
            self.close()
            raise Unreadable(self.path, str(error)) from None
        decoder.options = dict(DECODER_LIMIT)
        decoder.thread_type, decoder.thread_count = "AUTO", DECODING_THREADS
        self._convert = Converter(self._stream.sample_aspect_ratio, rotate)
        self._clock = Clock(self._container, self._stream)
        self._length = Length(self._container, self._stream)
        self.duration = self._length.stated or None
        self.interval = self._clock.interval
        self.origin = self._clock.origin

    def __iter__(self) -> Iterator[Frame]:
        for number, time, frame in deinterlaced(self._part()):
            try:
                grey = self._convert.grey(frame) if self._grey else None
                image = self._convert(frame) if self._colour or grey is None else grey
            except (FoveateError, av.FFmpegError) as error:
                raise Unreadable(self.path, str(error)) from None
            yield Frame(self.name, number, time, image, grey)
        self.finished = True

    @property
    def last_interval(self) -> float:
        """How long the last frame stays, which in a screen recording can be seconds."""
        return max(self._ticks * self._clock.tick if self.finished else 0, self.interval)

    def close(self) -> None:
        self._container.close()

    def _part(self) -> Iterator[Timed]:
        skipper = Skipper(self._container, self._stream, self.origin + self.start)
        for frame in self._frames(skipper.needed(self._packets())):
            number = self._decoded or skipper.number_of(frame)
            self._decoded, self._time = number + 1, self._clock.time(frame)
            if self._time >= self.end:
                break
            self._ticks = frame.duration
            if frame.is_corrupt:
                self._note_damage()
            if self._time >= self.start:
                yield number, self._time, frame
        else:
            if not self._decoded:
                raise Unreadable(self.path, "no frame of it can be decoded")
            if self._length.cut_off(self.interval):
                stated = f"{self._length.stated:.2f}"
                self.losses.append(f"cut off: its frames end at {self._time:.2f} s of {stated} s")
        if self._damaged_at:
            first, last = self._damaged_at[0], self._damaged_at[-1]
            where = f"near {first:.2f} s" if first == last else f"from {first:.2f} to {last:.2f} s"
            self.losses.append(f"damaged: frames are missing or spoilt {where}")

    def _frames(self, packets: Iterator[av.Packet]) -> Iterator[av.VideoFrame]:
        decoder = self._stream.codec_context
        for packet in packets:
            self._clock.note(packet)
            try:
                yield from decoder.decode(packet)
            except av.FFmpegError:
                self._clock.skip()
                self._note_damage()
        try:
            yield from decoder.decode(None)
        except av.FFmpegError:
            self._note_damage()

    def _packets(self) -> Iterator[av.Packet]:
        try:
            for packet in self._container.demux():
                if packet.size:
                    self._length.note(packet)
                    if packet.stream_index == self._stream.index:
                        if self._length.follows_hole(packet, self.interval) or packet.is_corrupt:
                            self._note_damage()
                        yield packet
        except av.FFmpegError as error:
            self.losses.append(f"unreadable after {self._time:.2f} s: {error.strerror}")

    def _note_damage(self) -> None:
        if self._time >= self.start:
            self._damaged_at[1:] = [self._time]


def _why_not_opened(path: Path, error: av.FFmpegError) -> str:
    with path.open("rb") as file:
        if file.read(8)[4:] == b"ftyp":
            return "its index is missing or damaged, as when a recording or a copy is cut off"
    if isinstance(error, av.InvalidDataError | av.EOFError):
        return _UNKNOWN
    return str(error.strerror)
