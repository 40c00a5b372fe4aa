"""Each kernel under the three stages gives what a plain NumPy statement of it gives."""

import cmath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose

from foveate.pipeline.attention.control import SUSPENSION, as_table, control_map, modulation
from foveate.pipeline.features import labels, windows
from foveate.pipeline.features.filters import FINEST, edge_at, edge_basis, gaussian_taps
from foveate.pipeline.features.labels import WindowSpec, extract_features, grid, sample, to_cells
from foveate.pipeline.features.perceptron import LOCAL, TOGETHER, Perceptron, run
from foveate.pipeline.features.windows import Picture, as_picture, warp
from foveate.pipeline.fitted import saliency
from foveate.pipeline.fitted.model import default_model
from foveate.pipeline.geometry import Gaussian
from tests.pipeline.scenes import collins, scene

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
angles = st.floats(-np.pi, np.pi)
FRAME = scene(collins())


def places(height, width):
    return np.arange(width) + 1j * np.arange(height)[:, None]


def bilinear(image, points):
    """An image, with any channels last, between its pixels; its edge repeats."""
    height, width = image.shape[:2]
    x, y = np.clip(points.real, 0, width - 1), np.clip(points.imag, 0, height - 1)
    result = 0
    for row in (np.floor(y), np.floor(y) + 1):
        for column in (np.floor(x), np.floor(x) + 1):
            share = (1 - abs(x - column)) * (1 - abs(y - row))
            at = row.clip(0, height - 1).astype(int), column.clip(0, width - 1).astype(int)
            result += (image[at].T * share.T).T
    return result


def filtered(image, down, across):
    """The correlation with a separable filter, where it lies wholly inside the image."""
    return sliding_window_view(image, (len(down), len(across)), (0, 1)) @ across @ down


def grey(frame):
    return frame @ (0.114, 0.587, 0.299) if frame.ndim == 3 else frame.astype(float)


@given(seeds, st.floats(0.2, 0.99 * windows.LONGEST_STEP), angles, st.booleans())
def test_a_window_is_the_grey_frame_sampled_bilinearly_with_its_edge_repeated(
    rng, step, angle, colour
):
    height, width = rng.integers(1, 70, 2)
    frame = rng.integers(256, size=(height, width, 3) if colour else (height, width), dtype="u1")
    origin, step = complex(*rng.uniform(-20, 80, 2)), cmath.rect(step, angle)
    rows, columns = int(rng.integers(1, 40)), int(rng.integers(16, 40))
    expected = bilinear(grey(frame), origin + places(rows, columns) * step)
    # Sampling stops a hundredth of a pixel short of the far edges.
    assert_allclose(warp(as_picture(frame), origin, step, rows, columns), expected, atol=5.2)
    points = origin + places(rows, columns) * step
    inside = (points.real < width - 1.01) & (points.imag < height - 1.01)
    inside[[0, -1]] = inside[:, [0, -1]] = False
    assert_allclose(
        warp(as_picture(frame), origin, step, rows, columns)[inside], expected[inside], atol=0.6
    )


