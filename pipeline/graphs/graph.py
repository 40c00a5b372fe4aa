"""A labelled graph and its cost, C_g = C_n + λ · C_c (Dynamic Grids, equations 5 to 12)."""

import math
from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.labels import sample
from foveate.pipeline.geometry import Floats, Indices, Points, length
from foveate.pipeline.jit.compiler import intp, loop
from foveate.pipeline.jit.simd import load8, total, zeros8


class Graph(NamedTuple):
    """The reference graph; lengths are in elements of the responses that it is laid on.

    Attributes:
        nodes: their mean positions, around 0.
        offsets: where a label is sampled, from its node.
        labels: (nodes, offsets × channels): averaged labels of unit length, or fitted weights.
        biases: (nodes,), for fitted weights.
        cosine: whether a node costs 1 − cos (equation 9), or a fitted logistic loss.
        edges: (edges, 2) of node numbers.
        lengths: each edge's mean length.
        springs: what stretching each edge by its own length adds to λ · C_c.
    """

    nodes: Points
    offsets: Points
    labels: Floats
    biases: Floats
    cosine: bool
    edges: Indices
    lengths: Floats
    springs: Floats


def springs_from(examples: Points, edges: Indices, stiffness: float) -> tuple[Floats, Floats]:
    """The `lengths` and `springs` of a graph, from (examples, nodes) of positions.

    Equation 11 with f(z) = |z| in units of the edge's own deviation; `stiffness` is λ.
    """
    spans = np.abs(examples[:, edges[:, 0]] - examples[:, edges[:, 1]])
    lengths = spans.mean(axis=0)
    shares = (1 / np.bincount(edges.ravel())[edges]).sum(axis=1)
    springs = stiffness * shares * lengths / spans.std(axis=0)
    return lengths.astype(np.float32), springs.astype(np.float32)


@loop
def node_cost(graph: Graph, responses: Floats, node: int, point: complex, label: Floats) -> float:
    """One term of C_n (equation 10). `label` is room to work in."""
    sample(responses, point, graph.offsets, label, intp(0))
    products, squares = zeros8(), zeros8()
    for at in range(0, len(label), 8):
        seen = load8(label, at)
        products += seen * load8(graph.labels, node * len(label) + at)
        squares += seen * seen
    if graph.cosine:
        return 1 - total(products) / math.sqrt(total(squares) + 1e-20)
    doubt = -(total(products) + graph.biases[node])
    return 0.5 * (doubt + math.sqrt(doubt * doubt + 2))  # Nearly log(1 + e^doubt), and cheaper.


@loop
def edge_cost(graph: Graph, edge: int, span: complex, scale: float) -> float:
    """One term of λ · C_c (equation 11), for an edge whose ends lie `span` apart."""
    return graph.springs[edge] * abs(1 - length(span) / (scale * graph.lengths[edge]))
