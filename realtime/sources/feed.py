"""One connection to a camera or a stream, and the thread that reads it."""

import atexit
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from foveate.config.errors import FoveateError
from foveate.realtime.frames import Handover

# Seconds for a first picture: a camera may start slowly, and a stream wait for a key frame.
FIRST_PICTURE = 15.0
LAST_READ = 6.0  # Seconds that an exiting program waits for a read to time out.


class NoPermission(FoveateError):
    """The system keeps a camera from us. On macOS, it may be asking the user just now."""


class OnePicture(FoveateError):
    """A URL gave a single picture, and would give another if it were opened again."""


class Refused(FoveateError):
    """A password was not accepted. Asking again at once might lock the account."""


class RawFrame(NamedTuple):
    """A picture, and its time on the sender's clock if that can be trusted.

    A recording's pictures `wait` until they are wanted.
    """

    image: NDArray[np.uint8]
    time: float | None = None
    wait: bool = False


class Connection(Protocol):
    description: str
    """What was granted, known once there is a first picture."""

    def raw_frames(self, ended: threading.Event) -> Iterator[RawFrame]:
        """Give pictures until `ended` is set or a recording is over; raise on any failure."""

    def close(self) -> None: ...


class Feed(Protocol):
    """A camera or stream that can be opened again and again.

    Attributes:
        longest_wait: the seconds that the back-off between two attempts grows to.
        closing: the seconds that a connection is given to close before it is left behind.
    """

    name: str
    kind: Literal["camera", "stream"]
    longest_wait: float
    closing: float

    def open(self) -> Connection:
        """Raises `FoveateError` with the cause and the next step."""


class Reader:
    """Reads one connection on a thread of its own, so that a driver that hangs can be left behind.

    Until `wanted` is set, pictures are read and thrown away, which keeps every buffer empty.
    `raw_frames` holds each with its time of arrival, and is closed when the connection is.
    """

    def __init__(self, open_: Callable[[], Connection], clock: Callable[[], float]) -> None:
        self.raw_frames: Handover[tuple[RawFrame, float]] = Handover(1)
        self.wanted = False
        self.description: str | None = None
        self.failure: Exception | None = None
        self._ended = threading.Event()
        self.thread = threading.Thread(
            target=self._read, args=(open_, clock), name="foveate-reader", daemon=True
        )
        _readers.add(self)
        self.thread.start()

    def end(self) -> None:
        self._ended.set()
        self.raw_frames.close()

    def _read(self, open_: Callable[[], Connection], clock: Callable[[], float]) -> None:
        try:
            connection = open_()
            try:
                for raw in connection.raw_frames(self._ended):
                    self.description = connection.description
                    if self._ended.is_set():
                        break
                    if self.wanted or raw.wait:
                        self.raw_frames.put((raw, clock()))
            finally:
                connection.close()
        except Exception as failure:
            self.failure = failure
        finally:
            self.raw_frames.close()


_readers: weakref.WeakSet[Reader] = weakref.WeakSet()


@atexit.register
def _end_readers() -> None:
    """A camera gets its settings back; and PyAV, while it waits, crashes a Python that is gone."""
    for reader in list(_readers):
        reader.end()
        reader.thread.join(LAST_READ)
