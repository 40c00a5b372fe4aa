"""Going through a picture's salient places, from the most salient on, and examining each."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from foveate.pipeline.attention.area import in_search_area, is_wanted
from foveate.pipeline.attention.control import (
    SUSPENSION,
    Modulation,
    as_table,
    control_map,
    modulation,
)
from foveate.pipeline.attention.ellipse import outline, widened
from foveate.pipeline.detection import Detection
from foveate.pipeline.events import Fixated, Observer, SaliencyMapped
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.fitted.fitter import Fitter
from foveate.pipeline.fitted.fixation import SAME_SIZE, Fixation, SalientPlaces
from foveate.pipeline.fitted.pyramid import plan_tiles
from foveate.pipeline.fitted.saliency import Tile, Votes, map_saliency, tile_step
from foveate.pipeline.geometry import Floats, Gaussian
from foveate.pipeline.neighbours import Neighbours

LEAST_SALIENCY = 0.33  # S under which a place in a still picture is not worth a fixation.
# A whole picture is given up after so many fixations that were no face, or one for so many of its
# places if that is more. Each face that is found allows a further one.
MOST_REFUSALS, PLACES_A_REFUSAL = 60, 1000
UNDERSIZE = 0.8  # Sizes are uncertain, so the smallest face is held to within this.
# In eye distances:
FACE_DEVIATION, REFUSAL_DEVIATION = 0.6, 0.25  # Of the suspension on a face, and on no face.
DRAWN_DEVIATION = 1.1  # What a fixation's ellipse is widened by, to go round a face.


class TileMap(NamedTuple):
    """A tile's U, and the votes of its salient places."""

    tile: Tile
    saliency: Floats
    votes: Votes


class Scan(NamedTuple):
    """`finished` says that nothing salient was left, and not that the refusals were used up."""

    faces: list[Detection]
    refused: list[Fixation]
    finished: bool


def suspension_of(centre: complex, size: float) -> Modulation:
    """Suspends a face, and with it all smaller things that are part of it."""
    variance = (FACE_DEVIATION * size) ** 2
    return modulation(Gaussian(centre, variance, 0.0, variance), SUSPENSION, 0.0, 1.8 * size)


def suspension_of_refused(fixation: Fixation, gain: float = SUSPENSION) -> Modulation:
    size = abs(fixation.axis)
    region = widened(fixation.region, REFUSAL_DEVIATION * size)
    return modulation(region, gain, size / SAME_SIZE, size * SAME_SIZE)


def most_refusals(tiles: Iterable[Tile]) -> int:
    return max(MOST_REFUSALS, sum(tile.rows * tile.columns for tile in tiles) // PLACES_A_REFUSAL)


def fixations(
    votes: Sequence[Votes], modulations: list[Modulation], least: float = LEAST_SALIENCY
) -> Iterator[Fixation]:
    """Each region that has `least` saliency. It is then suspended, by adding to `modulations`.

    Whatever the caller adds to those meanwhile counts too.
    """
    if not votes:
        return
    places, applied = SalientPlaces(votes), 0
    for _ in range(len(places)):  # No vote can need more than one fixation.
        places.control(modulations[applied:])
        applied = len(modulations)
        if (fixation := places.fixate(least)) is None:
            return
        modulations.append(suspension_of_refused(fixation))
        yield fixation


class Scanner:
    def __init__(self, fitter: Fitter) -> None:
        self._fitter, self.saliency = fitter, fitter.model.saliency
        self.settings = fitter.settings.search

    def tiles(self, picture: Picture) -> tuple[Tile, ...]:
        height, width, _ = picture.pixels.shape
        return plan_tiles(height, width, self.settings, self.saliency.density)

    def attend(self, picture: Picture, tiles: Iterable[Tile]) -> list[TileMap]:
        return [TileMap(tile, *map_saliency(self.saliency, picture, tile)) for tile in tiles]

    def report(
        self, maps: Iterable[TileMap], modulations: list[Modulation], observer: Observer
    ) -> None:
        table = as_table(modulations)
        for (level, corner, size, rows, columns), saliency, _ in maps:
            step = tile_step(self.saliency, size)
            control = control_map(table, corner, step, rows, columns, size)
            observer(
                SaliencyMapped(level, corner.real, corner.imag, step, saliency.copy(), control)
            )

    def scan(
        self,
        picture: Picture,
        votes: Sequence[Votes],
        modulations: list[Modulation],
        observer: Observer | None,
        refusals: int,
        least: float = LEAST_SALIENCY,
    ) -> Scan:
        """Examine the `fixations` until so many more were refused than turned out to be faces."""
        faces: Neighbours[Detection] = Neighbours()
        refused: list[Fixation] = []
        for fixation in fixations(votes, modulations, least):
            if not in_search_area(fixation.region.centre, picture, self.settings):
                continue
            face = self.examine(picture, fixation, len(faces) + len(refused) + 1, observer)
            if face and not faces.same_as(face):  # The earlier one had the better fixation.
                faces.add(face, face)
                modulations.append(suspension_of(face.centre, abs(face.axis)))
            else:
                refused.append(fixation)
            if len(refused) - len(faces) >= refusals:
                return Scan(faces.items(), refused, False)
        return Scan(faces.items(), refused, True)

    def examine(
        self, picture: Picture, fixation: Fixation, number: int, observer: Observer | None
    ) -> Detection | None:
        if observer:
            drawn = widened(fixation.region, DRAWN_DEVIATION * abs(fixation.axis))
            observer(Fixated(number, outline(drawn, 1.0), min(fixation.saliency, 1.0)))
        face = self._fitter.detect(picture, fixation, number, observer)
        if face and is_wanted(face.centre, abs(face.axis) / UNDERSIZE, picture, self.settings):
            return face
        return None
