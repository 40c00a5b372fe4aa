"""The frames' times, and how much search and trust each frame stands for."""

import math
from typing import NamedTuple

TICK = 1 / 30  # Seconds.
LEAST_INTERVAL = 1e-3  # Seconds between frames that come with the same time.
JITTER = 0.1  # Seconds by which a clock may step back within one video.
LATEST = 1e12  # Beyond this a float no longer tells milliseconds apart.
SPARSE = 5  # Ticks from which a frame says little about the next one.


class Step(NamedTuple):
    """From one frame to the next. However quickly frames come, each is at least one tick."""

    seconds: float
    ticks: int

    @property
    def sparse(self) -> bool:
        """Whether the frame is to be searched and judged as a picture on its own is."""
        return self.ticks >= SPARSE


class FrameClock:
    """`interval` is the seconds before the first frame, and between those that have no time.

    Attributes:
        time: of the last frame. It strictly increases, whatever times were given.
    """

    def __init__(self, interval: float) -> None:
        self._interval = interval
        self.time = self._given = -math.inf

    def restarts(self, time: float | None) -> bool:
        """Whether a frame at this time begins another video."""
        if time is None:
            return False
        if not abs(time) < LATEST:
            raise ValueError(f"a frame's time must be in seconds, and under {LATEST:g}, not {time}")
        return time < self._given - JITTER

    def advance(self, time: float | None) -> Step:
        first, before = self.time == -math.inf, self.time
        if time is None:
            time = 0.0 if first else self._given + self._interval
        self._given = max(time := float(time), self._given)
        self.time = time if time > before + LEAST_INTERVAL / 2 else before + LEAST_INTERVAL
        seconds = self._interval if first else self.time - before
        # Containers round times to milliseconds, hence the margin.
        return Step(seconds, max(int(seconds / TICK + 0.05), 1))
