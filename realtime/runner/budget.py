"""The frame budget: how much work the next frame may do, judged by how long the last ones took."""

import statistics
from collections import deque

from foveate.pipeline.budget import FULL, WorkBudget

# Some search always remains, or no newcomer would be found while time is short.
LEAST_SEARCH = 0.1
LADDER = (
    FULL,
    WorkBudget(search=0.4),
    WorkBudget(search=LEAST_SEARCH),
    WorkBudget(search=LEAST_SEARCH, annealing=0.3),
    WorkBudget(search=LEAST_SEARCH, annealing=0.3, fine=False),
)
"""Work is given up from rung to rung. Below the last faces take turns, if a budget was set."""
SEARCH_RUNGS = 2
# One step of the search costs as much as several faces. While faces take turns, a spike rests it
# for so many frames, on a share that still looks where a face was just lost.
REST, RESTING_SEARCH = 200, 1e-6

DEFAULT_SHARE = 1 / 3
# Frames that tell the typical time. One overrun among them is chance; the second is acted on.
RECENT = 32
# Shares of the budget: the typical time that is aimed for, and one that leaves room for more.
AIM, ROOM = 0.7, 0.6
# And one that no single rung would mend, so that the ladder is taken in one step.
FAR_OVER = 1.5
# Frames on a rung before the one above is tried. The wait doubles while such tries fail.
SHORTEST_HOLD, LONGEST_HOLD = 8, 256
# What a frame costs before its first face, in faces: the caches have gone cold since the last one.
OVERHEAD = 1.5


class FrameBudget:
    """Lowers the work budget when frames overrun, and raises it again when there is room.

    Args:
        milliseconds: what a frame may take; None for a third of the interval between frames.
            Then every face is analysed however long that takes: a late frame loses nobody.
    """

    def __init__(self, milliseconds: float | None) -> None:
        self.interval = 1 / 30
        self._fixed = milliseconds
        self._rung = 0
        self._turns: int | None = None
        self._rest = 0
        self._times: deque[float] = deque(maxlen=RECENT)
        self._frames_here = 0
        self._hold = SHORTEST_HOLD
        self._trying = self._falling = False

    @property
    def work(self) -> WorkBudget:
        """For the next frame."""
        rung, turns = self._rung, self._turns  # The window's thread reads this too.
        if turns is None:
            return LADDER[min(rung, len(LADDER) - 1)]
        search = RESTING_SEARCH if self._rest else LEAST_SEARCH
        return LADDER[-1]._replace(search=search, faces=turns)

    @property
    def seconds(self) -> float:
        return self._fixed / 1000 if self._fixed else self.interval * DEFAULT_SHARE

    def note_interval(self, seconds: float) -> None:
        """Follow the frame rate slowly, so that a gap in the frames changes little."""
        if seconds > 0:
            self.interval += 0.05 * (min(seconds, 3 * self.interval) - self.interval)

    def note(self, seconds: float, faces: int) -> None:
        """A frame with so many faces took so long."""
        self._times.append(seconds / self.seconds)
        self._frames_here += 1
        self._rest = max(self._rest - 1, 0)
        if self._times[-1] > 1:
            if self._turns and not self._rest and statistics.median(self._times) < 1:
                self._rest = REST
            self._overrun(faces)
            return
        self._falling = False
        if self._rung and self._frames_here % SHORTEST_HOLD == 0:
            self._look_up(faces)

    def _overrun(self, faces: int) -> None:
        if not (self._trying or self._falling) and sum(each > 1 for each in self._times) < 2:
            return
        # Spikes come from the search or from a busy machine: faces pay only for a steady excess.
        typical = statistics.median_low(list(self._times)[-3:])
        if self._rung >= SEARCH_RUNGS and typical < AIM:
            return
        if self._trying:
            self._hold = min(2 * self._hold, LONGEST_HOLD)
        if self._rung < len(LADDER) - 1:
            self._move(len(LADDER) - 1 if typical > FAR_OVER else self._rung + 1)
        elif self._fixed and (analysed := min(self._turns or faces, faces)) > 1:
            self._limit(max(min(int(analysed * AIM / typical), analysed - 1), 1))
        self._trying, self._falling = False, typical > 1

    def _look_up(self, faces: int) -> None:
        if self._trying and self._frames_here >= RECENT:
            self._trying, self._hold = False, SHORTEST_HOLD
        typical = statistics.median(self._times)
        limit = self._turns
        if limit is None:
            room = typical < ROOM
        else:
            room = limit >= faces or typical * (1 + 1 / (limit + OVERHEAD)) < AIM
        if room and (self._frames_here >= self._hold or max(self._times) < ROOM / 2):
            if limit is not None and limit + 1 < faces:
                self._limit(limit + 1)
            else:
                self._move(self._rung - 1)
            self._trying = True

    def _limit(self, faces: int) -> None:
        self._move(len(LADDER))
        self._turns = faces

    def _move(self, rung: int) -> None:
        self._rung, self._turns, self._frames_here = rung, None, 0
        self._times.clear()
