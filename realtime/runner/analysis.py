"""The tracker against the clock."""

import logging
import sys
import time

from foveate.pipeline import Tracker
from foveate.pipeline.events import Event, StageBegan
from foveate.realtime.frames import Frame, Result
from foveate.realtime.runner.budget import FrameBudget

log = logging.getLogger(__name__)

STAGES = ("follow", "attend", "verify", "measure")
# The weight of the newest frame in a running mean.
SMOOTHING = 0.05


class OwnTime:
    """How much of a frame's time this thread ran: what other programs took is not ours to save.

    Windows counts a thread's time in steps of 16 ms, so there the share is taken over many frames.
    """

    def __init__(self) -> None:
        self._keep = 1 - SMOOTHING / 5 if sys.platform == "win32" else 0.0
        self._running = self._passed = 0.0

    def of(self, passed: float, running: float) -> float:
        self._running = self._keep * self._running + running
        self._passed = self._keep * self._passed + passed
        return passed * min(self._running / self._passed, 1) if passed else 0.0


class TimedAnalysis:
    """Analyses frames within a budget.

    Attributes:
        observed: whether results carry the stages' events. Any thread may set it.
        any_face: whether there has been one.
        stage_seconds: while observed, the running mean of each stage's time in a frame.
    """

    def __init__(self, tracker: Tracker, budget: FrameBudget) -> None:
        self.budget = budget
        self.observed = False
        self.stage_seconds = dict.fromkeys(STAGES, 0.0)
        self.any_face = self._warned = False
        self._tracker, self._own_time = tracker, OwnTime()
        tracker.watch_limit = True
        self._previous: tuple[int, float] | None = None
        self._events: list[Event] = []
        self._beginnings: list[tuple[str, float]] = []

    def __call__(self, frame: Frame) -> Result:
        if self._previous and frame.number > self._previous[0]:
            number, moment = self._previous
            self.budget.note_interval((frame.time - moment) / (frame.number - number))
        self._previous = frame.number, frame.time

        self._events, self._beginnings = [], []
        self._tracker.observer = self._observe if self.observed else None
        began, running = time.perf_counter(), time.thread_time()
        faces = self._tracker.update(frame.image, frame.time, self.budget.work)
        running, ended = time.thread_time() - running, time.perf_counter()
        self.budget.note(self._own_time.of(ended - began, running), len(faces))
        self.any_face |= bool(faces)
        if self._tracker.full and not self._warned:
            limit = self._tracker.settings.max_faces
            log.warning("a face is left out, at the limit of %d; --max-faces raises it", limit)
            self._warned, self._tracker.watch_limit = True, False
        if self._beginnings:
            self._time_stages(ended)
        return Result(frame, faces, tuple(self._events))

    def _observe(self, event: Event) -> None:
        if isinstance(event, StageBegan):
            self._beginnings.append((event.name, time.perf_counter()))
        else:
            self._events.append(event)

    def _time_stages(self, ended: float) -> None:
        means = {name: mean * (1 - SMOOTHING) for name, mean in self.stage_seconds.items()}
        for name, began in reversed(self._beginnings):
            means[name] += SMOOTHING * (ended - began)
            ended = began
        self.stage_seconds = means
