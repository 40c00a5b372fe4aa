"""The compiled steps in the fine windows: each eye behind its graph, and the nose and mouth."""

import math
from typing import NamedTuple

import numpy as np

from foveate.pipeline.detection import Detection
from foveate.pipeline.features.labels import FeatureMap, WindowSpec, extract_features, to_cells
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.fitted.eye_edges import EyeEdges, correct_by_edges, measure_eye, no_edges
from foveate.pipeline.fitted.face_fit import Check
from foveate.pipeline.fitted.matcher import Matcher, match_graph, no_match
from foveate.pipeline.fitted.regression import Refiner, correct
from foveate.pipeline.fitted.shape_model import ShapeModel
from foveate.pipeline.geometry import Floats, Gaussian, Indices, Points, align, centroid, sigmoid
from foveate.pipeline.graphs.matching import Match
from foveate.pipeline.jit.compiler import intp, kernel, loop
from foveate.pipeline.jit.held import Held
from foveate.pipeline.structure.shape import EYE, INNER, MIRROR, OUTER, mirrored

EYE_SEARCH_RADIUS = 1.1  # Cells that the eye graph's rigid start may stray from the predicted eye.
HALF_SURE = 0.14  # The likely error, in eye distances, at which a point's confidence is a half.
OUT_OF_FRAME = 0.1  # What is left of the confidence of a point beyond the frame's edge.


class FineModel(NamedTuple):
    """Attributes:
    matcher: the eye graph, whose nodes lie around the middle between the eye's corners.
    visibility: weights of that graph's evidence, of the check's log-odds of a hidden eye, and of 1.
    gains: as `correct_by_edges` takes it.
    """

    eye: Refiner
    mouth: Refiner
    matcher: Matcher
    visibility: Floats
    gains: Floats


class EyeReport(NamedTuple):
    """The log-odds that an eye can be seen, and how it was examined, in its own picture."""

    seen: float
    match: Match
    edges: EyeEdges


@kernel
def part_features(
    window: WindowSpec, part: Indices, picture: Picture, shape: Points, axis: complex
) -> FeatureMap:
    centre = 0j
    for n in range(len(part)):
        centre += shape[part[n]]
    return extract_features(picture, window, centre * (1 / len(part)), axis)


@loop
def eye_middle(features: FeatureMap, shape: Points) -> complex:
    return to_cells(features, 0.5 * (shape[EYE[OUTER]] + shape[EYE[INNER]]))


@kernel
def match_eye(
    matcher: Matcher, features: FeatureMap, shape: Points, steps: int
) -> tuple[Match, float]:
    centre = eye_middle(features, shape) + centroid(matcher.graph.nodes)
    bound = Gaussian(centre, EYE_SEARCH_RADIUS**2, 0.0, EYE_SEARCH_RADIUS**2)
    return match_graph(matcher, features, matcher.graph.nodes, bound, intp(1), steps)


@loop
def _weigh_points(
    shape: Points,
    hidden: Floats,
    errors: Floats,
    eyes: tuple[float, float],
    corner: complex,
    out: Floats,
) -> None:
    """Each point's confidence, from the check, the eyes' log-odds and the frame's far corner."""
    for n in range(len(shape)):
        out[n] = sigmoid(-float(hidden[n]))
    for n in range(len(EYE)):
        out[EYE[n]] = min(out[EYE[n]], sigmoid(eyes[0]))
        out[MIRROR[EYE[n]]] = min(out[MIRROR[EYE[n]]], sigmoid(eyes[1]))
    for n in range(len(shape)):
        out[n] /= 1 + math.exp(2 * errors[n]) / HALF_SURE**2
        if not (-0.5 <= shape[n].real <= corner.real and -0.5 <= shape[n].imag <= corner.imag):
            out[n] *= OUT_OF_FRAME


@kernel
def fit_fine(
    held: Held[FineModel],
    shapes: ShapeModel,
    picture: Picture,
    shape: Points,
    check: Check,
    confidence: float,
    steps: int,
    regress: bool,
    follow_edges: bool,
) -> tuple[Detection, EyeReport, EyeReport]:
    """Place the mouth's points finely, and those of each eye that the eye graph lets pass.

    The left eye is the right one of the mirrored picture, and is reported in that picture.

    Args:
        steps: of the eye graph's annealing, or NO_GRAPH.
        regress: whether to move any point. Without it, only the eyes' visibility is judged.
    """
    model = held.value
    axis, _ = align(shapes.mean, shape, shapes.weights)
    if regress:
        features = part_features(model.mouth.window, model.mouth.first.moved, picture, shape, axis)
        correct(model.mouth.first, features, shape)
        correct(model.mouth.second, features, shape)
    right = left = EyeReport(0.0, no_match(), no_edges())
    for side in range(2):
        features = part_features(model.eye.window, model.eye.first.moved, picture, shape, axis)
        match, evidence, edges = no_match(), 0.0, no_edges()
        if steps >= 0:
            match, evidence = match_eye(model.matcher, features, shape, steps)
        seen = model.visibility[0] * evidence + model.visibility[2]
        for n in range(len(EYE)):
            seen += (
                model.visibility[1] * check.hidden[MIRROR[EYE[n]] if side else EYE[n]] / len(EYE)
            )
        if seen > 0 and regress:
            correct(model.eye.first, features, shape)
            correct(model.eye.second, features, shape)
            if follow_edges:
                measure_eye(features, shape, edges)
                correct_by_edges(edges, model.gains, 0.5 * features.axis, shape)
        right, left = left, EyeReport(seen, match, edges)
        shape, axis = mirrored(shape), axis.conjugate()
        picture = Picture(picture.pixels, not picture.mirrored)
    axis, centre = align(shapes.mean, shape, shapes.weights)
    height, width, _ = picture.pixels.shape
    weights, corner = np.empty(len(shape), np.float32), complex(width - 0.5, height - 0.5)
    _weigh_points(shape, check.hidden, check.errors, (right.seen, left.seen), corner, weights)
    seen_eyes = right.seen > 0, left.seen > 0
    found = Detection(
        shape, centre, axis, confidence, weights, seen_eyes, check.depth, check.embedding
    )
    return found, right, left
