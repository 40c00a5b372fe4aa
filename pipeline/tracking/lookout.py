"""Attention over time: which tiles and fixations a frame's quota goes to."""

from collections.abc import Sequence

from foveate.pipeline.analysis.finding import Finding
from foveate.pipeline.analysis.fitted import (
    LEAST_SALIENCY,
    FittedStrategy,
    most_refusals,
    suspension_of,
    suspension_of_refused,
)
from foveate.pipeline.analysis.neighbours import same_face
from foveate.pipeline.attention.control import Mark, as_marks, mark
from foveate.pipeline.attention.fixation import SAME_SIZE, Fixation
from foveate.pipeline.attention.saliency import Votes
from foveate.pipeline.attention.sweep import Sweep
from foveate.pipeline.events import Observer, StageBegan
from foveate.pipeline.geometry import Gaussian
from foveate.pipeline.tracking.pace import Step
from foveate.pipeline.windows import Picture

REFUSALS = 1  # A tick's fixations on no face, after which the other votes are left to the next one.
REFUSED_FOR = 3  # Ticks for which a refused region stays suspended, and votes stay valid.
DOUBTED_FOR, DOUBT = 24, -0.3  # For so many ticks a refused region keeps this much suspension.
LEAST_IN_VIDEO = 0.5  # More than in a still picture: a faint face soon shows a clearer frame.
ANTICIPATION = 1.0  # Doubles saliency where a face was lost.
GLANCE_DEVIATION, GLANCE_SALIENCY = 0.3, 0.7


def _around(finding: Finding, deviation: float) -> Gaussian:
    variance = (deviation * abs(finding.axis)) ** 2
    return Gaussian(finding.centre, variance, 0.0, variance)


def _anticipation_of(finding: Finding) -> Mark:
    size = abs(finding.axis)
    return mark(_around(finding, 1.0), ANTICIPATION, size / SAME_SIZE, size * SAME_SIZE)


class Lookout:
    """Finds newcomers in frames of one size."""

    def __init__(self, strategy: FittedStrategy, picture: Picture) -> None:
        height, width, _ = picture.pixels.shape
        self.strategy = strategy
        self.sweep = Sweep(strategy.tiles(picture), height, width, strategy.model.saliency.density)
        self.tick = self.searches = 0
        self.refused: list[tuple[int, Mark]] = []  # Each with its last tick.
        self.waiting: list[tuple[int, Votes]] = []

    def search(
        self,
        picture: Picture,
        tracked: Sequence[Finding],
        lost: Sequence[Finding],
        step: Step,
        share: float,
        least_size: float,
        observer: Observer | None,
    ) -> list[Finding]:
        """New faces, for `share` of the usual work. `lost` are the places to anticipate."""
        self.tick, self.searches = self.tick + step.ticks, self.searches + 1
        anticipate = self.strategy.settings.search.anticipation
        lost = [one for one in lost if anticipate and not any(same_face(one, t) for t in tracked)]
        marks = [_anticipation_of(one) for one in lost]
        tiles, whole = self.sweep.advance(
            picture.pixels,
            as_marks(marks),
            None if step.sparse else step.ticks,
            share,
            least_size,
            anticipate,
        )
        if not (tiles or lost or self.waiting):
            return []
        oldest = self.tick if whole else self.tick - REFUSED_FOR
        self.refused = [] if whole else [one for one in self.refused if one[0] >= self.tick]
        marks += [suspension_of(one.centre, abs(one.axis)) for one in tracked]
        marks += [suspension for _, suspension in self.refused]
        self.waiting = [entry for entry in self.waiting if entry[0] >= oldest]
        self.waiting += [
            (self.tick, votes) for votes in self.strategy.attend(picture, tiles, marks, observer)
        ]
        if observer:
            observer(StageBegan("verify"))
        found = self._glance(picture, lost, least_size, observer) if share > 0 else []
        marks += [suspension_of(one.centre, abs(one.axis)) for one in found]
        refusals = most_refusals(tiles) if whole else REFUSALS * step.ticks
        least = LEAST_SALIENCY if step.sparse else LEAST_IN_VIDEO
        return found + self._fixate(picture, marks, refusals, least, observer)

    def _glance(
        self,
        picture: Picture,
        lost: Sequence[Finding],
        least_size: float,
        observer: Observer | None,
    ) -> list[Finding]:
        """Look straight at one place where a face was lost: it may be rolled beyond saliency."""
        if not lost or abs((last := lost[self.searches % len(lost)]).axis) < least_size:
            return []
        fixation = Fixation(_around(last, GLANCE_DEVIATION), last.axis, GLANCE_SALIENCY)
        face = self.strategy.examine(picture, fixation, 0, observer)
        return [face] if face else []

    def _fixate(
        self,
        picture: Picture,
        marks: list[Mark],
        refusals: int,
        least: float,
        observer: Observer | None,
    ) -> list[Finding]:
        found, refused = [], 0
        votes = [votes for _, votes in self.waiting]
        for fixation, face in self.strategy.scan(picture, votes, marks, observer, refusals, least):
            if face:
                found.append(face)
                continue
            self.refused += [
                (self.tick + REFUSED_FOR, suspension_of_refused(fixation)),
                (self.tick + DOUBTED_FOR, suspension_of_refused(fixation, DOUBT)),
            ]
            refused += 1
        if refused - len(found) < refusals:  # Nothing salient is left.
            self.waiting = []
        return found
