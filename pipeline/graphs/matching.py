"""The two steps of graph matching: rigid start, then annealing (Dynamic Grids, 4.2 and 4.3)."""

import math
from typing import NamedTuple

import numpy as np

from foveate.pipeline.geometry import Floats, Gaussian, Points, centroid, contour, dot, sigmoid
from foveate.pipeline.graphs.graph import Graph, edge_cost, node_cost
from foveate.pipeline.jit.compiler import intp, kernel, loop

MOMENTS = 13  # How often an annealing is recorded, its start and its end included.
TRIES = 3  # Refused proposals after which the next node has its turn all the same.


class Schedule(NamedTuple):
    """How to anneal.

    Attributes:
        temperature: τ(0), in units of cost.
        cooling: q in τ(t + 1) = q · τ(t) (equation 15).
        plateau: steps at each temperature.
        spread: the deviation of the Gaussian proposals.
        reach: how far a proposal may go along x or y; 3 is a 7 × 7 region.
    """

    temperature: float
    cooling: float
    plateau: int
    spread: float
    reach: float


class Match(NamedTuple):
    """`path` is (moments, nodes) from the rigid start to the end, and `costs` C_g along it."""

    path: Points
    costs: Floats


@kernel
def rigid_start(
    graph: Graph, responses: Floats, nodes: Points, bound: Gaussian, step: float, scales: Floats
) -> tuple[Points, float]:
    """Shift and scale undistorted nodes to where C_n is least; gives them and their scale.

    Their centroid is tried on a grid of `step` within the contour line 1 of `bound`.
    """
    label = np.empty(graph.labels.shape[1], np.float32)
    middle = centroid(nodes)
    least, best_place, best_scale = 1e30, bound.centre, 1.0
    across, down = int(math.sqrt(bound.xx) / step), int(math.sqrt(bound.yy) / step)
    for row in range(2 * down + 1):
        for column in range(2 * across + 1):
            # From the centre outwards, so that most places are given up after a few nodes.
            x, y = (column + 1) // 2 * (1 - column % 2 * 2), (row + 1) // 2 * (1 - row % 2 * 2)
            place = bound.centre + complex(x * step, y * step)
            for n in range(len(scales) if contour(bound, place) <= 1 else 0):
                cost = 0.0
                for node in range(len(nodes)):
                    point = place + (nodes[node] - middle) * scales[n]
                    cost += node_cost(graph, responses, node, point, label)
                    if cost >= least:
                        break
                if cost < least:
                    least, best_place, best_scale = cost, place, scales[n]
    placed = np.empty(len(nodes), np.complex128)
    for node in range(len(nodes)):
        placed[node] = best_place + (nodes[node] - middle) * best_scale
    return placed, best_scale


@loop
def _uniform(state: int) -> tuple[int, float]:
    """The next state of Park and Miller's generator, and a number between 0 and 1."""
    state = state * 48271 % 2147483647
    return state, state / 2147483647


@loop
def _normal(state: int, spread: float, reach: float) -> tuple[int, float]:
    """A nearly Gaussian number, as the sum of three uniform ones, cut off at ±reach."""
    summed = -1.5
    for _ in range(3):
        state, number = _uniform(state)
        summed += number
    return state, min(max(2 * summed * spread, -reach), reach)


@loop
def _strain(graph: Graph, nodes: Points, node: int, proposal: complex, scale: float) -> float:
    """What a move adds to λ · C_c; without bound if it would carry the node past a neighbour."""
    change = 0.0
    for edge in range(len(graph.edges)):
        if graph.edges[edge, 0] == node or graph.edges[edge, 1] == node:
            other = graph.edges[edge, 0] + graph.edges[edge, 1] - node
            span, before = proposal - nodes[other], nodes[node] - nodes[other]
            usual = graph.nodes[node] - graph.nodes[other]
            if dot(span, usual) <= min(dot(before, usual), 0.0):
                return 1e30
            change += edge_cost(graph, edge, span, scale) - edge_cost(graph, edge, before, scale)
    return change


@kernel
def anneal(
    graph: Graph, responses: Floats, start: Points, scale: float, schedule: Schedule, steps: int
) -> Match:
    """Move one node at a time, accepting with p = 1 − 1 / (1 + e^(−ΔC / τ)) (equations 13, 14).

    The random numbers are the same in every call, so equal inputs give equal matches.
    """
    count = len(start)
    label = np.empty(graph.labels.shape[1], np.float32)
    nodes, node_costs = np.empty(count, np.complex128), np.empty(count, np.float32)
    path, costs = np.empty((MOMENTS, count), np.complex128), np.empty(MOMENTS, np.float32)
    cost = 0.0
    for n in range(count):
        nodes[n] = start[n]
        node_costs[n] = node_cost(graph, responses, n, start[n], label)
        cost += node_costs[n]
    for edge in range(len(graph.edges)):
        span = nodes[graph.edges[edge, 0]] - nodes[graph.edges[edge, 1]]
        cost += edge_cost(graph, edge, span, scale)

    state, temperature = intp(20_270_102), schedule.temperature
    node, refused, step = intp(0), 0, 0
    for moment in range(MOMENTS):
        while step < steps * moment // (MOMENTS - 1):
            state, x = _normal(state, schedule.spread, schedule.reach)
            state, y = _normal(state, schedule.spread, schedule.reach)
            state, chance = _uniform(state)
            proposal = nodes[node] + complex(x, y)
            there = node_cost(graph, responses, node, proposal, label)
            change = there - node_costs[node] + _strain(graph, nodes, node, proposal, scale)
            refused += 1
            if chance < sigmoid(-change / temperature):
                nodes[node], node_costs[node], refused = proposal, there, TRIES
                cost += change
            if refused == TRIES:
                node, refused = (node + 1) % count, 0
            step += 1
            if step % schedule.plateau == 0:
                temperature = max(temperature * schedule.cooling, 1e-9)
        for n in range(count):
            path[moment, n] = nodes[n]
        costs[moment] = cost
    return Match(path, costs)
