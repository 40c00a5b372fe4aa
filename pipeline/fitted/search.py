"""Attention over time: which tiles and fixations a frame's quota goes to."""

from collections.abc import Sequence

from foveate.pipeline.attention.control import Modulation, as_table, modulation
from foveate.pipeline.detection import Detection
from foveate.pipeline.events import Observer, StageBegan
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.fitted.fixation import SAME_SIZE, Fixation
from foveate.pipeline.fitted.saliency import Votes
from foveate.pipeline.fitted.scan import (
    LEAST_SALIENCY,
    Scan,
    Scanner,
    most_refusals,
    suspension_of,
    suspension_of_refused,
)
from foveate.pipeline.fitted.scheduler import TileScheduler
from foveate.pipeline.geometry import Gaussian
from foveate.pipeline.neighbours import same_face
from foveate.pipeline.strategy import SearchContext

REFUSALS = 1  # A tick's fixations on no face, after which the other votes are left to the next one.
REFUSED_FOR = 3  # Ticks for which a refused region stays suspended, and votes stay valid.
DOUBTED_FOR, DOUBT = 24, -0.3  # For so many ticks a refused region keeps this much suspension.
LEAST_IN_VIDEO = 0.5  # More than in a still picture: a faint face soon shows a clearer frame.
ANTICIPATION = 1.0  # Doubles saliency where a face was lost.
REVISIT_DEVIATION, REVISIT_SALIENCY = 0.3, 0.7  # Of a fixation on the place where a face was lost.
# With no room for a newcomer, this share of one tick's quota is spent every so many ticks.
SHARE_WHEN_FULL, PERIOD_WHEN_FULL = 0.3, 3


def _around(detection: Detection, deviation: float) -> Gaussian:
    variance = (deviation * abs(detection.axis)) ** 2
    return Gaussian(detection.centre, variance, 0.0, variance)


def _anticipation_of(detection: Detection) -> Modulation:
    size = abs(detection.axis)
    return modulation(_around(detection, 1.0), ANTICIPATION, size / SAME_SIZE, size * SAME_SIZE)


class Search:
    """Finds newcomers in frames of one size."""

    def __init__(self, scanner: Scanner, picture: Picture) -> None:
        self.size = height, width = picture.pixels.shape[:2]
        self._scanner = scanner
        self._scheduler = TileScheduler(
            scanner.tiles(picture), height, width, scanner.saliency.density
        )
        self._tick = self._searches = self._idle = 0
        self._refused: list[tuple[int, Modulation]] = []  # Each with its last tick.
        self._waiting: list[tuple[int, Votes]] = []  # Each with its first.

    def newcomers(
        self, picture: Picture, context: SearchContext, observer: Observer | None
    ) -> list[Detection]:
        tracked, lost, ticks, sparse, share, least_size = context
        if least_size:
            self._idle += ticks
            if self._idle < PERIOD_WHEN_FULL:
                return []
            self._idle, share = 0, share * SHARE_WHEN_FULL
        self._tick, self._searches = self._tick + ticks, self._searches + 1
        anticipate = self._scanner.settings.anticipation
        lost = [one for one in lost if anticipate and not any(same_face(one, t) for t in tracked)]
        modulations = [_anticipation_of(one) for one in lost]
        tiles, whole = self._scheduler.advance(
            picture.pixels,
            as_table(modulations),
            None if sparse else ticks,
            share,
            least_size,
            anticipate,
        )
        if not (tiles or lost or self._waiting):
            return []
        self._forget(whole)
        modulations += [suspension_of(one.centre, abs(one.axis)) for one in tracked]
        modulations += [suspension for _, suspension in self._refused]
        maps = self._scanner.attend(picture, tiles)
        self._waiting += [(self._tick, each.votes) for each in maps if len(each.votes.centres)]
        if observer:
            self._scanner.report(maps, modulations, observer)
            observer(StageBegan("verify"))
        found = self._revisit(picture, lost, least_size, observer) if share > 0 else []
        modulations += [suspension_of(one.centre, abs(one.axis)) for one in found]
        refusals = most_refusals(tiles) if whole else REFUSALS * ticks
        least = LEAST_SALIENCY if sparse else LEAST_IN_VIDEO
        votes = [votes for _, votes in self._waiting]
        scan = self._scanner.scan(picture, votes, modulations, observer, refusals, least)
        self._remember(scan)
        return found + scan.faces

    def _forget(self, everything: bool) -> None:
        oldest = self._tick if everything else self._tick - REFUSED_FOR
        self._refused = [] if everything else [one for one in self._refused if one[0] >= self._tick]
        self._waiting = [one for one in self._waiting if one[0] >= oldest]

    def _remember(self, scan: Scan) -> None:
        for fixation in scan.refused:
            self._refused += [
                (self._tick + REFUSED_FOR, suspension_of_refused(fixation)),
                (self._tick + DOUBTED_FOR, suspension_of_refused(fixation, DOUBT)),
            ]
        if scan.finished:
            self._waiting = []

    def _revisit(
        self,
        picture: Picture,
        lost: Sequence[Detection],
        least_size: float,
        observer: Observer | None,
    ) -> list[Detection]:
        """Fixate one place where a face was lost: it may be rolled beyond what saliency sees."""
        if not lost or abs((last := lost[self._searches % len(lost)]).axis) < least_size:
            return []
        fixation = Fixation(_around(last, REVISIT_DEVIATION), last.axis, REVISIT_SALIENCY)
        face = self._scanner.examine(picture, fixation, 0, observer)
        return [face] if face else []