@pytest.mark.parametrize("box", [2, 4, 8])
def test_a_coarse_window_averages_two_evenly_spaced_rows_of_what_it_steps_over(box):
    frame = np.random.default_rng(box).integers(256, size=(24 * box, 40 * box, 3), dtype="u1")
    means = grey(frame).reshape(24, box, 40, box)[:, box // 4 :: box // 2].mean(axis=(1, 3))
    window = warp(as_picture(frame), (box - 1) * (0.5 + 0.5j), complex(box), 20, 33)
    assert_allclose(window, means[:20, :33], atol=0.01)


@given(st.floats(1, 9), angles)
def test_a_window_lies_where_it_is_asked_for_at_any_step(step, angle):
    ramps = [np.round(part / 2).astype("u1") for part in np.mgrid[:500, :500]]
    step = cmath.rect(step, angle)
    origin = 250 + 250j - 8 * (1 + 1j) * step
    y, x = (2 * warp(as_picture(ramp), origin, step, 17, 17) for ramp in ramps)
    assert abs((x + 1j * y - origin - places(17, 17) * step).mean()) < 0.75


@given(st.floats(0.3, 6), angles)
def test_a_mirrored_picture_gives_the_window_of_the_flipped_frame(step, angle):
    origin, step = 430 + 190j, cmath.rect(step, angle)
    flipped = warp(as_picture(FRAME[:, ::-1]), origin, step, 20, 24)
    mirror = Picture(as_picture(FRAME).pixels, True)
    assert_allclose(warp(mirror, origin - (FRAME.shape[1] - 1), step, 20, 24), flipped, atol=0.5)


@given(seeds, st.floats(-6, 7), angles)
def test_a_window_far_off_or_of_any_size_holds_only_the_frames_own_values(rng, power, angle):
    frame = rng.integers(100, 110, size=(*rng.integers(1, 90, 2), 3), dtype="u1")
    origin = complex(*rng.normal(size=2) * 10 ** rng.uniform(0, 9))
    window = warp(as_picture(frame), origin, cmath.rect(10**power, angle), 18, 21)
    assert window.min() > 99.9 and window.max() < 109.1


@given(seeds, st.integers(1, 4))
def test_the_edge_basis_is_the_gaussians_two_derivatives(rng, reach):
    image = rng.uniform(0, 255, rng.integers(16, 50, 2)).astype(np.float32)
    bell, slope = taps = gaussian_taps(0.6 * reach, reach)
    inner = edge_basis(image, taps)[:, reach:-reach, reach:-reach]
    assert_allclose(inner, [filtered(image, bell, slope), filtered(image, slope, bell)], atol=1e-3)


@given(st.floats(0.1, 5), angles)
def test_an_edge_response_is_the_slope_and_points_to_the_brighter_side(slope, angle):
    uphill = cmath.rect(slope, angle)
    ramp = (places(20, 24) * uphill.conjugate()).real.astype(np.float32)
    assert edge_at(edge_basis(ramp, FINEST), 7.3 + 11.6j) == pytest.approx(uphill, abs=1e-3)


@given(st.integers(7, 30), st.integers(7, 30), st.floats(0, 0.3), st.floats(10, 90), angles)
def test_responses_are_steered_rectified_pooled_and_normalised(width, height, pooling, size, angle):
    picture, centre, axis = as_picture(FRAME), 200 + 210j, cmath.rect(size, angle)
    features = extract_features(picture, WindowSpec(12.0, width, height, pooling), centre, axis)
    assert to_cells(features, centre) == pytest.approx(complex(width - 1, height - 1) / 2)
    assert features.axis == pytest.approx(axis / 12)

    step = features.axis / 2
    window = warp(
        picture, features.origin - (1.5 + 1.5j) * step, step, 2 * height + 2, 2 * width + 2
    )
    bell, slope = FINEST
    edges = filtered(window, bell, slope) + 1j * filtered(window, slope, bell)
    steered = (edges[..., None] * np.exp(-2j * np.pi * np.arange(8) / 8)).real.clip(0)
    cells = steered.reshape(height, 2, width, 2, 8).sum(axis=(1, 3))
    shares, local = np.array([pooling, 1 - 2 * pooling, pooling]), labels.LOCAL_MEAN[0]
    pooled = filtered(np.pad(cells, ((1, 1), (1, 1), (0, 0)), "edge"), shares, shares)
    mean = filtered(np.pad(cells.sum(axis=2), labels.LOCAL_REACH, "edge"), local, local)
    assert_allclose(
        features.responses**2, 8 * pooled / (mean[..., None] + labels.FAINTEST), atol=2e-3
    )


@given(seeds, st.integers(1, 5), st.sampled_from([8, 16]))
def test_a_label_is_the_responses_on_a_grid_around_a_point(rng, side, channels):
    responses = rng.random((*rng.integers(7, 20, 2), channels), np.float32)
    point, offsets = complex(*rng.uniform(-5, 25, 2)), grid(side, rng.uniform(0.5, 3))
    label = np.full(8 + side * side * channels + 8, -1, np.float32)
    sample(responses, point, offsets, label, 8)
    assert_allclose(label[8:-8], bilinear(responses, point + offsets).ravel(), atol=3e-3)
    assert (label[:8] == -1).all() and (label[-8:] == -1).all()


@given(seeds, st.integers(1, 40))
def test_a_perceptron_is_its_rectified_layers_one_after_the_other(rng, pairs):
    count = 2 * pairs
    first = rng.integers(-127, 128, (2, count, LOCAL), np.int8)
    last = rng.integers(-127, 128, (2 * LOCAL, 48), np.int8)
    gains = (rng.normal(size=(2, 2 * LOCAL + 48)) * [[0.01], [1]]).astype(np.float32)
    outputs = count + 2 * LOCAL
    blocks = [(0, count, count + at, LOCAL) for at in (0, LOCAL)] + [
        (count, 2 * LOCAL, outputs, 48)
    ]
    weights = np.concatenate([first.ravel(), last.ravel()])
    memory = rng.normal(size=outputs + 48 + 2 * (2 * LOCAL + TOGETHER)).astype(np.float32)
    hidden = ((memory[:count] @ first).ravel() * gains[0, :-48] + gains[1, :-48]).clip(0)
    run(Perceptron(np.array(blocks, np.int32), weights, gains, len(memory), outputs, 0), memory)
    expected = hidden @ last * gains[0, -48:] + gains[1, -48:]
    assert_allclose(memory[outputs : outputs + 48], expected, atol=1e-3)


@given(seeds, st.integers(1, 5), st.integers(saliency.TOGETHER, 20))
def test_the_first_pass_is_a_mixture_of_rectified_kernels(rng, rows, columns):
    model, side, stride = default_model().saliency, saliency.KERNEL, saliency.STRIDE
    size = (stride * (count - 1) + saliency.FIELD for count in (rows, columns))
    responses, odds = rng.random((*size, 8), np.float32), np.empty((rows, columns), np.float32)
    saliency.first_pass(model, responses, odds)

    margin = (saliency.FIELD - side) // 2
    fields = sliding_window_view(responses[margin:-margin, margin:-margin], (side, side), (0, 1))
    kernels = model.kernels.reshape(side, side, 8, -1)
    sums = np.einsum("rcdyx,yxdk->rck", fields[::stride, ::stride], kernels) + model.mixture[0]
    assert_allclose(odds, sums.clip(0) @ model.mixture[1] + model.bias, atol=1e-3)


@given(seeds, st.integers(0, 5))
def test_the_control_map_is_the_product_of_the_modulations_for_its_size(rng, count):
    corner, step, size = 3 - 2j, 2.5, 20.0
    points, marks, expected = corner + places(14, 17) * step, [], np.ones((14, 17))
    for _ in range(count):
        centre, root = complex(*rng.uniform(0, 40, 2)), rng.normal(0, 5, (2, 2))
        covariance, gain = root @ root.T + np.eye(2), rng.uniform(SUSPENSION, 1)
        smallest, largest = rng.uniform(0, 25), rng.uniform(15, 60)
        marks.append(
            modulation(Gaussian(centre, *covariance.flat[[0, 1, 3]]), gain, smallest, largest)
        )
        away = np.dstack([(points - centre).real, (points - centre).imag])
        h = (away @ np.linalg.inv(covariance) * away).sum(axis=2)
        if smallest <= size <= largest:
            expected *= (1 + gain * np.exp(-h / 2)).clip(0)
    assert_allclose(control_map(as_table(marks), corner, step, 14, 17, size), expected, atol=1e-3)
