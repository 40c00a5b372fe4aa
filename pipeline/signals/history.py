"""What the signals remember of one person."""

import math

from foveate.pipeline.detection import Detection
from foveate.pipeline.landmarks import CONTOURS, INDEX
from foveate.pipeline.signals.blinks import Blinks
from foveate.pipeline.signals.readout import SEEN

BROW_MEMORY = 20.0  # Seconds over which a brow's height at rest is learnt.
BROW_DRIFT = 0.3  # A brow further from its rest than this teaches no more: it is raised.
LONGEST_STEP = 0.2  # Seconds: the most that one frame counts for.
# An eye that was hidden is back when it is nearly as sure as the other one, or after some seconds
# in which it was never taken for hidden. A finger that half covers it would make it flicker.
NEARLY_AS_SURE, DOUBTED_FOR = 0.9, 2.0
IRISES = INDEX["right_iris"], INDEX["left_iris"]
EYES = [*CONTOURS["right_eye"].points, IRISES[0]], [*CONTOURS["left_eye"].points, IRISES[1]]


class SignalHistory:
    """What is remembered of one id, also while its face is lost. Sides are 0 (right) and 1."""

    def __init__(self) -> None:
        self.blinks = Blinks()
        self._rests = [0.0, 0.0]
        self._known_for = [0.0, 0.0]
        self._times = [-math.inf, -math.inf]
        self._doubted_until = [-math.inf, -math.inf]

    def doubt(self, detection: Detection, time: float) -> Detection:
        """The detection, in which an eye that was hidden stays so until it is clearly back."""
        until, sure, seen = self._doubted_until, detection.point_confidence, detection.eyes_visible
        for side in (0, 1):
            if not seen[side]:
                until[side] = time + DOUBTED_FOR
            elif time < until[side]:
                clear = sure[IRISES[side]] >= NEARLY_AS_SURE * sure[IRISES[1 - side]]
                until[side] = -math.inf if clear else until[side]
        visible = time >= until[0], time >= until[1]
        if visible == seen:
            return detection
        sure = sure.copy()
        sure[EYES[0] if seen[0] and not visible[0] else EYES[1]] *= 0.98 * SEEN
        return detection._replace(point_confidence=sure, eyes_visible=visible)

    def above_rest(self, side: int, brow: float, time: float) -> float:
        """A brow's height over this person's own at rest, which it helps to learn."""
        step = min(max(time - self._times[side], 1e-6), LONGEST_STEP)
        known, above = self._known_for[side], brow - self._rests[side]
        pull = max(min(above, BROW_DRIFT), -BROW_DRIFT) if known else above
        self._rests[side] += pull * step / (step + known)
        self._times[side], self._known_for[side] = time, min(known + step, BROW_MEMORY)
        return brow - self._rests[side]
