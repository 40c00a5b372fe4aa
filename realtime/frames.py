"""What sources, outputs and threads share: a frame, its result, and the hand-over."""

import threading
from collections import deque
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.events import Event
from foveate.pipeline.face import Face

Item = TypeVar("Item")


class Frame(NamedTuple):
    """One upright, unmirrored picture, as BGR.

    `source` is the name to write in outputs. `number` counts from 0, and `time` is the frame's
    own, in seconds; both run from the start of the source. `grey` is there if it was asked for and
    is cheap; where colour was declined, `image` is then that very picture.
    """

    source: str
    number: int
    time: float
    image: NDArray[np.uint8]
    grey: NDArray[np.uint8] | None = None


class Result(NamedTuple):
    """A frame with what was found in it, and the stages' events while someone watches."""

    frame: Frame
    faces: list[Face]
    events: tuple[Event, ...] = ()


class Handover(Generic[Item]):
    """Holds up to `capacity` items, in order.

    When it is full, `put` waits for room; if it is `lossy`, the oldest item makes way instead and
    is counted in `dropped`. Closing refuses further items, but those inside can still be taken.
    """

    def __init__(self, capacity: int, *, lossy: bool = False) -> None:
        self.dropped = 0
        self._capacity = capacity
        self._lossy = lossy
        self._items: deque[Item] = deque()
        self._closed = False
        self._changed = threading.Condition(threading.Lock())

    def put(self, item: Item) -> bool:
        """Hand an item over. False means that it was refused, the hand-over being closed."""
        with self._changed:
            while len(self._items) >= self._capacity and not self._closed:
                if self._lossy:
                    self._items.popleft()
                    self.dropped += 1
                else:
                    self._changed.wait()
            if self._closed:
                return False
            self._items.append(item)
            self._changed.notify_all()
            return True

    def take(self, timeout: float | None = None) -> Item | None:
        """The oldest item; None if none came in time, or if none will come any more."""
        with self._changed:
            self._changed.wait_for(lambda: self._items or self._closed, timeout)
            if not self._items:
                return None
            self._changed.notify_all()
            return self._items.popleft()

    def take_all(self, timeout: float) -> list[Item]:
        """Every item, waiting up to `timeout` for the first."""
        with self._changed:
            self._changed.wait_for(lambda: self._items or self._closed, timeout)
            items = list(self._items)
            self._items.clear()
            self._changed.notify_all()
            return items

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    @property
    def exhausted(self) -> bool:
        """Whether it is closed, and every item has been taken."""
        return self._closed and not self._items

    def __iter__(self) -> Iterator[Item]:
        while (item := self.take()) is not None:
            yield item
