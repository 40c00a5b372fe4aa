"""The strategy as published: fixate eyes, nose and mouth, verify the eyes, follow the edges."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from foveate.config.analysis import FACES_RECORDED
from foveate.config.settings import Settings
from foveate.pipeline.analysis.finding import Finding
from foveate.pipeline.analysis.reports import pairs
from foveate.pipeline.analysis.scanpath import PARTS, Glance, Pair, Scanpath
from foveate.pipeline.attention.control import Marks, as_marks
from foveate.pipeline.attention.cues import Cues, Level, control_of, feature_hierarchy, fixate
from foveate.pipeline.attention.ellipse import REGION, outline
from foveate.pipeline.attention.pyramid import smallest_face, watched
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
from foveate.pipeline.geometry import Gaussian, Points, sigmoid
from foveate.pipeline.graphs.eye import EyeGraph, best_start, match_from, sizes_between
from foveate.pipeline.models import FOLDER, load_model
from foveate.pipeline.structure.eye import EYE
from foveate.pipeline.structure.sequential import Anatomy, search_face
from foveate.pipeline.structure.shape import MIRROR, POINTS
from foveate.pipeline.windows import Picture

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
    return load_model(PaperModel, FOLDER / FILE)


def eye_sizes(picture: Picture) -> list[float]:
    """The eye distances at which the graph is tried."""
    shorter = min(picture.pixels.shape[:2])
    return sizes_between(SMALLEST * shorter, LARGEST * shorter)


def _allowed(path: Scanpath) -> int:
    return FIXATIONS + FIXATIONS_AN_EYE * sum(glance.is_eye for glance in path.glances)


def _unobserved(event: Event) -> None:
    """Stands in for an observer: beside this strategy's work, making events costs nothing."""


class PaperStrategy:
    """Finds the faces of one picture at a time, with no memory."""

    def __init__(self, settings: Settings, model: PaperModel | None = None) -> None:
        self._settings = settings
        self._model = model or paper_model()

    def find(self, picture: Picture, observer: Observer | None = None) -> list[Finding]:
        tell = observer or _unobserved
        path = self.scan(picture, tell)
        tell(StageBegan("measure"))
        for eye in path.lone_eyes():  # No second graph made a face of it.
            tell(Judged(eye.number, self._confidence(eye), "graph"))
        findings = (self._analyse(picture, pair, path.parts(pair), tell) for pair in path.pairs)
        return [finding for finding in findings if finding]

    def scan(self, picture: Picture, tell: Observer = _unobserved) -> Scanpath:
        """Fixate and verify until nothing salient is left."""
        tell(StageBegan("attend"))
        hierarchy = feature_hierarchy(self._model.cues, picture)
        path, marks = Scanpath(self._model.anatomy.usual), as_marks([])
        for event in self._maps(hierarchy, marks):
            tell(event)
        while len(path.glances) < _allowed(path):
            region, saliency = fixate(hierarchy, marks)
            if saliency < LEAST_SALIENCY or self._is_complete(path):
                break
            number = len(path.glances) + 1
            tell(Fixated(number, outline(region, REGION), saliency))
            tell(StageBegan("verify"))
            path.add(self._verify(picture, region, number, tell))
            tell(StageBegan("attend"))
            anticipation = path.anticipation() if self._settings.search.anticipation else []
            marks = as_marks([*path.suspension(BLUR * hierarchy[-1].step), *anticipation])
            for event in self._maps(hierarchy[:1], marks):
                tell(event)
        return path

    def _is_complete(self, path: Scanpath) -> bool:
        whole = sum(len(path.parts(pair)) == len(PARTS) for pair in path.pairs)
        return whole >= (self._settings.max_faces or FACES_RECORDED)

    @staticmethod
    def _maps(hierarchy: list[Level], marks: Marks) -> Iterator[SaliencyMapped]:
        for n, level in enumerate(hierarchy):
            yield SaliencyMapped(n, 0.0, 0.0, level.step, level.values, control_of(level, marks))

    def _verify(self, picture: Picture, region: Gaussian, number: int, tell: Observer) -> Glance:
        eye = self._model.eye
        start = best_start(eye, picture, region, eye_sizes(picture))
        match = match_from(eye, start, self._settings.graphs.steps)
        glance = Glance(number, region, match, match.cost <= eye.threshold)
        edges = eye.graph.edges
        tell(GraphMatched("eye", number, edges, pairs(match.path), match.costs, glance.is_eye))
        if not glance.is_eye:
            tell(Judged(number, self._confidence(glance), "graph"))
        return glance

    def _confidence(self, *eyes: Glance) -> float:
        cost = sum(eye.match.cost for eye in eyes) / len(eyes)
        return sigmoid((self._model.eye.threshold - cost) / COST_SOFTNESS)

    def _is_wanted(self, picture: Picture, centre: complex, axis: complex) -> bool:
        (height, width), search = picture.pixels.shape[:2], self._settings.search
        large = abs(axis) >= smallest_face(height, width, search)
        return large and watched(centre, height, width, search)

    def _analyse(
        self, picture: Picture, pair: Pair, parts: dict[str, Glance], tell: Observer
    ) -> Finding | None:
        anatomy, shape = self._model.anatomy, graph_shape(pair)
        if self._settings.structure.follow_edges:
            regions = {name: glance.region.centre for name, glance in parts.items()}
            shape, traces = search_face(anatomy, picture, shape, regions)
            for part, trace in traces:
                number = {**parts, **pair._asdict()}[part].number
                tell(EdgeFollowed(trace.kind, number, pairs(trace.points)))
        centre, confidence = pair.origin + CENTRE * pair.axis, self._confidence(*pair)
        is_face = bool(np.isfinite(shape[BOTH_EYES]).all())
        is_face &= confidence >= self._settings.min_confidence
        for eye in pair:
            tell(Judged(eye.number, confidence, None if is_face else "structure"))
        if not (is_face and self._is_wanted(picture, centre, pair.axis)):
            return None
        found = np.where(np.isnan(shape), 0, confidence).astype(np.float32)
        return Finding(shape, centre, pair.axis, confidence, found, (True, True))


def graph_shape(pair: Pair) -> Points:
    """The landmarks that two eye graphs' nodes stand for; a graph may have been laid mirrored."""
    shape = np.full(len(POINTS), complex(np.nan, np.nan))
    for eye, points, is_right in ((pair.right, EYE, True), (pair.left, MIRROR[EYE], False)):
        order = np.arange(len(EYE)) if eye.match.is_right == is_right else TURNED
        shape[points] = eye.match.path[-1, order]
    return shape
