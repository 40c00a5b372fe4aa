"""Choosing what the papers leave open, on the fitting part of the portraits."""

from collections.abc import Sequence

import numpy as np

from foveate.config import load_settings
from foveate.pipeline.features.labels import sample
from foveate.pipeline.features.windows import Picture, as_picture, warp
from foveate.pipeline.geometry import Points
from foveate.pipeline.graphs.graph import Graph, springs_from
from foveate.pipeline.landmarks import POINTS
from foveate.pipeline.paper.eye_graph import CHANNELS, FILTERS, EyeGraph, best_start, match_from
from foveate.pipeline.paper.projections import project
from foveate.pipeline.paper.sequential import Anatomy, own_frame
from foveate.pipeline.paper.strategy import PaperModel, PaperStrategy, eye_sizes
from foveate.pipeline.structure.shape import EYE, IRIS, LOWER, mirrored
from training.context import Context
from training.data import Example
from training.paper_cues import train_cues
from training.paper_regions import facial_regions, lies_on_an_eye

SEED = 1998
DISTANCE = 215.0  # The eye distance at which filters of σ = 6 tell eyes from the rest best.
STIFFNESS, TEMPERATURE = 0.1, 0.025  # λ and τ(0).
FURROW = 0.2  # The twelfth node lies this far along the way from lower lid to nose wing.
# Nodes 0 to 7 run round the lids, 8 is the iris, 9 and 10 its rim, and 11 the furrow.
EDGES = np.array(
    [
        *((n, (n + 1) % 8) for n in range(8)),
        *((8, 2), (8, 6), (8, 9), (8, 10), (9, 0), (9, 1), (9, 7), (10, 3), (10, 4), (10, 5)),
        *((11, 5), (11, 6), (11, 7), (11, 0), (11, 4), (1, 3)),
    ],
    np.int32,
)
ONE_POINT = np.zeros(1, np.complex128)


def _own(shape: Points, frame: Points) -> Points:
    origin, axis = own_frame(frame)
    return (shape - origin) / axis


def _example_eye(picture: Picture, shape: Points) -> tuple[Points, np.ndarray]:
    """The right eye's nodes around their centroid, and their labels at unit length."""
    lower, wing = shape[EYE[LOWER]], shape[POINTS.index("right_nose_wing")]
    step, side = own_frame(shape)[1] / DISTANCE, int(0.8 * DISTANCE)
    origin = complex(shape[EYE[IRIS]]) - step * side * (0.5 + 0.5j)
    nodes = (np.append(shape[EYE], lower + FURROW * (wing - lower)) - origin) / step
    responses = project(warp(picture, origin, step, side, side), FILTERS, CHANNELS)
    labels = np.empty((len(nodes), CHANNELS), np.float32)
    for node, label in zip(nodes, labels, strict=True):
        sample(responses, node, ONE_POINT, label, 0)
    return nodes - nodes.mean(), labels / np.linalg.norm(labels, axis=1, keepdims=True)


def average_graph(examples: Sequence[Example]) -> Graph:
    """The reference graph (Dynamic Grids, equation 8), from right eyes and mirrored left ones."""
    eyes = []
    for example in examples:
        pixels = as_picture(example.image).pixels
        eyes.append(_example_eye(Picture(pixels, False), example.shape))
        eyes.append(_example_eye(Picture(pixels, True), mirrored(example.shape)))
    nodes, labels = (np.array(column) for column in zip(*eyes, strict=True))
    mean = labels.mean(axis=0)
    mean /= np.linalg.norm(mean, axis=1, keepdims=True)
    lengths, springs = springs_from(nodes, EDGES, STIFFNESS)
    biases = np.zeros(len(mean), np.float32)
    return Graph(nodes.mean(axis=0), ONE_POINT, mean, biases, True, EDGES, lengths, springs)


def choose_threshold(
    eye: EyeGraph, examples: Sequence[Example], steps: int, rng: np.random.Generator
) -> float:
    """Just under the cheapest regions that are no eyes (Dynamic Grids, figure 14)."""
    costs = []
    for example in examples:
        picture = as_picture(example.image)
        for region in facial_regions(example.shape, rng):
            if region.iris is None:
                start = best_start(eye, picture, region.extent, eye_sizes(picture))
                match = match_from(eye, start, steps)
                if not lies_on_an_eye(match.path[0, IRIS], example.shape):
                    costs.append(match.cost)
    return float(np.quantile(costs, 0.002))


def _symmetric(points: Points) -> Points:
    return (points + mirrored(points)) / 2


def train_paper(context: Context) -> PaperModel:
    rng, settings = np.random.default_rng(SEED), load_settings(preset="paper")
    examples = context.pictures.originals.portraits[: context.pictures.most_portraits]
    cues = train_cues(examples, rng)
    eye = EyeGraph(average_graph(examples), DISTANCE, TEMPERATURE, 0.0)
    eye = eye._replace(threshold=choose_threshold(eye, examples, settings.graphs.steps, rng))
    usual = _symmetric(np.mean([_own(e.shape, e.shape) for e in examples], axis=0))
    model = PaperModel(cues, eye, Anatomy(usual, np.zeros_like(usual)))

    strategy, misses = PaperStrategy(settings, model), []
    for example in examples:
        for detection in strategy.detect(as_picture(example.image), None)[:1]:
            misses.append((example.shape - detection.shape) / own_frame(example.shape)[1])
            misses[-1][list(detection.missing)] = np.nan
    found = np.ma.masked_invalid(misses)
    offsets = np.ma.median(found.real, axis=0) + 1j * np.ma.median(found.imag, axis=0)
    return model._replace(anatomy=Anatomy(usual, _symmetric(offsets.filled(0))))
