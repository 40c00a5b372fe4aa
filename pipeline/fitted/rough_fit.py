"""Verification: the face graph, and a first rough shape from the same window."""

import math
from typing import NamedTuple

import numpy as np

from foveate.config.analysis import GraphSettings
from foveate.pipeline.features.labels import FeatureMap, WindowSpec, to_cells
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.fitted.fixation import Fixation
from foveate.pipeline.fitted.matcher import NODES, Matcher, match_graph, no_match
from foveate.pipeline.fitted.regression import Regressor, correct
from foveate.pipeline.fitted.shape_model import ShapeModel, face_features, simplified
from foveate.pipeline.geometry import (
    Gaussian,
    Indices,
    Points,
    align,
    centroid,
    dot,
    inverse,
    length,
    sigmoid,
)
from foveate.pipeline.graphs.matching import Match
from foveate.pipeline.jit.compiler import kernel, loop
from foveate.pipeline.jit.held import Held

EVENLY = np.ones(NODES, np.float32)
# Regression corrects small shifts better than the graph does, and the graph large ones.
EVEN_SHIFT = 0.25  # In eye distances: the shift of the graph that the shape follows halfway.
LEAST_GAIN = 0.1
# In eye distances: how far a rigid start may stray from where a face is expected.
SEARCH_RADIUS = 0.2
NOWHERE = Gaussian(0j, 1.0, 0.0, 1.0)
NO_GRAPH = -1  # In place of a number of annealing steps.


class RoughModel(NamedTuple):
    """The face graph, whose nodes are these points of the shape, and the first corrections."""

    shape: ShapeModel
    window: WindowSpec
    nodes: Indices
    matcher: Matcher
    first: Regressor
    second: Regressor


@loop
def search_region(size: float) -> Gaussian:
    return Gaussian(0j, (SEARCH_RADIUS * size) ** 2, 0.0, (SEARCH_RADIUS * size) ** 2)


@loop
def _in_cells(features: FeatureMap, bound: Gaussian, centre: complex) -> Gaussian:
    back = inverse(features.axis)
    mean = 0.5 * (bound.xx + bound.yy) * dot(back, back)
    skew = complex(0.5 * (bound.xx - bound.yy), bound.xy) * back * back
    return Gaussian(centre, mean + skew.real, skew.imag, mean - skew.real)


@loop
def _move_with_graph(
    before: Points, after: Points, size: float, evidence: float, shape: Points
) -> None:
    """Move a shape part of the way that its nodes went."""
    turn, move = align(before, after, EVENLY)
    shift = (length(centroid(after) - centroid(before)) / size) ** 2
    gain = max(shift / (shift + EVEN_SHIFT**2), LEAST_GAIN) * sigmoid(evidence + 2)
    for n in range(len(shape)):
        shape[n] += gain * (turn * shape[n] + move - shape[n])


@kernel
def fit_rough(
    held: Held[RoughModel], picture: Picture, start: Points, bound: Gaussian, new: bool, steps: int
) -> tuple[Points, Match, float]:
    """Match the face graph within `bound`'s extent of a shape, and correct that shape roughly.

    Gives the corrected shape, the match and its evidence. `steps` may be NO_GRAPH.
    """
    model = held.value
    shape = simplified(model.shape, start)
    features = face_features(model.shape, model.window, picture, shape)
    match, evidence = no_match(), 0.0
    if steps >= 0:
        before, nodes = np.empty(NODES, np.complex128), np.empty(NODES, np.complex128)
        for n in range(NODES):
            before[n] = shape[model.nodes[n]]
            nodes[n] = to_cells(features, before[n])
        within = _in_cells(features, bound, centroid(nodes))
        match, evidence = match_graph(
            model.matcher, features, nodes, within, 3 if new else 1, steps
        )
        size = length(features.axis) * model.window.density
        _move_with_graph(before, match.path[-1], size, evidence, shape)
    if new:
        correct(model.first, features, shape)
    correct(model.second, features, shape)
    return shape, match, evidence


class Verification(NamedTuple):
    """A rough shape, the long annealing, and the graph's last evidence in log-odds."""

    shape: Points
    match: Match
    evidence: float
    gave_up: bool


def mean_face_at(model: RoughModel, fixation: Fixation) -> Points:
    return fixation.region.centre + fixation.axis * model.shape.mean


def verify_fixation(
    held: Held[RoughModel],
    picture: Picture,
    fixation: Fixation,
    graphs: GraphSettings,
    least: float = -math.inf,
) -> Verification:
    """Match the graph on a fixation and, with more than `least` evidence, again once aligned."""
    start = mean_face_at(held.value, fixation)
    steps = graphs.steps if graphs.face else NO_GRAPH
    shape, match, evidence = fit_rough(held, picture, start, fixation.region, True, steps)
    if evidence <= least:
        return Verification(shape, match, evidence, True)
    region, steps = search_region(abs(fixation.axis)), min(steps, graphs.tracking_steps)
    shape, _, evidence = fit_rough(held, picture, shape, region, False, steps)
    return Verification(shape, match, evidence, False)
