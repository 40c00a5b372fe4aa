"""A fitted graph at work: its match, and the evidence that it lies on the right thing."""

from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.labels import FeatureMap
from foveate.pipeline.fitted.regression import Regressor, evaluate
from foveate.pipeline.geometry import Gaussian, Points
from foveate.pipeline.graphs.graph import Graph
from foveate.pipeline.graphs.matching import Match, Schedule, anneal, rigid_start
from foveate.pipeline.jit.compiler import kernel

NODES = 12
SCALES = np.array([1.0, 0.88, 1.14], np.float32)  # A known face needs only the first.


class Matcher(NamedTuple):
    """A graph in use. Its evidence, in log-odds, is slope × (even − cost), plus what `classifier`
    reads from the labels at the annealed nodes taken together."""

    graph: Graph
    temperature: float
    spread: float
    even: float
    slope: float
    classifier: Regressor


@kernel
def match_graph(
    matcher: Matcher, features: FeatureMap, nodes: Points, bound: Gaussian, scales: int, steps: int
) -> tuple[Match, float]:
    """Rigid start and annealing, from nodes in cells to a match in the picture, with evidence."""
    start, scale = rigid_start(
        matcher.graph, features.responses, nodes, bound, 1.0, SCALES[:scales]
    )
    schedule = Schedule(matcher.temperature, 0.6, max(steps // 6, 1), matcher.spread, 3.0)
    match = anneal(matcher.graph, features.responses, start, scale, schedule, steps)
    for moment in range(len(match.path)):
        for n in range(len(nodes)):
            match.path[moment, n] = features.origin + match.path[moment, n] * features.axis
    together = evaluate(matcher.classifier, features, match.path[-1])[
        matcher.classifier.perceptron.outputs
    ]
    return match, matcher.slope * (matcher.even - match.costs[-1]) + together


@kernel
def no_match() -> Match:
    return Match(np.empty((0, 0), np.complex128), np.empty(0, np.float32))
