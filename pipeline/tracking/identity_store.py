"""Handing out ids, and giving a lost one back to the face that had it."""

import math
from collections import deque
from collections.abc import Sequence

from foveate.pipeline.detection import Detection
from foveate.pipeline.tracking.clock import Step
from foveate.pipeline.tracking.identity import CONSECUTIVE, ELSEWHERE, NEARBY, Identity

REMEMBERED = 256  # Lost identities; beyond this the oldest is forgotten.
SAME_PLACE = 2.0  # In eye distances.
SPEED = 6.0  # Eye distances a second that a face may travel unseen.
SAME_SIZE = 1.6
# Between distant frames it may walk, at 1.4 m a second, and change its size by more. Of two matches
# that are alike, one from this many eye distances further away counts e times less.
WALKING, WALKING_GROWTH, USUAL_WAY = 22.0, 2.0, 8.0
MOMENT = 0.5  # Seconds for which a hidden face is expected to stay, or to go on as it went.


class IdentityStore:
    """A lost id is kept for `memory` seconds; beyond that, only if faces can be `told_apart`."""

    def __init__(self, memory: float, told_apart: bool) -> None:
        self.memory, self._told_apart = memory, told_apart
        self.lost: deque[Identity] = deque(maxlen=REMEMBERED)
        self.count = 0

    def _match(
        self, identity: Identity, detection: Detection, sure: bool, time: float, step: Step
    ) -> float:
        """How clearly a face is this lost one; it is not, at 0 or less."""
        last, seen, velocity = identity.last
        away = time - seen
        distance = abs(detection.centre - last.centre) / abs(last.axis)
        growth = max(ratio := abs(detection.axis / last.axis), 1 / ratio)
        fitting = growth < SAME_SIZE
        near = fitting and distance < SAME_PLACE + SPEED * away
        missed = away - step.seconds  # Nobody is missing between two frames.
        just_there = sure and step.ticks > 1 and missed <= min(MOMENT + step.seconds, self.memory)
        if just_there and growth < WALKING_GROWTH and distance < SAME_PLACE + WALKING * away:
            return identity.likeness_if_changed(detection, time) * math.exp(-distance / USUAL_WAY)
        if away <= min(MOMENT, self.memory) and fitting:
            onward = last.centre + velocity * away
            if min(distance, abs(detection.centre - onward) / abs(last.axis)) < SAME_PLACE:
                return identity.likeness(detection, CONSECUTIVE) - 0.002 * distance
        if missed < self.memory:
            return identity.likeness(detection, NEARBY if near else ELSEWHERE) - 0.002 * distance
        if fitting and distance < SAME_PLACE and self._told_apart:
            return identity.likeness(detection, ELSEWHERE)
        return 0.0

    def recognise(
        self, detections: Sequence[tuple[Detection, bool]], time: float, step: Step
    ) -> list[Identity | None]:
        """Take for each face the lost identity that is its own, the clearest matches first.

        Each comes with whether it is surely a face. Only then does a slight likeness count, or
        whatever hides a face would be taken for it.
        """
        lost = list(self.lost)
        matches = [
            (-match, n, m)
            for n, (detection, sure) in enumerate(detections)
            for m, identity in enumerate(lost)
            if (match := self._match(identity, detection, sure, time, step)) > 0
        ]
        known: list[Identity | None] = [None] * len(detections)
        for _, n, m in sorted(matches):
            if known[n] is None and lost[m] in self.lost:
                known[n] = lost[m]
                self.lost.remove(lost[m])
        return known

    def enrol(self, detection: Detection, time: float) -> Identity:
        self.count += 1
        return Identity(self.count, detection, time)

    def lately_lost(self, time: float, within: float) -> list[Detection]:
        """Where faces were last seen, the latest loss first."""
        detections = []
        for identity in reversed(self.lost):
            if time - identity.last.time > within:
                break
            detections.append(identity.last.detection)
        return detections
