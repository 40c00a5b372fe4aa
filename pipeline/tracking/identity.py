"""What outlasts the loss of a track, and whether a face looks like the one that had it."""

import math

import numpy as np

from foveate.pipeline.analysis.finding import Finding
from foveate.pipeline.compiled import loop
from foveate.pipeline.geometry import Floats, log_odds
from foveate.pipeline.measures.history import History

# The likeness that two views of one face keep, if one is unclear and if both are clear. Blur and
# turning lower it, while different people look most alike when photographed well.
UNBROKEN = 0.22, 0.55  # From one frame to the next, or over a moment.
ALIKE, SAME = (0.35, 0.55), (0.5, 0.6)  # After a loss: soon and nearby, and otherwise.
# Between distant frames a face turns and changes its expression. So much less likeness is needed
# for each eye distance by which its shape has changed, beyond what sets people apart; and at most.
PER_CHANGE, APART, MOST_FOR_CHANGE = 4.0, 0.035, 0.35
CHANGING = 0.3  # Seconds that such a change takes.
FOR_BLUR, SMALL, LARGE = 0.12, 20.0, 32.0  # And so much less in a face of few pixels.
UNCLEAR, CLEAR = 12.0, 28.0  # Evidence, in log-odds.
LEARNING = 0.08  # How fast the usual appearance takes on a frame's.
SHORTFALL = 6.0  # A frame with this much less evidence than usual teaches e times less.


@loop
def _learn(usual: Floats, appearance: Floats, rate: float) -> None:
    for n in range(len(usual)):
        usual[n] += np.float32(rate) * (appearance[n] - usual[n])


@loop
def _margin(
    known: Floats, appearance: Floats, evidence: float, needed: tuple[float, float]
) -> float:
    product = square = np.float32(0)
    for n in range(len(known)):
        product += known[n] * appearance[n]
        square += known[n] * known[n]
    clarity = min(max((evidence - UNCLEAR) / (CLEAR - UNCLEAR), 0.0), 1.0)
    return float(product / np.sqrt(square) - needed[0] - clarity * (needed[1] - needed[0]))


class Identity:
    """An id, its history of signals, how it usually looks, and how and where it was last seen."""

    def __init__(self, id: int, finding: Finding, time: float) -> None:
        self.id, self.history = id, History()
        self.last, self.time, self.velocity = finding, time, 0j
        self._usual = None if finding.appearance is None else finding.appearance.copy()
        self._usual_evidence = self._last_evidence = log_odds(finding.confidence)

    def learn(self, finding: Finding, time: float) -> None:
        if time > self.time:
            pace = (finding.centre - self.last.centre) / (time - self.time)
            self.velocity += 0.5 * (pace - self.velocity)
        self.last, self.time, self._last_evidence = finding, time, log_odds(finding.confidence)
        if finding.appearance is not None and self._usual is not None:
            gain = self._last_evidence - self._usual_evidence
            rate = LEARNING * math.exp(min(gain / SHORTFALL, 1))
            self._usual_evidence += rate * gain
            _learn(self._usual, finding.appearance, rate)

    def likeness(self, finding: Finding, needed: tuple[float, float] = UNBROKEN) -> float:
        """Over what is needed; 1 where appearance is not known, so that place alone decides."""
        if finding.appearance is None or self._usual is None or self.last.appearance is None:
            return 1.0
        looks, evidence = finding.appearance, log_odds(finding.confidence)
        return max(
            _margin(self._usual, looks, min(evidence, self._usual_evidence), needed),
            _margin(self.last.appearance, looks, min(evidence, self._last_evidence), needed),
        )

    def likeness_if_changed(self, finding: Finding, time: float) -> float:
        """The same for a face that was there a frame ago, if that was a while."""
        before, now = ((one.shape - one.centre) / one.axis for one in (self.last, finding))
        change = float(np.nanmean(np.abs(now - before)))
        changed = min(PER_CHANGE * max(change - APART, 0), MOST_FOR_CHANGE)
        changed *= min((time - self.time) / CHANGING, 1)
        size = min(abs(finding.axis), abs(self.last.axis))
        blurred = FOR_BLUR * min(max((LARGE - size) / (LARGE - SMALL), 0), 1)
        return self.likeness(finding) + changed + blurred
