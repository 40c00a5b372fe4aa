"""Telling whether two findings are one face, without holding each against all others."""

from bisect import bisect
from typing import Generic, TypeVar

from foveate.pipeline.analysis.finding import Finding

Item = TypeVar("Item")

SAME_FACE = 0.8  # In eye distances: two faces are never nearer than this.


def same_face(one: Finding, other: Finding) -> bool:
    return abs(one.centre - other.centre) < SAME_FACE * max(abs(one.axis), abs(other.axis))


class Neighbours(Generic[Item]):
    """Items by their findings, from the top down, so that only a strip can be near any one."""

    def __init__(self) -> None:
        self._heights: list[float] = []
        self._entries: list[tuple[Finding, Item]] = []
        self._largest = 0.0

    def add(self, finding: Finding, item: Item) -> None:
        at = bisect(self._heights, finding.centre.imag)
        self._heights.insert(at, finding.centre.imag)
        self._entries.insert(at, (finding, item))
        self._largest = max(self._largest, abs(finding.axis))

    def same_as(self, finding: Finding) -> list[Item]:
        y, reach = finding.centre.imag, SAME_FACE * max(self._largest, abs(finding.axis))
        strip = self._entries[bisect(self._heights, y - reach) : bisect(self._heights, y + reach)]
        return [item for other, item in strip if same_face(finding, other)]
