"""What outlasts the loss of a track, and whether a face looks like the one that had it."""

import math
from typing import NamedTuple

import numpy as np

from foveate.pipeline.detection import Detection
from foveate.pipeline.geometry import Floats, log_odds
from foveate.pipeline.jit.compiler import loop
from foveate.pipeline.signals.history import SignalHistory

# The likeness that two views of one face keep, if one is unclear and if both are clear. Blur and
# turning lower it, while different people look most alike when photographed well.
CONSECUTIVE = 0.22, 0.55  # From one frame to the next, or over a moment.
NEARBY, ELSEWHERE = (0.35, 0.55), (0.5, 0.6)  # After a loss: soon and nearby, and otherwise.
# Between distant frames a face turns and changes its expression. So much less likeness is needed
# for each eye distance by which its shape has changed, beyond what sets people apart; and at most.
PER_CHANGE, APART, MOST_FOR_CHANGE = 4.0, 0.035, 0.35
CHANGING = 0.3  # Seconds that such a change takes.
FOR_BLUR, SMALL, LARGE = 0.12, 20.0, 32.0  # And so much less in a face of few pixels.
UNCLEAR, CLEAR = 12.0, 28.0  # Evidence, in log-odds.
LEARNING = 0.08  # How fast the usual appearance takes on a frame's.
SHORTFALL = 6.0  # A frame with this much less evidence than usual teaches e times less.


@loop
def _learn(usual: Floats, embedding: Floats, rate: float) -> None:
    for n in range(len(usual)):
        usual[n] += np.float32(rate) * (embedding[n] - usual[n])


@loop
def _margin(
    known: Floats, embedding: Floats, evidence: float, needed: tuple[float, float]
) -> float:
    product = square = np.float32(0)
    for n in range(len(known)):
        product += known[n] * embedding[n]
        square += known[n] * known[n]
    clarity = min(max((evidence - UNCLEAR) / (CLEAR - UNCLEAR), 0.0), 1.0)
    return float(product / np.sqrt(square) - needed[0] - clarity * (needed[1] - needed[0]))


class Sighting(NamedTuple):
    """A face at a time, and how it came there, in pixels a second."""

    detection: Detection
    time: float
    velocity: complex = 0j


class Identity:
    """An id, its history of signals, how it usually looks, and how and where it was last seen."""

    def __init__(self, id: int, detection: Detection, time: float) -> None:
        self.id, self.history = id, SignalHistory()
        self.last = Sighting(detection, time)
        self._usual = detection.embedding.copy()
        self._usual_evidence = self._last_evidence = log_odds(detection.confidence)

    def learn(self, sighting: Sighting) -> None:
        self.last, self._last_evidence = sighting, log_odds(sighting.detection.confidence)
        gain = self._last_evidence - self._usual_evidence
        rate = LEARNING * math.exp(min(gain / SHORTFALL, 1))
        self._usual_evidence += rate * gain
        _learn(self._usual, sighting.detection.embedding, rate)

    def likeness(self, detection: Detection, needed: tuple[float, float] = CONSECUTIVE) -> float:
        """How far the embeddings' cosine is over what is needed."""
        embedding, evidence = detection.embedding, log_odds(detection.confidence)
        last = self.last.detection.embedding
        return max(
            _margin(self._usual, embedding, min(evidence, self._usual_evidence), needed),
            _margin(last, embedding, min(evidence, self._last_evidence), needed),
        )

    def likeness_if_changed(self, detection: Detection, time: float) -> float:
        """The same for a face that was there a frame ago, if that was a while."""
        last = self.last.detection
        before, now = ((one.shape - one.centre) / one.axis for one in (last, detection))
        change = float(np.abs(now - before).mean())
        changed = min(PER_CHANGE * max(change - APART, 0), MOST_FOR_CHANGE)
        changed *= min((time - self.last.time) / CHANGING, 1)
        size = min(abs(detection.axis), abs(last.axis))
        blurred = FOR_BLUR * min(max((LARGE - size) / (LARGE - SMALL), 0), 1)
        return self.likeness(detection) + changed + blurred
