"""The filters and the three basic filter operations, against answers known beforehand."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.pipeline.features.filters import edge_at, edge_basis, gaussian_taps, ten_filters
from foveate.pipeline.geometry import dot
from foveate.pipeline.paper.projections import project
from foveate.pipeline.structure.operations import find_edge, follow_edge, steer

ANGLES = st.floats(-np.pi, np.pi)
MIDDLE = 32 + 32j
GRID = np.arange(64) + 1j * np.arange(64)[:, None]
OFFSETS = GRID[:27, :27] - (13 + 13j)
BELL = np.exp(-(abs(OFFSETS) ** 2) / (2 * 6**2))
NOISE = np.random.default_rng(1).uniform(0, 255, (64, 64)).astype(np.float32)


def basis_of(inside):
    """Of a picture that is bright where `inside`, a distance in pixels, is above 0."""
    return edge_basis((100 + 50 * np.tanh(inside)).astype(np.float32), gaussian_taps(1.5, 5))


def straight(normal, shift=0.0):
    return basis_of(((GRID - MIDDLE) / normal).real - shift)


@given(ANGLES)
def test_the_steered_edge_filter_answers_as_the_rotated_kernel_does(angle):
    along = (OFFSETS * np.exp(-1j * angle)).real
    rotated = along * BELL / (OFFSETS.real**2 * BELL).sum()
    steered = dot(edge_at(edge_basis(NOISE, gaussian_taps(6, 13)), MIDDLE), np.exp(1j * angle))
    assert steered == pytest.approx((rotated * NOISE[19:46, 19:46]).sum(), abs=1e-4)


@given(ANGLES, st.sampled_from([(4, 2), (6, 3), (8, 5)]))
def test_a_polar_filter_and_its_partner_steer_to_the_rotated_kernel(angle, pair):
    first, m = pair
    one, partner = (taps / abs(taps).max() for taps in ten_filters()[first : first + 2])
    rotated = abs(OFFSETS) * BELL * np.cos(m * (np.angle(OFFSETS) - angle))
    steered = np.cos(m * angle) * one + np.sin(m * angle) * partner
    assert np.corrcoef(steered.ravel(), rotated.ravel())[0, 1] > 0.9999


def test_the_ten_filters_are_the_published_ones_with_an_l1_norm_of_1():
    filters, (x, y) = ten_filters(), (OFFSETS.real, OFFSETS.imag)
    assert filters.shape == (10, 27, 27)
    assert abs(filters).sum(axis=(1, 2)) == pytest.approx(1, abs=1e-5)
    assert filters.sum(axis=(1, 2)) == pytest.approx(0, abs=1e-5)  # Blind to plain brightness.
    published = x * BELL, y * BELL, (x**2 / 36 - 1) * BELL, (y**2 / 36 - 1) * BELL
    for taps, formula, least in zip(filters, published, (0.9999, 0.9999, 0.98, 0.98), strict=False):
        assert np.corrcoef(taps.ravel(), formula.ravel())[0, 1] > least


def test_a_label_is_the_projection_onto_each_filter():
    label = project(NOISE, ten_filters(), 16)[32, 32]
    assert label[:10] == pytest.approx((ten_filters() * NOISE[19:46, 19:46]).sum((1, 2)), abs=1e-3)
    assert not label[10:].any()


@given(ANGLES, st.floats(-5, 5))
def test_an_edge_is_found_to_a_fifth_of_a_pixel(angle, shift):
    normal = np.exp(1j * angle)
    point, strength = find_edge(straight(normal, shift), MIDDLE, normal, 7.0)
    assert point == pytest.approx(MIDDLE + shift * normal, abs=0.2)
    assert strength > 10


def test_detection_tells_bright_to_dark_from_dark_to_bright():
    bar = basis_of(abs(GRID.real - 32) - 4)
    assert find_edge(bar, MIDDLE, 1 + 0j, 8.0)[0] == pytest.approx(MIDDLE + 4, abs=0.1)
    assert find_edge(bar, MIDDLE, -1 + 0j, 8.0)[0] == pytest.approx(MIDDLE - 4, abs=0.1)


@given(ANGLES, st.floats(-1.2, 1.2))
def test_steering_turns_to_the_edge_but_no_further_than_allowed(angle, turn):
    expected = np.exp(1j * angle)
    steered = steer(straight(expected * np.exp(1j * turn)), MIDDLE, expected, np.tan(0.6))
    assert np.angle(steered / expected) == pytest.approx(np.clip(turn, -0.6, 0.6), abs=0.02)


@pytest.mark.parametrize("stride", [2.0, -2.0])
def test_following_runs_round_a_disc_either_way(stride):
    trace = np.empty(45, np.complex128)
    disc = basis_of(abs(GRID - MIDDLE) - 15)
    assert follow_edge(disc, MIDDLE + 15, 1 + 0j, stride, 0.4, 5.0, trace) == len(trace)
    assert abs(trace - MIDDLE) == pytest.approx(15, abs=0.25)
    assert np.unwrap(np.angle(trace - MIDDLE))[-1] == pytest.approx(45 * stride / 15, rel=0.03)


def test_following_stops_where_the_edge_ends():
    image = np.full((64, 64), 100, np.float32)
    image[:40, 32:] += np.float32(80)
    image = cv2.GaussianBlur(image, (0, 0), 0.7)
    trace, basis = np.empty(30, np.complex128), edge_basis(image, gaussian_taps(1.5, 5))
    count = follow_edge(basis, 31.5 + 10j, 1 + 0j, 2.0, 0.0, 10.0, trace)
    assert trace[count - 1] == pytest.approx(31.5 + 39j, abs=1.5)
