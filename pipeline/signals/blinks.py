"""Blinks and each eye's usual opening, from the gaps between the lids, with no calibration.

Gaps are 0 for a shut eye and 1 for a typical open one. A blink is a dip of both gaps from where
they just were, so it is seen in narrow eyes, in a smile and while looking down. It must be over
quickly, and the shallower the sooner: a glance downwards lowers the lids less, and for longer.
"""

import math
from collections import deque
from dataclasses import dataclass

from foveate.pipeline.face import Blink

NARROWEST = 0.3  # No eye is taken to be open at a smaller gap.
LOWERED = 0.5  # Lids under this gap and this share of their usual one neither blink nor teach.
# Seconds in which the usual gap follows a wider one and a narrower one; the same for the recent.
USUAL_RISE, USUAL_FALL = 1.0, 8.0
RECENT_RISE, RECENT_FALL = 0.1, 0.3
# Shares of the recent gap: where a dip begins, and the depths of a partial and of a full blink.
BEGINS, PARTIAL, FULL = 0.85, 0.75, 0.35
SHORTEST, LONGEST_PARTIAL, LONGEST_FULL = 0.05, 0.25, 0.8  # Seconds.
TOGETHER = 0.45  # In a wink, one lid goes less than this share of the other one's way.
LEAST_TRAVEL = 8.0  # In gaps times pixels of eye distance: two thirds of a pixel.
REOPENED = 0.6  # The share of its way down that a lid has come back when a blink ends.
PAUSE = 0.35  # Seconds unseen, in which a whole blink could pass.
LONGEST_INTERVAL = 1 / 7  # Between frames further apart, a tenth of all blinks or more go unseen.
WINDOW, EARLIEST = 60.0, 5.0  # The most and the fewest seconds that a rate is taken over.


@dataclass(slots=True)
class _Dip:
    """The lowest levels so far of the more open eye, and of the other."""

    start: float
    deepest: float
    other: float

    def is_blink(self, duration: float) -> bool:
        fullness = min((PARTIAL - self.deepest) / (PARTIAL - FULL), 1.0)
        longest = LONGEST_PARTIAL + fullness * (LONGEST_FULL - LONGEST_PARTIAL)
        together = 1 - self.deepest >= TOGETHER * (1 - max(self.other, 0.0))
        return fullness >= 0 and together and SHORTEST <= duration <= longest


def _follow(held: float, gap: float, step: float, rise: float, fall: float) -> float:
    share = step / (step + (rise if gap > held else fall))
    return max(held + share * (gap - held), NARROWEST)


class Blinks:
    """One person's eyes over time.

    Attributes:
        usual: the gaps of the right eye and the left one when they are open.
    """

    def __init__(self) -> None:
        self.count = 0
        self.usual = [1.0, 1.0]
        self._recent = [1.0, 1.0]
        self._last = -math.inf
        self._dip: _Dip | None = None
        self._seen_for = self._interval = 0.0
        self._open_for = 0.0
        self._counted: deque[float] = deque()

    @property
    def rate(self) -> float | None:
        """Blinks a minute, over the last minute in which both eyes were seen.

        There is none while the frames come too rarely to show blinks.
        """
        if self._seen_for < EARLIEST or self._interval > LONGEST_INTERVAL:
            return None
        return 60 * len(self._counted) / min(self._seen_for, WINDOW)

    def update(self, right: float, left: float, time: float, size: float) -> Blink | None:
        """Take a frame in which both eyes are seen, and give the blink that it completes.

        `size` is the eye distance in pixels: in a tiny face, a slight dip is noise.
        """
        before, self._last = self._last, time
        step = time - before
        if before > -math.inf:  # One long gap, as when an eye was hidden, says little of the rate.
            self._interval += 0.1 * (min(step, PAUSE) - self._interval)
        if not 0 < step <= PAUSE:
            self._learn(right, left, PAUSE)
            self._start_from(right, left)
            return None
        seen = self._interval <= LONGEST_INTERVAL
        self._seen_for += step * seen
        while self._counted and self._counted[0] < self._seen_for - WINDOW:
            self._counted.popleft()

        recent, dip = self._recent, self._dip
        other, level = sorted((right / recent[0], left / recent[1]))
        if dip is None:
            if level < BEGINS and self._are_open(*recent):
                self._dip = _Dip(before, level, other)
            else:
                recent[0] = _follow(recent[0], right, step, RECENT_RISE, RECENT_FALL)
                recent[1] = _follow(recent[1], left, step, RECENT_RISE, RECENT_FALL)
                self._learn(right, left, step)
            return None

        duration = time - dip.start
        dip.deepest, dip.other = min(dip.deepest, level), min(dip.other, other)
        if level < dip.deepest + REOPENED * (1 - dip.deepest):
            if duration > LONGEST_FULL:
                self._start_from(right, left)
            return None
        self._start_from(right, left)
        if not dip.is_blink(duration) or (1 - dip.deepest) * max(recent) * size < LEAST_TRAVEL:
            return None
        self.count += 1
        if seen:
            self._counted.append(self._seen_for)
        return Blink(dip.start, duration)

    def _are_open(self, right: float, left: float) -> bool:
        lowest = LOWERED * min(*self.usual, 1.0) if self._open_for else 0.0
        return min(right, left) > NARROWEST and (right + left) / 2 > lowest

    def _start_from(self, right: float, left: float) -> None:
        self._dip, self._recent = None, [max(right, NARROWEST), max(left, NARROWEST)]

    def _learn(self, right: float, left: float, step: float) -> None:
        """Shut eyes teach nothing, and the first open ones teach the most."""
        if self._are_open(right, left):
            usual, known = self.usual, self._open_for
            rise, fall = min(USUAL_RISE, known / 4), min(USUAL_FALL, 2 * known)
            usual[0] = _follow(usual[0], right, step, rise, fall)
            usual[1] = _follow(usual[1], left, step, rise, fall)
            self._open_for += step
