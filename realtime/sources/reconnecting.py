"""A camera or stream as a source that outlives its connections."""

import itertools
import logging
import sys
import time
from collections.abc import Callable, Iterator

from foveate.config.errors import FoveateError
from foveate.realtime.frames import Frame
from foveate.realtime.sources.feed import (
    FIRST_PICTURE,
    Connection,
    Feed,
    NoPermission,
    OnePicture,
    RawFrame,
    Reader,
    Refused,
)
from foveate.realtime.sources.live import LiveSource

log = logging.getLogger(__name__)

POLL = 0.02
OPENING = 5.0  # Seconds beyond those for a first picture, so that the feed can name the cause.
# Seconds for which macOS's question is left to the user, and between two tries meanwhile.
PERMISSION, ASK_AGAIN = 45.0, 1.0
SHORTEST_WAIT = 0.05
WAIT_IF_REFUSED = 30.0
# Seconds of pictures after which a connection counts as sound, and the back-off starts afresh.
SOUND = 1.0
MOST_LEFT_BEHIND = 4  # Connections that would not close.
# Seconds by which a sender's clock may part from ours before it is set anew.
DRIFT = 1.0


class Reconnecting(LiveSource):
    """Opens the feed again, with back-off, when it fails, stalls for `timeout` or changes size.

    Frames are numbered and timed across connections, from the first frame on.

    Args:
        patient: wait for a feed that is not there at first, instead of raising.
        loop: open a feed again even if it was a recording and came to its end.
    """

    def __init__(
        self,
        feed: Feed,
        timeout: float,
        *,
        patient: bool = False,
        loop: bool = False,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        super().__init__(feed.name, feed.kind)
        self._feed, self._timeout, self._loop, self._clock = feed, timeout, loop, clock
        self._patient, self._described = patient, ""
        self._left_behind: list[Reader] = []
        self._number, self._time = 0, 0.0
        self._origin: float | None = None
        self._reader: Reader | None = None
        try:
            self._reader = self._first_reader(patient)
            if not patient:
                self._await_picture(self._reader)
        except BaseException as error:
            self.close()
            if not (patient and isinstance(error, FoveateError)):
                raise

    def __iter__(self) -> Iterator[Frame]:
        wait = SHORTEST_WAIT
        while not self._interrupted.is_set():
            began, number = time.perf_counter(), self._number
            try:
                reader = self._reader = self._reader or self._next_reader()
                reader.wanted = True
                yield from self._frames(reader)
                if not self._loop:
                    return
            except OnePicture:
                if not (self._loop or self._patient):
                    raise
                wait = SHORTEST_WAIT
            except FoveateError as error:
                if str(error) != self.trouble:
                    log.warning("%s; trying again", error)
                self.trouble = str(error)
                if self._number > number and time.perf_counter() - began > SOUND:
                    wait = SHORTEST_WAIT
                if isinstance(error, Refused):
                    wait = WAIT_IF_REFUSED
            self.close()
            self._interrupted.wait(wait)
            wait = min(2 * wait, self._feed.longest_wait)

    def close(self) -> None:
        reader, self._reader = self._reader, None
        if reader is not None:
            reader.end()
            reader.thread.join(self._feed.closing)
            self._left_behind.append(reader)

    def _first_reader(self, patient: bool) -> Reader:
        if sys.platform == "darwin" and self.kind == "camera":
            # macOS asks for permission only if the camera is opened on the main thread.
            connection = self._open_once_allowed(0 if patient else PERMISSION)
            return Reader(lambda: connection, self._clock)
        return self._next_reader()

    def _open_once_allowed(self, patience: float) -> Connection:
        """Opening does not wait for the answer, and fails as it would after a refusal."""
        deadline = time.perf_counter() + patience
        for attempt in itertools.count():
            try:
                connection = self._feed.open()
                break
            except NoPermission as error:
                if time.perf_counter() >= deadline:
                    raise
                if not attempt:
                    log.warning("%s, or in its dialog; waiting", error)
                time.sleep(ASK_AGAIN)
        return connection

    def _next_reader(self) -> Reader:
        self._left_behind = [each for each in self._left_behind if each.thread.is_alive()]
        if len(self._left_behind) >= MOST_LEFT_BEHIND:
            raise FoveateError(f"{self.name} hangs: unplug it or restart it")
        return Reader(self._feed.open, self._clock)

    def _await_picture(self, reader: Reader) -> None:
        deadline = time.perf_counter() + max(FIRST_PICTURE, self._timeout) + OPENING
        while reader.description is None and not self._interrupted.is_set():
            if time.perf_counter() > deadline or not reader.thread.is_alive():
                raise reader.failure or FoveateError(f"{self.name} gives no pictures")
            reader.thread.join(POLL / 4)

    def _frames(self, reader: Reader) -> Iterator[Frame]:
        self._await_picture(reader)
        shape, offset = None, None
        for raw, arrival in self._raw_frames(reader):
            if shape is None:
                shape = raw.image.shape
                if self.trouble or reader.description != self._described:
                    log.info("%s", reader.description)
                self._described = reader.description or ""
                self.name = self._feed.name
                if self.trouble and self._number:
                    self.reconnects += 1
                self.trouble = None
            elif raw.image.shape != shape:
                raise FoveateError(f"{self.name} changed its size")
            if self._origin is None:
                self._origin = arrival
            now = arrival - self._origin
            if raw.time is not None:
                if offset is None or abs(raw.time + offset - now) > DRIFT:
                    offset = now - raw.time
                now = raw.time + offset
            self._time = max(now, self._time)
            self._number += 1
            yield Frame(self.name, self._number - 1, self._time, raw.image)

    def _raw_frames(self, reader: Reader) -> Iterator[tuple[RawFrame, float]]:
        silent = 0.0
        while not self._interrupted.is_set():
            if taken := reader.raw_frames.take(POLL):
                silent = 0.0
                yield taken
            elif reader.raw_frames.exhausted:
                if reader.failure:
                    raise reader.failure
                return
            elif (silent := silent + POLL) > self._timeout:
                raise FoveateError(f"{self.name} stalled")
