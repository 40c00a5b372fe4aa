"""Labels as bytes, and trained weights in the pipeline's 8-bit form."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.features.perceptron import TOGETHER, Perceptron
from foveate.pipeline.geometry import Floats, Pixels

LABEL_UNIT = 1 / 80  # Labels are held as bytes, in these units; responses stay under 3.2.


def as_bytes(labels: Floats) -> Pixels:
    return np.minimum(labels * (1 / LABEL_UNIT) + 0.5, 255).astype(np.uint8)


class Layer(NamedTuple):
    """(inputs, units) of weights, their biases, the usual input, and where it reads and writes."""

    weights: NDArray[np.floating]
    bias: NDArray[np.floating]
    usual: NDArray[np.floating]
    reads: int
    to: int


def pack(layers: Sequence[Layer], extras: int) -> Perceptron:
    """Round weights to 8 bits. What that does to the usual input goes into the bias."""
    blocks, stored, gains = [], [], []
    for weights, bias, usual, reads, to in layers:
        padding = -len(bias) % 16
        weights, bias = np.pad(weights, ((0, 0), (0, padding))), np.pad(bias, (0, padding))
        gain = np.abs(weights).max(axis=0, initial=0) / 127 + 1e-12
        rounded = np.round(weights / gain)
        blocks.append((reads, len(weights), to, len(bias)))
        stored.append(rounded.ravel())
        gains.append((gain, bias + usual @ (weights - rounded * gain)))
    *_, outputs, units = blocks[-1]
    return Perceptron(
        blocks=np.array(blocks, np.int32),
        weights=np.concatenate(stored).astype(np.int8),
        gains=np.hstack(gains).astype(np.float32),
        memory=outputs + units + 2 * (max(block[1] for block in blocks) + TOGETHER),
        outputs=outputs,
        extras=extras,
    )


def blank(extras: int) -> Perceptron:
    """A perceptron that answers 0, for describing inputs before there is one to feed."""
    return pack([Layer(np.zeros((0, 1)), np.zeros(1), np.zeros(0), 0, 0)], extras)
