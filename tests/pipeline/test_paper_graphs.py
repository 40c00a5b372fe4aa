"""Rigid start and annealing, on a graph planted in responses that are made up."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.pipeline.features.labels import sample
from foveate.pipeline.features.windows import as_picture
from foveate.pipeline.geometry import Gaussian
from foveate.pipeline.graphs.graph import Graph, edge_cost, node_cost, springs_from
from foveate.pipeline.graphs.matching import Schedule, anneal, rigid_start
from foveate.pipeline.paper.eye_graph import (
    CHANNELS,
    FILTERS,
    EyeGraph,
    best_start,
    match_from,
    sizes_between,
)
from foveate.pipeline.paper.projections import project

GRID = np.arange(128) + 1j * np.arange(128)[:, None]
MIDDLE = 64 + 64j
NODES = (16 * (np.arange(4) - 1.5) + 16j * (np.arange(3)[:, None] - 1)).ravel()
EDGES = np.array(
    [(a, b) for a in range(12) for b in range(a) if abs(NODES[a] - NODES[b]) < 23], np.int32
)
SCALES = np.array([1, 0.85, 1.15], np.float32)
SCHEDULE = Schedule(0.02, 0.6, 200, 1.0, 3.0)
ONE_POINT = np.zeros(1, np.complex128)
COSTS = pytest.mark.parametrize("cosine", [True, False], ids=["cosine", "fitted"])


def scattered(seed, deviation, shape=12):
    rng = np.random.default_rng(seed)
    return rng.normal(0, deviation, shape) + 1j * rng.normal(0, deviation, shape)


def graph_of(cosine, stiffness=0.005):
    """Node n answers to channel n."""
    lengths, springs = springs_from(NODES + scattered(0, 1.5, (400, 12)), EDGES, stiffness)
    labels, biases = np.eye(12, 16, dtype=np.float32), np.zeros(12, np.float32)
    if not cosine:
        labels, biases = 6 * labels, biases - 5
    return Graph(NODES, ONE_POINT, labels, biases, cosine, EDGES, lengths, springs)


def planted(nodes):
    """Each channel has a bump at its node, over a ground that the last channel holds."""
    responses = np.zeros((*GRID.shape, 16), np.float32)
    responses[..., :12] = np.exp(-(abs(GRID[..., None] - nodes) ** 2) / (2 * 4**2))
    responses[..., 15] = 1
    return responses


@pytest.mark.parametrize(("seen", "cost"), [((3, 0), 0), ((0, 2), 1), ((-5, 0), 2), ((3, 4), 0.4)])
def test_a_node_costs_one_less_the_cosine_whatever_the_contrast(seen, cost):
    responses, room = np.zeros((4, 4, 16), np.float32), np.empty(16, np.float32)
    responses[..., :2] = seen
    assert node_cost(graph_of(True), responses, 0, 1 + 1j, room) == pytest.approx(cost, abs=1e-6)


def test_an_edge_costs_its_stretch_in_its_own_deviations():
    examples, edge = np.array([[0, 8], [0, 12]], complex), np.array([[0, 1]], np.int32)
    lengths, springs = springs_from(examples, edge, 0.5)
    graph = graph_of(True)._replace(lengths=lengths, springs=springs)
    assert lengths == [10]
    # Three deviations, times λ, for each of its two nodes.
    assert edge_cost(graph, 0, 16j, 1.0) == pytest.approx(3 * 0.5 * 2)
    assert edge_cost(graph, 0, 16j, 1.6) == pytest.approx(0, abs=1e-6)


@COSTS
@given(st.complex_numbers(max_magnitude=20), st.sampled_from(SCALES))
def test_the_rigid_start_finds_a_planted_graph_s_place_and_scale(cosine, shift, scale):
    truth, bound = MIDDLE + shift + scale * NODES, Gaussian(MIDDLE, 22.0**2, 0.0, 22.0**2)
    nodes, found = rigid_start(graph_of(cosine), planted(truth), NODES, bound, 1.0, SCALES)
    assert found == scale
    assert nodes == pytest.approx(truth, abs=0.8)


@COSTS
@given(st.integers(1, 1000))
def test_annealing_finds_each_node_of_a_distorted_graph(cosine, seed):
    truth, graph = MIDDLE + NODES + scattered(seed, 2), graph_of(cosine)
    responses = planted(truth)
    path, costs = anneal(graph, responses, MIDDLE + NODES, 1.0, SCHEDULE, 2400)
    assert path[0] == pytest.approx(MIDDLE + NODES)
    assert path[-1] == pytest.approx(truth, abs=1.0)
    assert costs[-1] < costs[0]
    afresh = anneal(graph, responses, path[-1], 1.0, SCHEDULE, 0).costs[0]
    assert costs[-1] == pytest.approx(afresh, abs=1e-3)


@COSTS
def test_the_same_parts_in_another_order_cost_far_more(cosine):
    right, wrong = (
        anneal(graph_of(cosine), planted(MIDDLE + nodes), MIDDLE + NODES, 1.0, SCHEDULE, 2400)
        for nodes in (NODES, np.random.default_rng(2).permutation(NODES))
    )
    assert wrong.costs[-1] > 2 * right.costs[-1]


def test_no_node_passes_a_neighbour_even_without_springs():
    graph, hot = graph_of(True, stiffness=0), SCHEDULE._replace(temperature=0.3, spread=3.0)
    path, _ = anneal(graph, planted(MIDDLE - NODES), MIDDLE + NODES, 1.0, hot, 6000)
    spans, usual = (nodes[..., EDGES[:, 0]] - nodes[..., EDGES[:, 1]] for nodes in (path, NODES))
    assert (spans / usual).real.min() > 0


def test_a_proposal_stays_within_seven_by_seven():
    wild = SCHEDULE._replace(temperature=1e6, spread=20.0)
    path, _ = anneal(graph_of(True), planted(MIDDLE + NODES), MIDDLE + NODES, 1.0, wild, 12)
    moves = np.diff(path, axis=0)  # One step lies between two moments.
    assert max(abs(moves.real).max(), abs(moves.imag).max()) == pytest.approx(3)


def test_heat_accepts_worse_states_and_cooling_ends_that():
    graph, responses, start = graph_of(True), planted(MIDDLE + NODES), MIDDLE + NODES
    hot, cold = (
        anneal(graph, responses, start, 1.0, Schedule(heat, 0.5, 200, 1.0, 3.0), 2400).costs
        for heat in (0.05, 1e-9)
    )
    assert (np.diff(cold) <= 1e-6).all()
    assert hot[1] > hot[0] + 0.1
    assert hot[-1] == pytest.approx(hot[0], abs=0.05)


@pytest.mark.parametrize(
    ("size", "roll", "mirrored"), [(100, 0, False), (64, 0, True), (135, 12, False)]
)
def test_the_ten_filters_find_a_planted_texture_at_any_size_and_either_way(size, roll, mirrored):
    def texture(seed):
        smooth = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(256, 256)), (0, 0), 4)
        return cv2.normalize(smooth, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_32F)

    centre, labels = 128 + 128j, np.empty((12, CHANNELS), np.float32)
    responses = project(texture(1), FILTERS, CHANNELS)
    for node, label in zip(centre + NODES, labels, strict=True):
        sample(responses, node, ONE_POINT, label, 0)
    labels /= np.linalg.norm(labels, axis=1, keepdims=True)
    model = EyeGraph(graph_of(True, 0.05)._replace(labels=labels), 100.0, 0.02, 0.2)
    matrix = cv2.getRotationMatrix2D((128, 128), -roll, size / 100)
    truth = size / 100 * np.exp(1j * np.radians(roll)) * NODES
    if mirrored:
        matrix[0], truth = (0, 0, 256) - matrix[0], -truth.conj()

    def matched(seed):
        picture = as_picture(cv2.warpAffine(texture(seed), matrix, (256, 256)).astype(np.uint8))
        region = Gaussian(centre + 6 - 4j, 25.0, 0.0, 25.0)
        return match_from(model, best_start(model, picture, region, sizes_between(50, 160)), 2400)

    found = matched(1)
    assert found.path[-1] == pytest.approx(centre + truth, abs=0.025 * size)
    assert found.size == pytest.approx(size, rel=0.05)
    assert found.is_right != mirrored
    assert found.cost < model.threshold < matched(2).cost
