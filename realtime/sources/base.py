"""The one interface of everything that gives frames."""

from collections.abc import Iterator
from typing import Protocol

from foveate.realtime.frames import Frame


class Source(Protocol):
    def __iter__(self) -> Iterator[Frame]:
        """Give the frames in order, blocking until each is there."""

    def close(self) -> None:
        """Release the file or device, on the thread that iterated."""
