"""The strategy as published: fixate eyes, nose and mouth, verify the eyes, follow the edges."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from foveate.config.analysis import FACES_RECORDED
from foveate.config.settings import Settings
from foveate.pipeline.attention.area import is_wanted
from foveate.pipeline.attention.control import Modulations, as_table
from foveate.pipeline.attention.ellipse import REGION, outline
from foveate.pipeline.budget import WorkBudget
from foveate.pipeline.detection import Detection
from foveate.pipeline.events import (
    EdgeFollowed,
    Event,
    Fixated,
    GraphMatched,
    Judged,
    Observer,
    SaliencyMapped,
    StageBegan,
)
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.geometry import Gaussian, Points, as_pairs, sigmoid
from foveate.pipeline.head.mean import mean_head
from foveate.pipeline.landmarks import POINTS
from foveate.pipeline.models import load_model
from foveate.pipeline.neighbours import same_face
from foveate.pipeline.paper.eye_graph import EyeGraph, best_start, match_from, sizes_between
from foveate.pipeline.paper.saliency import Cues, Level, control_of, feature_hierarchy, fixate
from foveate.pipeline.paper.scanpath import PARTS, Pair, Scanpath, VerifiedRegion
from foveate.pipeline.paper.sequential import Anatomy, search_face
from foveate.pipeline.strategy import SearchContext
from foveate.pipeline.structure.shape import EYE, MIRROR

FILE = "paper.npz"
SMALLEST, LARGEST = 0.08, 0.36  # A portrait's eye distance, as a share of its shorter side.
FIXATIONS, FIXATIONS_AN_EYE = 10, 3  # How many are made, and how many more for each verified eye.
LEAST_SALIENCY = 0.2
BLUR = 0.8  # Of the coarsest level, in its elements.
COST_SOFTNESS = 0.02  # How far under the threshold a cost must be for odds of e to 1.
CENTRE = 0.45j  # Of a face, in its own coordinates.
BOTH_EYES = np.concatenate([EYE, MIRROR[EYE]])
TURNED = np.array([4, 3, 2, 1, 0, 7, 6, 5, 8, 10, 9])  # `EYE` with inner and outer exchanged.


class PaperModel(NamedTuple):
    cues: Cues
    eye: EyeGraph
    anatomy: Anatomy


@cache
def paper_model() -> PaperModel:
    return load_model(PaperModel, FILE)


def eye_sizes(picture: Picture) -> list[float]:
    """The eye distances at which the graph is tried."""
    shorter = min(picture.pixels.shape[:2])
    return sizes_between(SMALLEST * shorter, LARGEST * shorter)


def _allowed(path: Scanpath) -> int:
    return FIXATIONS + FIXATIONS_AN_EYE * sum(verified.is_eye for verified in path.regions)


def _unobserved(event: Event) -> None:
    """Stands in for an observer: beside this strategy's work, making events costs nothing."""


