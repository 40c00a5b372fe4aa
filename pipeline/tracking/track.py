"""The life of one track: tentative, confirmed, lost, and perhaps found again."""

import math
from dataclasses import replace

import numpy as np

from foveate.pipeline.detection import Detection
from foveate.pipeline.face import Box, Face
from foveate.pipeline.geometry import log_odds
from foveate.pipeline.signals.build import build_face
from foveate.pipeline.tracking.identity import Identity, Sighting
from foveate.pipeline.tracking.smoothing import Smoother

# A track has a score, in log-odds. Each tick adds its evidence less a threshold, so a face that has
# been clear can be unclear for a while, and a ghost that was never clear soon falls under 0.
CONFIRMED_AT, HIGHEST_SCORE = 4.0, 40.0
FIRST_SCORE = 2.0  # A first detection was held to a higher threshold already.
MOST_TENTATIVE = 8  # Ticks after which a track that is still tentative is dropped.
IN_PLACE = 0.15  # In eye distances.
MOMENTUM = 0.7  # The share of the last velocity that is expected to carry on.
LONGEST_GUESS = 0.15  # Seconds for which motion is extrapolated, if it was seen for half as long.
# A face is passed over for so many seconds at most, and until it has gone so many eye distances.
LONGEST_WAIT, FURTHEST_UNSEEN = 0.5, 0.15


class Track:
    """A face that is being followed. It has an identity once it is confirmed.

    Attributes:
        last: the face as it was last observed.
        over_limit: whether it would be confirmed, if `max_faces` left room.
    """

    def __init__(self, detection: Detection, time: float, threshold: float) -> None:
        self.last = Sighting(detection, time)
        self.identity: Identity | None = None
        self.over_limit = False
        self._threshold, self._ticks, self._horizon = threshold, 1, 0.0
        self._score = log_odds(detection.confidence) + FIRST_SCORE - threshold
        self._smoother = Smoother()
        self._shown: Face | None = None

    @property
    def detection(self) -> Detection:
        return self.last.detection

    @property
    def size(self) -> float:
        return abs(self.detection.axis)

    @property
    def trusted(self) -> bool:
        return self._score >= CONFIRMED_AT

    @property
    def expired(self) -> bool:
        tentative = self.identity is None and not self.over_limit
        return self._score < 0 or (tentative and self._ticks > MOST_TENTATIVE)

    def can_wait(self, time: float) -> bool:
        """Whether it would still be found again if this frame passed it over."""
        waited, speed = time - self.last.time, abs(self.last.velocity)
        return waited < LONGEST_WAIT and speed * waited < FURTHEST_UNSEEN * self.size

    def stays(self, detection: Detection) -> bool:
        """Whether a face is clear, and where this one was."""
        moved = float(np.abs(detection.shape - self.detection.shape).mean())
        return moved < IN_PLACE * self.size and log_odds(detection.confidence) >= self._threshold

    def likeness(self) -> float:
        """How well the face that it is on matches the one that it has followed."""
        return self.identity.likeness(self.detection) if self.identity else -math.inf

    def expected_shift(self, time: float) -> complex:
        return MOMENTUM * self.last.velocity * min(time - self.last.time, self._horizon)

    def observe(self, detection: Detection, time: float, ticks: int = 1) -> None:
        interval = time - self.last.time
        self.last = Sighting(detection, time, (detection.centre - self.detection.centre) / interval)
        self._horizon = min(2 * interval, LONGEST_GUESS)
        self._ticks += ticks
        gain = ticks * (log_odds(detection.confidence) - self._threshold)
        self._score = min(self._score + gain, HIGHEST_SCORE)

    def report(self, identity: Identity, time: float, smooth: bool) -> Face:
        """The face at this time: as observed, or predicted if this frame passed it over."""
        detection, seen, _ = self.last
        if seen == time or self._shown is None:
            identity.learn(self.last)
            steady = self._smoother.update(detection, seen) if smooth else detection
            self._shown = build_face(steady, identity.id, identity.history, seen)
        return self._shown if seen == time else _carried_on(self._shown, self.expected_shift(time))


def _carried_on(face: Face, drift: complex) -> Face:
    x, y, width, height = face.box
    points = (face.points.view(np.complex64) + np.complex64(drift)).view(np.float32)
    box = Box(x + drift.real, y + drift.imag, width, height)
    return replace(face, points=points, box=box, blink=None, predicted=True)
