"""The one steerable filter bank: Gaussian derivatives, under all three stages.

The edge filter F^E = −x · exp(−(x² + y²) / 2σ²) is separable, and steerable from two basis
responses: turned to the unit vector (cos θ, sin θ), it answers cos θ · E_x + sin θ · E_y.
"""

import numpy as np

from foveate.pipeline.geometry import Floats
from foveate.pipeline.jit.compiler import intp, kernel, loop
from foveate.pipeline.jit.simd import load16, store, zeros16


def gaussian_taps(sigma: float, reach: int) -> Floats:
    """The Gaussian and its first derivative, as (2, 2 · reach + 1).

    They are scaled so that an edge response is a slope in grey levels a pixel.
    """
    x = np.arange(-reach, reach + 1)
    bell = np.exp(-(x**2) / (2 * sigma**2))
    return np.array([bell / bell.sum(), x * bell / (x**2 * bell).sum()], np.float32)


FINEST = gaussian_taps(0.75, 1)
DIRECTIONS = 8
COSINES = np.cos(2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS).astype(np.float32)
SINES = np.sin(2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS).astype(np.float32)


@loop
def correlate(image: Floats, taps: Floats, row: int, stride: int, out: Floats, at: int) -> None:
    """Filter with taps[row] along x (stride 1) or y (stride = width), into out from index `at`.

    The image is taken as one long line, so results within the taps' reach of a border mean nothing.
    """
    count = taps.shape[1]
    margin = count // 2 * stride
    last = image.size - 2 * margin - 16
    for start in range(0, min(margin, image.size), 16):
        store(out, at + min(start, image.size - 16), zeros16())
        store(out, at + max(image.size - 16 - start, 0), zeros16())
    for start in range(0, last + 16 if last >= 0 else 0, 16):
        first = min(start, last)
        summed = zeros16()
        for tap in range(count):
            summed += taps[row, tap] * load16(image, first + tap * stride)
        store(out, at + first + margin, summed)


@kernel
def edge_basis(image: Floats, taps: Floats) -> Floats:
    """The basis responses (E_x, E_y) of an image of 16 pixels or more, as (2, height, width)."""
    height, width = image.shape
    basis = np.empty((2, height, width), np.float32)
    half_done = np.empty((height, width), np.float32)
    for plane in range(2):
        correlate(image, taps, plane, width, half_done, intp(0))
        correlate(half_done, taps, 1 - plane, intp(1), basis, plane * image.size)
    return basis


@loop
def edge_at(basis: Floats, point: complex) -> complex:
    """E_x + i·E_y between pixels: it points towards the brighter side, and its length is the
    response of the edge filter steered that way. Steered to a unit vector u, the response is
    dot(edge_at(...), u)."""
    x = min(max(point.real, 1.0), basis.shape[2] - 2.001)
    y = min(max(point.imag, 1.0), basis.shape[1] - 2.001)
    column, row = int(x), int(y)
    edge = 0j
    for down in range(2):
        for right in range(2):
            share = (1 - abs(x - column - right)) * (1 - abs(y - row - down))
            r, c = row + down, column + right
            edge += complex(share * basis[0, r, c], share * basis[1, r, c])
    return edge


def edge_filter(sigma: float, reach: int) -> Floats:
    """F^E across x (Dynamic Grids, equation 2), turned for correlation: brighter to the right."""
    bell, slope = gaussian_taps(sigma, reach)
    return np.outer(bell, slope)


def line_filter(sigma: float, reach: int) -> Floats:
    """F^L = (x² / σ² − 1) · Gaussian (equation 3), with the 1 lowered until it sums to nothing.

    Cut off at two deviations, as published, it would answer to plain brightness.
    """
    bell, squares = gaussian_taps(sigma, reach)[0], np.arange(-reach, reach + 1) ** 2
    return np.outer(bell, (squares - squares @ bell) * bell).astype(np.float32)


def polar_filter(sigma: float, reach: int, oscillations: int, turn: float = 0.0) -> Floats:
    """F^P = r · Gaussian · cos(m · (φ − turn)) (equation 4)."""
    bell, line = gaussian_taps(sigma, reach)[0], np.arange(-reach, reach + 1)
    offsets = line + 1j * line[:, None]
    waves = np.cos(oscillations * (np.angle(offsets) - turn))
    return (np.abs(offsets) * np.outer(bell, bell) * waves).astype(np.float32)


def ten_filters(sigma: float = 6.0, reach: int = 13) -> Floats:
    """The filters of Dynamic Grids' figure 4, in its order, each with an L1 norm of 1."""
    edge, line = edge_filter(sigma, reach), line_filter(sigma, reach)
    polar = [
        polar_filter(sigma, reach, m, turn) for m in (2, 3, 5) for turn in (0, np.pi / (2 * m))
    ]
    filters = np.array([edge, edge.T, line, line.T, *polar], np.float32)
    return filters / np.abs(filters).sum(axis=(1, 2), keepdims=True)
