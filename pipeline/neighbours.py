"""Telling whether two detections are one face, without holding each against all others."""

from bisect import bisect
from typing import Generic, TypeVar

from foveate.pipeline.detection import Detection

Item = TypeVar("Item")

SAME_FACE = 0.8  # In eye distances: two faces are never nearer than this.


def same_face(one: Detection, other: Detection) -> bool:
    return abs(one.centre - other.centre) < SAME_FACE * max(abs(one.axis), abs(other.axis))


class Neighbours(Generic[Item]):
    """Items by their detections, from the top down, so that only a strip can be near any one."""

    def __init__(self) -> None:
        self._heights: list[float] = []
        self._entries: list[tuple[Detection, Item]] = []
        self._largest = 0.0

    def add(self, detection: Detection, item: Item) -> None:
        at = bisect(self._heights, detection.centre.imag)
        self._heights.insert(at, detection.centre.imag)
        self._entries.insert(at, (detection, item))
        self._largest = max(self._largest, abs(detection.axis))

    def __len__(self) -> int:
        return len(self._entries)

    def items(self) -> list[Item]:
        return [item for _, item in self._entries]

    def same_as(self, detection: Detection) -> list[Item]:
        y, reach = detection.centre.imag, SAME_FACE * max(self._largest, abs(detection.axis))
        strip = self._entries[bisect(self._heights, y - reach) : bisect(self._heights, y + reach)]
        return [item for other, item in strip if same_face(detection, other)]
