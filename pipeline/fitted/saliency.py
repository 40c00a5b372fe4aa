"""The feature representation U of one tile of the pyramid (Attentive Processing Strategy, eq. 2).

Where the paper weighs each response with one number, here sixteen small kernels weigh them, and
where those see something, a perceptron looks again and votes for a face's place, size and roll.
"""

import cmath
from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.filters import DIRECTIONS
from foveate.pipeline.features.labels import WindowSpec, extract_features, sample
from foveate.pipeline.features.perceptron import Perceptron, run
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.geometry import Floats, Points, sigmoid
from foveate.pipeline.jit.compiler import kernel, loop
from foveate.pipeline.jit.simd import larger, load16, total

STRIDE = 2  # Cells between the places at which U is computed.
FIELD = 12  # Cells on a side that one place depends on.
KERNEL = 6  # Cells on a side of a kernel, in the middle of the field.
KERNELS = 16
TOGETHER = 6  # Places computed at once, so that each weight is fetched once for all of them.
SOFTNESS = 3.0  # U = sigmoid(log-odds / SOFTNESS) keeps clear faces apart, and faint ones visible.
LEAST_VOTE = 0.1


class Saliency(NamedTuple):
    """Attributes:
    density, pooling: as in a `WindowSpec`.
    kernels: (KERNEL, KERNEL × 8, 16).
    mixture: (2, 16): the kernels' biases, and the weights of their rectified sums.
    bias, least: the bias of that mixture, and the log-odds from which the perceptron looks.
    places, offsets: the perceptron's labels, in cells from the field's middle.
    perceptron: gives log-odds, the shift in eye distances (x, y), and the log of the eye axis.
    """

    density: float
    pooling: float
    kernels: Floats
    mixture: Floats
    bias: float
    least: float
    places: Points
    offsets: Points
    perceptron: Perceptron


class Tile(NamedTuple):
    """Places at corner + (c + i·r) · step, searched for faces of about `size` between the eyes."""

    level: int
    corner: complex
    size: float
    rows: int
    columns: int


class Votes(NamedTuple):
    """For each salient place: the face's centre, its eye axis, U, and the pyramid's level."""

    centres: Points
    axes: Points
    saliency: Floats
    levels: Floats


def tile_step(model: Saliency, size: float) -> float:
    return STRIDE * size / model.density


@loop
def first_pass(model: Saliency, responses: Floats, odds: Floats) -> None:
    """The kernels' log-odds for every place; a row must have at least TOGETHER places."""
    width, apart = responses.shape[1], STRIDE * DIRECTIONS
    margin, flat = (FIELD - KERNEL) // 2, responses.reshape(responses.size)
    bias, weights = load16(model.mixture, 0), load16(model.mixture, KERNELS)
    for row in range(odds.shape[0]):
        for block in range(0, odds.shape[1], TOGETHER):
            column = min(block, odds.shape[1] - TOGETHER)
            a = b = c = d = e = f = bias
            for line in range(KERNEL):
                first = (STRIDE * row + margin + line) * width + STRIDE * column + margin
                for n in range(KERNEL * DIRECTIONS):
                    weight = load16(model.kernels, (line * KERNEL * DIRECTIONS + n) * KERNELS)
                    at = first * DIRECTIONS + n
                    a += flat[np.uintp(at)] * weight
                    b += flat[np.uintp(at + apart)] * weight
                    c += flat[np.uintp(at + 2 * apart)] * weight
                    d += flat[np.uintp(at + 3 * apart)] * weight
                    e += flat[np.uintp(at + 4 * apart)] * weight
                    f += flat[np.uintp(at + 5 * apart)] * weight
            for n, sums in enumerate((a, b, c, d, e, f)):
                odds[row, column + n] = total(larger(sums, 0.0) * weights) + model.bias


@loop
def write_place_inputs(
    model: Saliency, responses: Floats, row: int, column: int, out: Floats
) -> None:
    middle = complex(STRIDE * column, STRIDE * row) + (FIELD - 1) * (0.5 + 0.5j)
    size = len(model.offsets) * DIRECTIONS
    for n in range(len(model.places)):
        sample(responses, middle + model.places[n], model.offsets, out, n * size)


@kernel
def respond(model: Saliency, picture: Picture, tile: Tile) -> Floats:
    """The responses that a tile's places depend on."""
    across, down = STRIDE * (tile.columns - 1), STRIDE * (tile.rows - 1)
    window = WindowSpec(model.density, across + FIELD, down + FIELD, model.pooling)
    centre = tile.corner + complex(across, down) * (0.5 * tile.size / model.density)
    return extract_features(picture, window, centre, complex(tile.size)).responses


@kernel
def map_saliency(model: Saliency, picture: Picture, tile: Tile) -> tuple[Floats, Votes]:
    """U over a tile, and the votes of its salient places."""
    responses = respond(model, picture, tile)
    saliency = np.empty((tile.rows, tile.columns), np.float32)
    first_pass(model, responses, saliency)
    centres, axes = np.empty(saliency.size, np.complex128), np.empty(saliency.size, np.complex128)
    strengths, levels = np.empty(saliency.size, np.float32), np.empty(saliency.size, np.float32)
    memory = np.empty(model.perceptron.memory, np.float32)
    out, count = model.perceptron.outputs, 0
    for row in range(tile.rows):
        for column in range(tile.columns):
            shortfall = model.least - saliency[row, column]
            if shortfall > 0:
                saliency[row, column] = 0.5 * LEAST_VOTE / (1 + shortfall)
                continue
            write_place_inputs(model, responses, row, column, memory)
            run(model.perceptron, memory)
            saliency[row, column] = sigmoid(memory[out] / SOFTNESS)
            if saliency[row, column] >= LEAST_VOTE:
                place = complex(column, row) * (STRIDE / model.density)
                shift = complex(memory[out + 1], memory[out + 2])
                centres[count] = tile.corner + (place + shift) * tile.size
                growth = min(max(memory[out + 3], -0.5), 0.5)
                axes[count] = cmath.exp(complex(growth, memory[out + 4])) * tile.size
                strengths[count], levels[count] = saliency[row, column], tile.level
                count += 1
    return saliency, Votes(centres[:count], axes[:count], strengths[:count], levels[:count])
