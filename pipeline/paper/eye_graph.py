"""Is this region an eye? The eye graph as published (Dynamic Grids, sections 2 to 4)."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.filters import ten_filters
from foveate.pipeline.features.windows import Picture, warp
from foveate.pipeline.geometry import Floats, Gaussian, Points
from foveate.pipeline.graphs.graph import Graph
from foveate.pipeline.graphs.matching import Schedule, anneal, rigid_start
from foveate.pipeline.paper.projections import project

FILTERS = ten_filters()
CHANNELS = 16  # Labels are sampled in eights.
PARITY = np.pad(np.sign((FILTERS * FILTERS[:, :, ::-1]).sum(axis=(1, 2))), (0, 6))
"""What a mirror does to each response."""
SIZE_RATIO = 1.25  # Between the sizes that are filtered; SCALES fills the gaps.
SCALES = np.array([1.0, 0.93, 1.075], np.float32)
TURNS = tuple(np.exp(1j * np.radians([-12, 12])))  # Tried beside the upright graph.
# In eye distances: how far the rigid start may stray beyond a region's deviation.
SEARCH_RADIUS = 0.12
RIGID_STEP = 1.5  # In elements of the responses.
TURNED_STARTS, FULL_STARTS = 3, 2
SHRINK = 3
SHRUNK = ten_filters(6 / SHRINK, 13 // SHRINK)
COOLING, TEMPERATURES, LONGEST_PLATEAU = 0.6, 12, 200
SPREAD, REACH = 1.0, 3.0  # Gaussian proposals within 7 × 7.


class EyeGraph(NamedTuple):
    """Attributes:
    graph: of a right eye from its outer corner on, where the eyes are `distance` pixels apart.
    temperature: τ(0).
    threshold: the cost a node up to which a region is an eye.
    """

    graph: Graph
    distance: float
    temperature: float
    threshold: float


class Start(NamedTuple):
    """A graph laid on responses, whose element [r, c] lies at origin + (c + i·r) · step."""

    graph: Graph
    responses: Floats
    origin: complex
    step: complex
    nodes: Points
    scale: float


class EyeMatch(NamedTuple):
    """`path` is (moments, nodes) in the picture, and `costs` has C_g a node along it. `size` is
    the eye distance that the graph's scale implies."""

    path: Points
    costs: Floats
    size: float

    @property
    def is_right(self) -> bool:
        """Whether it is the subject's right eye, whose first node lies at the picture's left."""
        return bool(self.path[0, 0].real < self.path[0].real.mean())

    @property
    def cost(self) -> float:
        return float(self.costs[-1])


def left_eye(graph: Graph) -> Graph:
    """The mirror image of a right eye's graph."""
    return graph._replace(nodes=-graph.nodes.conj(), labels=graph.labels * PARITY)


def sizes_between(smallest: float, largest: float) -> list[float]:
    count = max(round(np.log(largest / smallest) / np.log(SIZE_RATIO)), 1)
    return [smallest * (largest / smallest) ** ((n + 0.5) / count) for n in range(count)]


def match_from(model: EyeGraph, start: Start, steps: int) -> EyeMatch:
    """Local matching (section 4.3)."""
    plateau = min(max(steps // TEMPERATURES, 1), LONGEST_PLATEAU)
    schedule = Schedule(model.temperature, COOLING, plateau, SPREAD, REACH)
    path, costs = anneal(start.graph, start.responses, start.nodes, start.scale, schedule, steps)
    size = start.scale * abs(start.step) * model.distance
    return EyeMatch(start.origin + path * start.step, costs / np.float32(len(start.nodes)), size)


def _rigid_starts(
    graphs: Sequence[Graph],
    filters: Floats,
    picture: Picture,
    bound: Gaussian,
    step: complex,
    scales: Floats,
) -> Iterator[Start]:
    """Each graph's best place within `bound`, on responses whose rows run along `step`."""
    across, down = bound.xx**0.5 / abs(step), bound.yy**0.5 / abs(step)
    nodes, margin = graphs[0].nodes * scales.max(), 0.75 * filters.shape[1]
    right = int(across + np.abs(nodes.real).max() + margin)
    below = int(down + np.abs(nodes.imag).max() + margin)
    origin = bound.centre - complex(right, below) * step
    window = warp(picture, origin, complex(step), 2 * below + 1, 2 * right + 1)
    responses = project(window, filters, CHANNELS)
    within = Gaussian(complex(right, below), across**2, 0.0, down**2)
    for graph in graphs:
        placed, scale = rigid_start(graph, responses, graph.nodes, within, RIGID_STEP, scales)
        yield Start(graph, responses, origin, step, placed, scale)


def best_start(
    model: EyeGraph,
    picture: Picture,
    region: Gaussian,
    sizes: Iterable[float],
    scales: Floats = SCALES,
    turns: Sequence[complex] = TURNS,
) -> Start:
    """The rigid start (section 4.2) over positions in a region, eye distances, and both eyes.

    All are tried with picture and filters shrunk alike; the best few then turned, and at full size.
    """

    def cost(start: Start) -> float:
        return match_from(model, start, 0).cost

    graphs = model.graph, left_eye(model.graph)
    lengths = model.graph.lengths / np.float32(SHRINK)
    small = [graph._replace(nodes=graph.nodes / SHRINK, lengths=lengths) for graph in graphs]

    def roughly(bound: Gaussian, step: complex) -> Start:
        return min(_rigid_starts(small, SHRUNK, picture, bound, step, scales), key=cost)

    rough: list[Start] = []
    starts: list[Start] = []
    for size in sizes:
        radius = SEARCH_RADIUS * size
        across, down = (min(v**0.5, radius) + radius for v in (region.xx, region.yy))
        bound = Gaussian(region.centre, across**2, 0.0, down**2)
        rough.append(roughly(bound, SHRINK * size / model.distance))
    turned = [
        min([upright, *(roughly(_near(upright), upright.step * turn) for turn in turns)], key=cost)
        for upright in sorted(rough, key=cost)[:TURNED_STARTS]
    ]
    for best in sorted(turned, key=cost)[:FULL_STARTS]:
        starts += _rigid_starts(graphs, FILTERS, picture, _near(best), best.step / SHRINK, scales)
    return min(starts, key=cost)


def _near(start: Start) -> Gaussian:
    variance = abs(2 * start.step) ** 2
    return Gaussian(
        complex(start.origin + start.nodes.mean() * start.step), variance, 0.0, variance
    )
