"""The default strategy: attend to whole faces, verify each, and analyse those that pass."""

from collections.abc import Iterable, Iterator

from foveate.config.settings import Settings
from foveate.pipeline.analysis.examiner import Care, Examiner
from foveate.pipeline.analysis.finding import Finding
from foveate.pipeline.analysis.model import Model, default_model
from foveate.pipeline.analysis.neighbours import Neighbours
from foveate.pipeline.attention.control import SUSPENSION, Mark, as_marks, control_map, mark
from foveate.pipeline.attention.ellipse import outline, widened
from foveate.pipeline.attention.fixation import SAME_SIZE, Fixation, SalientPlaces
from foveate.pipeline.attention.pyramid import plan_tiles, smallest_face, watched
from foveate.pipeline.attention.saliency import Tile, Votes, map_saliency, tile_step
from foveate.pipeline.events import Fixated, Observer, SaliencyMapped
from foveate.pipeline.geometry import Gaussian, Points
from foveate.pipeline.windows import Picture

LEAST_SALIENCY = 0.33  # S under which a place in a still picture is not worth a fixation.
# A whole picture is given up after so many fixations that were no face, or one for so many of its
# places if that is more. Each face that is found allows a further one.
MOST_REFUSALS, PLACES_A_REFUSAL = 60, 1000
UNDERSIZE = 0.8  # Sizes are uncertain, so the smallest face is held to within this.
# In eye distances:
FACE_DEVIATION, REFUSAL_DEVIATION = 0.6, 0.25  # Of the suspension on a face, and on no face.
DRAWN_DEVIATION = 1.1  # What a fixation's ellipse is widened by, to go round a face.


def suspension_of(centre: complex, size: float) -> Mark:
    """Suspends a face, and with it all smaller things that are part of it."""
    variance = (FACE_DEVIATION * size) ** 2
    return mark(Gaussian(centre, variance, 0.0, variance), SUSPENSION, 0.0, 1.8 * size)


def suspension_of_refused(fixation: Fixation, gain: float = SUSPENSION) -> Mark:
    size = abs(fixation.axis)
    region = widened(fixation.region, REFUSAL_DEVIATION * size)
    return mark(region, gain, size / SAME_SIZE, size * SAME_SIZE)


def most_refusals(tiles: Iterable[Tile]) -> int:
    return max(MOST_REFUSALS, sum(tile.rows * tile.columns for tile in tiles) // PLACES_A_REFUSAL)


class FittedStrategy:
    def __init__(self, settings: Settings, model: Model | None = None) -> None:
        self.settings, self.model = settings, model or default_model()
        self.examiner = Examiner(self.model, settings)

    def tiles(self, picture: Picture) -> tuple[Tile, ...]:
        height, width, _ = picture.pixels.shape
        return plan_tiles(height, width, self.settings.search, self.model.saliency.density)

    def find(self, picture: Picture, observer: Observer | None) -> list[Finding]:
        """All faces in a picture, from the most salient on."""
        tiles = self.tiles(picture)
        votes = self.attend(picture, tiles, [], observer)
        scan = self.scan(picture, votes, [], observer, most_refusals(tiles))
        return [face for _, face in scan if face]

    def attend(
        self, picture: Picture, tiles: Iterable[Tile], marks: list[Mark], observer: Observer | None
    ) -> list[Votes]:
        """The votes of those tiles that have any."""
        found, table = [], as_marks(marks) if observer else None
        for tile in tiles:
            saliency, votes = map_saliency(self.model.saliency, picture, tile)
            if len(votes.centres):
                found.append(votes)
            if observer and table is not None:
                level, corner, size, rows, columns = tile
                step = tile_step(self.model.saliency, size)
                control = control_map(table, corner, step, rows, columns, size)
                observer(SaliencyMapped(level, corner.real, corner.imag, step, saliency, control))
        return found

    def scan(
        self,
        picture: Picture,
        votes: list[Votes],
        marks: list[Mark],
        observer: Observer | None,
        refusals: int,
        least: float = LEAST_SALIENCY,
    ) -> Iterator[tuple[Fixation, Finding | None]]:
        """Fixate and examine whatever has `least` saliency, until the `refusals` are used up.

        Each region is suspended afterwards, by adding to `marks`.
        """
        if not votes:
            return
        places = SalientPlaces(votes)
        faces: Neighbours[Finding] = Neighbours()
        applied = number = 0
        height, width, _ = picture.pixels.shape
        for _ in range(len(places)):  # No vote can need more than one fixation.
            places.control(marks[applied:])
            applied = len(marks)
            if refusals <= 0 or (fixation := places.fixate(least)) is None:
                return
            marks.append(suspension_of_refused(fixation))
            if watched(fixation.region.centre, height, width, self.settings.search):
                number += 1
                face = self.examine(picture, fixation, number, observer)
                if face and faces.same_as(face):
                    face = None  # The earlier finding had the better fixation.
                if face:
                    faces.add(face, face)
                    marks.append(suspension_of(face.centre, abs(face.axis)))
                refusals += 1 if face else -1
                yield fixation, face

    def examine(
        self, picture: Picture, fixation: Fixation, number: int, observer: Observer | None
    ) -> Finding | None:
        if observer:
            drawn = widened(fixation.region, DRAWN_DEVIATION * abs(fixation.axis))
            observer(Fixated(number, outline(drawn, 1.0), min(fixation.saliency, 1.0)))
        face = self.examiner.approach(picture, fixation, number, observer)
        return self._wanted(picture, face, UNDERSIZE)

    def follow(
        self,
        picture: Picture,
        predicted: Points,
        size: float,
        care: Care,
        observer: Observer | None,
    ) -> Finding | None:
        face = self.examiner.follow(picture, predicted, size, care, observer)
        return self._wanted(picture, face, UNDERSIZE**2)

    def _wanted(self, picture: Picture, face: Finding | None, undersize: float) -> Finding | None:
        """The face, unless the settings rule out its place or its size."""
        height, width, _ = picture.pixels.shape
        search = self.settings.search
        if face is None or abs(face.axis) < undersize * smallest_face(height, width, search):
            return None
        return face if watched(face.centre, height, width, search) else None
