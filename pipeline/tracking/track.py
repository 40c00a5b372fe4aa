"""The life of one track: tentative, confirmed, lost, and perhaps found again."""

from dataclasses import replace

import numpy as np

from foveate.pipeline.analysis.finding import Finding
from foveate.pipeline.face import Box, Face
from foveate.pipeline.geometry import Points, log_odds
from foveate.pipeline.measures.portrait import portray
from foveate.pipeline.tracking.identity import Identity
from foveate.pipeline.tracking.smoothing import Smoother

# A track lives on credit, in log-odds. Each tick adds its evidence less the rent, so a face that
# has been clear can be unclear for a while, and a ghost that was never clear soon runs out.
RENT = 6.0
CONFIRMED_AT = 4.0
MOST_CREDIT = 40.0
ADVANCE = 2.0  # A first finding was held to a higher bar already.
MOST_TENTATIVE = 8  # Ticks after which a track that is still tentative is dropped.
IN_PLACE = 0.15  # In eye distances.
MOMENTUM = 0.7  # The share of the last velocity that is expected to carry on.
LONGEST_GUESS = 0.15  # Seconds for which motion is extrapolated, if it was seen for half as long.
# A face is passed over for so many seconds at most, and until it has gone so many eye distances.
LONGEST_WAIT, FURTHEST_UNSEEN = 0.5, 0.15


class Track:
    """A face that is being followed. It has an identity once it is confirmed.

    Attributes:
        kept_out: whether it would be confirmed, if `max_faces` left room.
    """

    def __init__(self, finding: Finding, time: float, min_confidence: float) -> None:
        self.finding, self.time = finding, time
        self.velocity, self._horizon = 0j, 0.0
        self._rent = RENT + min(log_odds(min_confidence), 0)
        self.ticks, self.credit = 1, log_odds(finding.confidence) + ADVANCE - self._rent
        self.identity: Identity | None = None
        self.kept_out = False
        self._smoother = Smoother()
        self._shown: Face | None = None

    @property
    def size(self) -> float:
        return abs(self.finding.axis)

    @property
    def earned_trust(self) -> bool:
        return self.credit >= CONFIRMED_AT

    @property
    def spent(self) -> bool:
        tentative = self.identity is None and not self.kept_out
        return self.credit < 0 or (tentative and self.ticks > MOST_TENTATIVE)

    def can_wait(self, time: float) -> bool:
        """Whether it would still be found again if this frame passed it over."""
        waited = time - self.time
        return waited < LONGEST_WAIT and abs(self.velocity) * waited < FURTHEST_UNSEEN * self.size

    def stays(self, finding: Finding) -> bool:
        """Whether a face is clear, and where this one was."""
        moved = np.abs(finding.shape - self.finding.shape).mean()
        return bool(moved < IN_PLACE * self.size) and log_odds(finding.confidence) >= self._rent

    def claim(self) -> float:
        """How well the face that it is on matches the one that it has followed."""
        return self.identity.likeness(self.finding) if self.identity else -2.0

    def _drift(self, time: float) -> complex:
        return MOMENTUM * self.velocity * min(time - self.time, self._horizon)

    def predict(self, time: float) -> Points:
        return self.finding.shape + self._drift(time)

    def observe(self, finding: Finding, time: float, ticks: int = 1) -> None:
        interval = time - self.time
        self.velocity = (finding.centre - self.finding.centre) / interval
        self._horizon = min(2 * interval, LONGEST_GUESS)
        self.finding, self.time = finding, time
        self.ticks += ticks
        self.credit = min(
            self.credit + ticks * (log_odds(finding.confidence) - self._rent), MOST_CREDIT
        )

    def report(self, identity: Identity, time: float, smooth: bool) -> Face:
        """The face at this time: as observed, or predicted if this frame passed it over."""
        if self.time == time or self._shown is None:
            identity.learn(self.finding, self.time)
            steady = self._smoother.update(self.finding, self.time) if smooth else self.finding
            self._shown = portray(steady, identity.id, identity.history, self.time)
        return self._shown if self.time == time else _carried_on(self._shown, self._drift(time))


def _carried_on(face: Face, drift: complex) -> Face:
    x, y, width, height = face.box
    points = (face.points.view(np.complex64) + np.complex64(drift)).view(np.float32)
    box = Box(x + drift.real, y + drift.imag, width, height)
    return replace(face, points=points, box=box, blink=None, predicted=True)