class PaperStrategy:
    """Searches every picture whole, and once, however many faces are followed into it."""

    track_threshold = -math.inf  # A face that passed the graphs' threshold needs no confirming.
    tells_faces_apart = follows_singly = False

    def __init__(self, settings: Settings, model: PaperModel | None = None) -> None:
        self._settings = settings
        self._model = model or paper_model()
        self._picture: Picture | None = None
        self._faces: list[Detection] = []

    def detect(
        self, picture: Picture, observer: Observer | None, context: SearchContext | None = None
    ) -> list[Detection]:
        if picture is not self._picture:
            self._picture, self._faces = picture, self._search(picture, observer)
        return list(self._faces)

    def follow(
        self,
        picture: Picture,
        last: Detection,
        shift: complex,
        budget: WorkBudget,
        observer: Observer | None,
    ) -> Detection | None:
        return next(
            (face for face in self.detect(picture, observer) if same_face(face, last)), None
        )

    def _search(self, picture: Picture, observer: Observer | None) -> list[Detection]:
        tell = observer or _unobserved
        path = self.scan(picture, tell)
        tell(StageBegan("measure"))
        for eye in path.lone_eyes():  # No second graph made a face of it.
            tell(Judged(eye.number, self._confidence(eye), "graph"))
        detections = (self._analyse(picture, pair, path.parts(pair), tell) for pair in path.pairs)
        return [detection for detection in detections if detection]

    def scan(self, picture: Picture, tell: Observer = _unobserved) -> Scanpath:
        """Fixate and verify until nothing salient is left."""
        tell(StageBegan("attend"))
        hierarchy = feature_hierarchy(self._model.cues, picture)
        path, modulations = Scanpath(self._model.anatomy.usual), as_table([])
        for event in self._maps(hierarchy, modulations):
            tell(event)
        while len(path.regions) < _allowed(path):
            region, saliency = fixate(hierarchy, modulations)
            if saliency < LEAST_SALIENCY or self._is_complete(path):
                break
            number = len(path.regions) + 1
            tell(Fixated(number, outline(region, REGION), saliency))
            tell(StageBegan("verify"))
            path.add(self._verify(picture, region, number, tell))
            tell(StageBegan("attend"))
            anticipation = path.anticipation() if self._settings.search.anticipation else []
            modulations = as_table([*path.suspension(BLUR * hierarchy[-1].step), *anticipation])
            for event in self._maps(hierarchy[:1], modulations):
                tell(event)
        return path

    def _is_complete(self, path: Scanpath) -> bool:
        whole = sum(len(path.parts(pair)) == len(PARTS) for pair in path.pairs)
        return whole >= (self._settings.max_faces or FACES_RECORDED)

    @staticmethod
    def _maps(hierarchy: list[Level], modulations: Modulations) -> Iterator[SaliencyMapped]:
        for n, level in enumerate(hierarchy):
            yield SaliencyMapped(
                n, 0.0, 0.0, level.step, level.values, control_of(level, modulations)
            )

    def _verify(
        self, picture: Picture, region: Gaussian, number: int, tell: Observer
    ) -> VerifiedRegion:
        eye = self._model.eye
        start = best_start(eye, picture, region, eye_sizes(picture))
        match = match_from(eye, start, self._settings.graphs.steps)
        verified = VerifiedRegion(number, region, match, match.cost <= eye.threshold)
        edges = eye.graph.edges
        tell(GraphMatched("eye", number, edges, as_pairs(match.path), match.costs, verified.is_eye))
        if not verified.is_eye:
            tell(Judged(number, self._confidence(verified), "graph"))
        return verified

    def _confidence(self, *eyes: VerifiedRegion) -> float:
        cost = sum(eye.match.cost for eye in eyes) / len(eyes)
        return sigmoid((self._model.eye.threshold - cost) / COST_SOFTNESS)

    def _analyse(
        self, picture: Picture, pair: Pair, parts: dict[str, VerifiedRegion], tell: Observer
    ) -> Detection | None:
        anatomy, shape = self._model.anatomy, graph_shape(pair)
        if self._settings.structure.follow_edges:
            regions = {name: verified.region.centre for name, verified in parts.items()}
            shape, traces = search_face(anatomy, picture, shape, regions)
            for part, trace in traces:
                number = {**parts, **pair._asdict()}[part].number
                tell(EdgeFollowed(trace.kind, number, as_pairs(trace.points)))
        centre, confidence = pair.origin + CENTRE * pair.axis, self._confidence(*pair)
        is_face = bool(np.isfinite(shape[BOTH_EYES]).all())
        is_face &= confidence >= self._settings.min_confidence
        for eye in pair:
            tell(Judged(eye.number, confidence, None if is_face else "structure"))
        if not (is_face and is_wanted(centre, abs(pair.axis), picture, self._settings.search)):
            return None
        return filled_in(shape, centre, pair.axis, confidence)


def filled_in(shape: Points, centre: complex, axis: complex, confidence: float) -> Detection:
    """A flat shape with both eyes, but NaN for other points, filled up from the mean head."""
    missing, (x, y, depth, _) = np.isnan(shape), mean_head().T
    return Detection(
        np.where(missing, centre + axis * (x + 1j * y), shape),
        centre,
        axis,
        confidence,
        np.where(missing, 0, confidence).astype(np.float32),
        (True, True),
        depth.copy(),
        np.ones(1, np.float32),
        tuple(np.flatnonzero(missing).tolist()),
    )


def graph_shape(pair: Pair) -> Points:
    """The landmarks that two eye graphs' nodes stand for; a graph may have been laid mirrored."""
    shape = np.full(len(POINTS), complex(np.nan, np.nan))
    for eye, points, is_right in ((pair.right, EYE, True), (pair.left, MIRROR[EYE], False)):
        order = np.arange(len(EYE)) if eye.match.is_right == is_right else TURNED
        shape[points] = eye.match.path[-1, order]
    return shape
