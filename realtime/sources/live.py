"""What a source has beyond frames when it runs in real time."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Literal

from foveate.realtime.frames import Frame

# Seconds behind which playing does not catch up any more, as after a laptop's sleep.
HOPELESSLY_LATE = 0.5


class LiveSource(ABC):
    """A source whose frames come at their own pace, and whose waiting can be ended from outside.

    Attributes:
        rate: the frames a second to expect, until their times tell.
        trouble: why there are no frames just now, or None.
        reconnects: how often frames came again after they had stopped.
        paused: asks a source that can wait, a file, to do so.
    """

    def __init__(self, name: str, kind: Literal["camera", "stream", "file"]) -> None:
        self.name = name
        self.kind = kind
        self.rate = 30.0
        self.trouble: str | None = None
        self.reconnects = 0
        self.paused = False
        self._interrupted = threading.Event()

    def interrupt(self) -> None:
        """End the iteration soon. Any thread may call this."""
        self._interrupted.set()

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    @abstractmethod
    def close(self) -> None: ...


class Pace:
    """Holds each frame back until its time has come."""

    def __init__(self, interrupted: threading.Event) -> None:
        self._interrupted = interrupted
        self._origin: float | None = None

    def wait_for(self, frame_time: float) -> float:
        """Gives the seconds that were to spare."""
        now = time.perf_counter()
        if self._origin is None or now - self._origin - frame_time > HOPELESSLY_LATE:
            self._origin = now - frame_time
        self._interrupted.wait(spare := max(self._origin + frame_time - now, 0))
        return spare

    def restart(self) -> None:
        self._origin = None
