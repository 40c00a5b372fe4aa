"""Counted blinks against labelled ones."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

LATE = 6  # Frames after its end in which a blink may still be counted.


class BlinkScore(NamedTuple):
    """In percent."""

    precision: float
    recall: float
    f1: float


def score(clips: Iterable[tuple[Sequence[Sequence[int]], Sequence[int]]]) -> BlinkScore:
    """Each clip has its blinks' first and last frames, and the frames that counted one, in order.

    A labelled blink takes the earliest count that fits it, and no count is taken twice.
    """
    hits = labelled = counted = 0
    for blinks, frames in clips:
        taken: set[int | None] = {None}
        for first, last in blinks:
            fitting = (n for n, frame in enumerate(frames) if first <= frame <= last + LATE)
            taken.add(next((n for n in fitting if n not in taken), None))
        hits += len(taken) - 1
        labelled, counted = labelled + len(blinks), counted + len(frames)
    shares = hits / max(counted, 1), hits / labelled, 2 * hits / (counted + labelled)
    return BlinkScore(*(100 * share for share in shares))
