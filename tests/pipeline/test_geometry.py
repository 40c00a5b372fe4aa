"""Similarities, shapes and the pyramid's tiles, on made-up cases."""

import cmath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from foveate.config.analysis import SearchSettings
from foveate.pipeline.fitted.model import default_model
from foveate.pipeline.fitted.pyramid import LARGEST, WIDEST_TOLERANCE, plan_tiles
from foveate.pipeline.fitted.saliency import tile_step
from foveate.pipeline.fitted.shape_model import simplified
from foveate.pipeline.geometry import align, inverse, sigmoid
from foveate.pipeline.landmarks import CONTOURS, NAMES, POINTS, other_side
from foveate.pipeline.structure.shape import mirrored

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
axes = st.builds(cmath.rect, st.floats(0.01, 1000), st.floats(-np.pi, np.pi))
origins = st.complex_numbers(max_magnitude=5000)


def cloud(rng, count):
    return rng.normal(size=(count, 2)) @ (1, 1j)


@given(seeds, axes, origins)
def test_alignment_recovers_a_similarity_and_ignores_points_without_weight(rng, axis, origin):
    source, weights = cloud(rng, 12), rng.uniform(0.1, 1, 12).astype(np.float32)
    target = axis * source + origin
    weights[:3], target[:3] = 0, 1e4
    assert align(source, target, weights) == pytest.approx((axis, origin), abs=1e-6)


@given(seeds)
def test_alignment_is_weighted_least_squares(rng):
    source, target, root = cloud(rng, 9), cloud(rng, 9), rng.uniform(0.1, 1, 9)
    terms = np.column_stack([source, np.ones(9)]) * root[:, None]
    best = np.linalg.lstsq(terms, target * root, rcond=None)[0]
    assert_allclose(align(source, target, (root**2).astype(np.float32)), best, atol=1e-5)


@given(axes)
def test_an_inverse_undoes_an_axis(axis):
    assert inverse(axis) * axis == pytest.approx(1)


@given(st.floats(-1e30, 1e30))
def test_the_sigmoid_never_overflows(odds):
    assert sigmoid(odds) == pytest.approx(0.5 + 0.5 * np.tanh(odds / 2), abs=1e-9)


@given(seeds)
def test_a_mirror_swaps_left_and_right_and_a_second_one_swaps_them_back(rng):
    shape = cloud(rng, len(POINTS))
    right, left = POINTS.index("right_iris"), POINTS.index("left_iris")
    assert mirrored(shape)[right] == -shape[left].conjugate()
    assert (mirrored(mirrored(shape)) == shape).all()


@given(seeds, axes, origins)
def test_simplifying_a_shape_is_the_same_at_any_place_size_and_roll(rng, axis, origin):
    model = default_model().rough.shape
    shape = model.mean + 0.05 * cloud(rng, len(POINTS))
    moved = simplified(model, axis * shape + origin)
    assert_allclose((moved - origin) / axis, simplified(model, shape), atol=1e-5)


def test_every_landmark_has_its_own_name_and_a_mirror_partner():
    assert len(set(NAMES)) == len(NAMES)
    assert {other_side(name) for name in NAMES} == set(NAMES)
    for part in ("eye", "brow"):
        right, left = (CONTOURS[f"{side}_{part}"].points for side in ("right", "left"))
        assert [other_side(NAMES[n]) for n in right] == [NAMES[n] for n in left]


@given(seeds, st.integers(40, 2200), st.integers(40, 4000))
def test_some_tile_covers_a_face_of_any_size_anywhere_in_the_region(rng, height, width):
    (left, right), (top, bottom) = np.sort(rng.random((2, 2))).tolist()
    search = SearchSettings(region=(left, top, right - left, bottom - top))
    model, shorter = default_model().saliency, min(height, width)
    tiles = plan_tiles(height, width, search, model.density)

    def covers(tile, place, size):
        at = (place - tile.corner) / tile_step(model, tile.size)
        near = -0.501 <= at.real <= tile.columns - 0.499 and -0.501 <= at.imag <= tile.rows - 0.499
        return near and 0.999 / WIDEST_TOLERANCE <= size / tile.size <= 1.001 * WIDEST_TOLERANCE

    for size in np.geomspace(max(12, 0.02 * shorter), LARGEST * shorter, 12):
        place = complex(rng.uniform(left, right) * width, rng.uniform(top, bottom) * height)
        assert any(covers(tile, place, size) for tile in tiles)
