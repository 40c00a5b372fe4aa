"""Training the face graph and the eye graph: labels for the nodes, springs, and the verdict."""

from collections.abc import Callable, Iterable

import numpy as np
from jax import Array

from foveate.config.analysis import GraphSettings
from foveate.pipeline.features.filters import DIRECTIONS
from foveate.pipeline.features.labels import FeatureMap, grid, sample
from foveate.pipeline.features.perceptron import LOCAL
from foveate.pipeline.fitted.fine_fit import eye_middle
from foveate.pipeline.fitted.matcher import NODES, Matcher
from foveate.pipeline.fitted.regression import Regressor
from foveate.pipeline.geometry import Points
from foveate.pipeline.graphs.graph import Graph, springs_from
from foveate.pipeline.graphs.matching import Match
from foveate.pipeline.structure.shape import EYE, INNER, OUTER, UPPER, numbers
from training.logistic import logistic
from training.losses import cross_entropy
from training.network import Network
from training.packing import blank
from training.regressors import Estimate, InputRows, RegressorSpec

FACE_NODES = numbers(
    *("right_brow_3", "left_brow_3", "right_eye_outer", "right_iris", "nasion", "left_iris"),
    *("left_eye_outer", "right_nose_wing", "left_nose_wing"),
    *("right_mouth_corner", "lower_lip", "left_mouth_corner"),
)
GRAPHS = GraphSettings()
NEIGHBOURS = 4
STIFFNESS = 0.5  # λ
ALL_NODES = np.arange(NODES, dtype=np.int32)
FACE_CLASSIFIER = RegressorSpec(ALL_NODES, 4, 1.5, ALL_NODES, (64,), 4)
EYE_CLASSIFIER = RegressorSpec(ALL_NODES, 3, 3.5, ALL_NODES, (64,), 5)
SILENT = Regressor(ALL_NODES[:0], grid(1, 1), ALL_NODES[:0], grid(1, 1), 1.0, blank(0))

Trial = tuple[FeatureMap, Match, bool]
"""A match, the window that it was made in, and whether it lay on the right thing."""


def face_nodes(estimate: Estimate) -> Points:
    """The true nodes, in cells."""
    return (estimate.case.shape[FACE_NODES] - estimate.features.origin) / estimate.features.axis


def eye_nodes(estimate: Estimate) -> Points:
    """The lids, the iris and its rim, and the crease above the upper lid."""
    eye = estimate.case.shape[EYE]
    crease = eye[UPPER] - 0.2j * (eye[INNER] - eye[OUTER])
    return (np.append(eye, crease) - estimate.features.origin) / estimate.features.axis


def _train_matcher(
    estimates: Iterable[Estimate],
    nodes_of: Callable[[Estimate], Points],
    middle_of: Callable[[Estimate], complex],
    step: float,
) -> Matcher:
    """Each node learns to tell its own place from those one to three label steps away."""
    rng, offsets = np.random.default_rng(4), grid(3, step)
    size = len(offsets) * DIRECTIONS
    examples, labels = [], []
    for estimate in estimates:
        nodes = nodes_of(estimate)
        astray = nodes + step * rng.uniform(0.7, 3, 12) * np.exp(2j * np.pi * rng.random(12))
        both = np.empty((2, 12, size), np.float32)
        for n, point in enumerate([*nodes, *astray]):
            sample(estimate.features.responses, point, offsets, both.reshape(-1), n * size)
        examples.append(nodes - middle_of(estimate))
        labels.append(both)
    by_node = np.concatenate(labels).transpose(1, 0, 2)
    truth = np.arange(by_node.shape[1]) % 2 == 0
    weights = np.array([logistic(rows, truth) for rows in by_node])
    mean = np.mean(examples, axis=0)
    nearest = np.argsort(np.abs(mean - mean[:, None]))[:, 1 : NEIGHBOURS + 1]
    joined = {(min(n, other), max(n, other)) for n, row in enumerate(nearest) for other in row}
    edges = np.array(sorted(joined), np.int32)
    lengths, springs = springs_from(np.array(examples), edges, STIFFNESS)
    labels_, biases = weights[:, :-1].copy(), weights[:, -1].copy()
    graph = Graph(mean, offsets, labels_, biases, False, edges, lengths, springs)
    return Matcher(
        graph, temperature=0.15, spread=0.35 * step, even=0.0, slope=0.0, classifier=SILENT
    )


def train_face_matcher(estimates: Iterable[Estimate]) -> Matcher:
    return _train_matcher(estimates, face_nodes, lambda estimate: face_nodes(estimate).mean(), 1.5)


def train_eye_matcher(estimates: Iterable[Estimate]) -> Matcher:
    return _train_matcher(
        estimates, eye_nodes, lambda one: eye_middle(one.features, one.case.shape), 2.0
    )


def with_classifier(
    matcher: Matcher, spec: RegressorSpec, trials: Iterable[Trial], count: int
) -> Matcher:
    """Turn the final cost into log-odds, and fit a perceptron to what that leaves open."""
    gathered, costs, truth = InputRows(spec, count), np.empty(count), np.empty(count, bool)
    for row, (features, match, right) in zip(range(count), trials, strict=False):
        gathered.add(features, match.path[-1])
        costs[row], truth[row] = match.costs[-1], right
    weight, bias = logistic(costs[:, None].astype(np.float32), truth).tolist()
    odds = (weight * costs + bias).astype(np.float32)
    classifier, inputs = gathered.finish()

    def loss(outputs: Array, so_far: Array, wanted: Array) -> Array:
        return cross_entropy(outputs[:, 0] + so_far, wanted).sum()

    network = Network(inputs, LOCAL, (*spec.hidden, 1), seed=5)
    network.train(inputs, loss, (odds, truth), spec.epochs, 3e-3)
    classifier = classifier._replace(perceptron=network.packed())
    return matcher._replace(even=-bias / weight, slope=-weight, classifier=classifier)
