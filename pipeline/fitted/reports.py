"""Turning what the fitted strategy's kernels did into events, when someone watches."""

from typing import Literal

from foveate.pipeline.events import EdgeFollowed, GraphMatched, Observer
from foveate.pipeline.fitted.eye_edges import IRIS_TRACES
from foveate.pipeline.fitted.fine_fit import EyeReport
from foveate.pipeline.geometry import as_pairs
from foveate.pipeline.graphs.graph import Graph
from foveate.pipeline.graphs.matching import Match


def report_match(
    observer: Observer,
    kind: Literal["face", "eye"],
    fixation: int,
    graph: Graph,
    match: Match,
    accepted: bool,
    mirrored: bool = False,
) -> None:
    if len(match.costs):
        path = as_pairs(match.path, mirrored)
        observer(GraphMatched(kind, fixation, graph.edges.copy(), path, match.costs, accepted))


def report_eye(observer: Observer, fixation: int, graph: Graph, eye: EyeReport, left: bool) -> None:
    report_match(observer, "eye", fixation, graph, eye.match, eye.seen > 0, left)
    for n, (trace, count) in enumerate(zip(eye.edges.traces, eye.edges.lengths, strict=True)):
        if count > 1:
            points = as_pairs(trace[:count], left)
            observer(EdgeFollowed("iris" if n < IRIS_TRACES else "lid", fixation, points))
