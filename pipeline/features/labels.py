"""Pooled responses of the filter bank in a window, and labels sampled from them.

A response is the positive part of the edge filter steered to one of eight directions, pooled over
a cell of 2 × 2 pixels and its neighbours, divided by the local mean, and square-rooted. A label is
the responses on a small grid around a point.
"""

from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.filters import (
    COSINES,
    DIRECTIONS,
    FINEST,
    SINES,
    correlate,
    edge_basis,
    gaussian_taps,
)
from foveate.pipeline.features.windows import Picture, warp
from foveate.pipeline.geometry import Floats, Points, inverse
from foveate.pipeline.jit.compiler import intp, kernel, loop
from foveate.pipeline.jit.simd import larger, load8, root, store, total, zeros8

LOCAL_REACH = 3
LOCAL_MEAN = gaussian_taps(2.2, LOCAL_REACH)
FAINTEST = 4.0  # A cell's summed response at a slope of 0.4 grey levels: keeps flat areas quiet.
FIRST_CELL = 1.5 + 1.5j  # Its centre in the window's pixels, whose outermost ring is in no cell.


class WindowSpec(NamedTuple):
    """How a window is laid on a face.

    Attributes:
        density: cells to an eye distance.
        width, height: in cells; at least 7.
        pooling: the share that a cell takes from each neighbour.
    """

    density: float
    width: int
    height: int
    pooling: float


class FeatureMap(NamedTuple):
    """A filtered window. The cell [r, c] lies at origin + (c + i·r) · axis in the picture.

    `edges` is the edge filter's basis on the window's pixels; `responses` is (height, width, 8).
    """

    origin: complex
    axis: complex
    edges: Floats
    responses: Floats


def grid(side: int, step: float) -> Points:
    """The offsets of a label's side × side samples, row by row."""
    line = (np.arange(side) - (side - 1) / 2) * step
    return (line + 1j * line[:, None]).ravel()


@loop
def _steer(edges: Floats, cells: Floats, energy: Floats) -> None:
    """Sum each cell's steered responses, and their total into `energy` with a repeated border."""
    height, width = cells.shape[:2]
    cosines, sines = load8(COSINES, 0), load8(SINES, 0)
    for row in range(height):
        for column in range(width):
            summed = zeros8()
            for down in range(1, 3):
                for right in range(1, 3):
                    y, x = np.uintp(2 * row + down), np.uintp(2 * column + right)
                    summed += larger(edges[0, y, x] * cosines + edges[1, y, x] * sines, 0.0)
            store(cells, (row * width + column) * DIRECTIONS, summed)
            energy[row + LOCAL_REACH, column + LOCAL_REACH] = total(summed)
        for n in range(LOCAL_REACH):
            y = np.uintp(row + LOCAL_REACH)
            energy[y, n] = energy[y, LOCAL_REACH]
            energy[y, width + LOCAL_REACH + n] = energy[y, width + LOCAL_REACH - 1]
    for n in range(LOCAL_REACH):
        for column in range(energy.shape[1]):
            energy[n, column] = energy[LOCAL_REACH, column]
            energy[height + LOCAL_REACH + n, column] = energy[height + LOCAL_REACH - 1, column]


@loop
def _pool(cells: Floats, local_mean: Floats, pooling: float, responses: Floats) -> None:
    height, width = cells.shape[:2]
    line, own = width * DIRECTIONS, 1 - 2 * pooling
    for row in range(height):
        above, here, below = max(row - 1, 0) * line, row * line, min(row + 1, height - 1) * line
        middle = own * load8(cells, here) + pooling * (load8(cells, above) + load8(cells, below))
        before = middle
        for column in range(width):
            at = min(column + 1, width - 1) * DIRECTIONS
            after = own * load8(cells, here + at)
            after += pooling * (load8(cells, above + at) + load8(cells, below + at))
            mean = local_mean[np.uintp(row + LOCAL_REACH), np.uintp(column + LOCAL_REACH)]
            gain = np.float32(DIRECTIONS) / (mean + np.float32(FAINTEST))
            pooled = own * middle + pooling * (before + after)
            store(responses, here + column * DIRECTIONS, root(pooled * gain))
            before, middle = middle, after


@kernel
def extract_features(
    picture: Picture, window: WindowSpec, centre: complex, eye_axis: complex
) -> FeatureMap:
    """Filter a window around `centre`; `eye_axis` runs from the right eye to the left one."""
    height, width = window.height, window.width
    axis = eye_axis * (1 / window.density)
    origin = centre - axis * complex(width - 1, height - 1) * 0.5
    step = axis * 0.5
    pixels = warp(picture, origin - FIRST_CELL * step, step, 2 * height + 2, 2 * width + 2)
    edges = edge_basis(pixels, FINEST)
    cells = np.empty((height, width, DIRECTIONS), np.float32)
    energy = np.empty((height + 2 * LOCAL_REACH, width + 2 * LOCAL_REACH), np.float32)
    _steer(edges, cells, energy)
    half_done, zero = np.empty(energy.shape, np.float32), intp(0)
    correlate(energy, LOCAL_MEAN, zero, energy.shape[1], half_done, zero)
    correlate(half_done, LOCAL_MEAN, zero, zero + 1, energy, zero)
    responses = np.empty((height, width, DIRECTIONS), np.float32)
    _pool(cells, energy, window.pooling, responses)
    return FeatureMap(origin, axis, edges, responses)


@loop
def to_cells(features: FeatureMap, point: complex) -> complex:
    return (point - features.origin) * inverse(features.axis)


@loop
def sample(responses: Floats, point: complex, offsets: Points, label: Floats, at: int) -> None:
    """Write the label of a point into `label` from index `at`; channels come in eights."""
    height, width, channels = responses.shape
    x0, y0, line = np.float32(point.real), np.float32(point.imag), width * channels
    nought, far_x, far_y = np.float32(0), np.float32(width - 1.001), np.float32(height - 1.001)
    for channel in range(0, channels, 8):
        for n in range(len(offsets)):
            x = min(max(x0 + np.float32(offsets[n].real), nought), far_x)
            y = min(max(y0 + np.float32(offsets[n].imag), nought), far_y)
            first = int(y) * line + int(x) * channels + channel
            right, down = x - np.float32(int(x)), y - np.float32(int(y))
            upper, lower = load8(responses, first), load8(responses, first + line)
            upper += (load8(responses, first + channels) - upper) * right
            lower += (load8(responses, first + line + channels) - lower) * right
            store(label, at + n * channels + channel, upper + (lower - upper) * down)
