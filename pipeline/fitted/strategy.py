"""The default strategy: attend to whole faces, verify each, and analyse those that pass."""

from foveate.config.settings import Settings
from foveate.pipeline.attention.area import is_wanted
from foveate.pipeline.attention.control import Modulation
from foveate.pipeline.budget import WorkBudget
from foveate.pipeline.detection import Detection
from foveate.pipeline.events import Observer
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.fitted.fitter import Fitter
from foveate.pipeline.fitted.model import Model
from foveate.pipeline.fitted.scan import UNDERSIZE, Scanner, most_refusals
from foveate.pipeline.fitted.search import Search
from foveate.pipeline.strategy import SearchContext

# A face that has been clear may fall under this for a while; a ghost seldom stays above it.
TRACK_THRESHOLD = 6.0


class FittedStrategy:
    tells_faces_apart = follows_singly = True

    def __init__(self, settings: Settings, model: Model | None = None) -> None:
        self._fitter = Fitter(settings, model)
        self._scanner = Scanner(self._fitter)
        self._search: Search | None = None
        self.track_threshold = TRACK_THRESHOLD - self._fitter.leniency

    def detect(
        self, picture: Picture, observer: Observer | None, context: SearchContext | None = None
    ) -> list[Detection]:
        if context is None:
            return self._search_whole(picture, observer)
        if self._search is None or self._search.size != picture.pixels.shape[:2]:
            self._search = Search(self._scanner, picture)
        return self._search.newcomers(picture, context, observer)

    def follow(
        self,
        picture: Picture,
        last: Detection,
        shift: complex,
        budget: WorkBudget,
        observer: Observer | None,
    ) -> Detection | None:
        face = self._fitter.follow(picture, last.shape + shift, abs(last.axis), budget, observer)
        search = self._scanner.settings
        if face and is_wanted(face.centre, abs(face.axis) / UNDERSIZE**2, picture, search):
            return face
        return None

    def _search_whole(self, picture: Picture, observer: Observer | None) -> list[Detection]:
        """An observer gets each tile's maps before the first fixation, and after the last."""
        scanner, modulations = self._scanner, list[Modulation]()
        maps = scanner.attend(picture, tiles := scanner.tiles(picture))
        if observer:
            scanner.report(maps, modulations, observer)
        votes = [each.votes for each in maps]
        scan = scanner.scan(picture, votes, modulations, observer, most_refusals(tiles))
        if observer:
            scanner.report(maps, modulations, observer)
        return scan.faces
