"""A small perceptron over labels, with 8-bit weights.

Its first layer sees each label on its own; the later ones see all that comes out of it, and any
inputs that follow the labels. Every layer but the last is rectified.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.geometry import Floats, Indices
from foveate.pipeline.jit.compiler import intp, loop
from foveate.pipeline.jit.simd import larger, load16, store, zeros16

LOCAL = 32  # The first layer's units for each label.
TOGETHER = 4  # Inputs that a later layer adds in one pass over its units.

Weights = NDArray[np.int8]


class Perceptron(NamedTuple):
    """Blocks of units, each reading one stretch of a memory and writing another.

    Attributes:
        blocks: (blocks, 4): where it reads, how many inputs (even), where it writes, and how many
            units (in sixteens). One for each label comes first, then one for each later layer.
        weights: each block's (inputs, units) in turn.
        gains: (2, units of all blocks): what a unit's sum is multiplied by, and then its bias.
        memory: the floats that `run` needs. The labels stand at its start, and after the outputs
            comes room for the inputs of any later layer and `TOGETHER` more, twice.
        outputs: where the outputs start in the memory.
        extras: where the inputs that follow the labels are to be put.
    """

    blocks: Indices
    weights: Weights
    gains: Floats
    memory: int
    outputs: int
    extras: int


@loop
def _sum_label(weights: Weights, at: int, memory: Floats, reads: int, count: int, to: int) -> None:
    # Four sums keep the multipliers busy while each waits for its last result.
    low, high, next_low, next_high = zeros16(), zeros16(), zeros16(), zeros16()
    for n in range(reads, reads + count, 2):
        one, other = memory[np.uintp(n)], memory[np.uintp(n + 1)]
        low += one * load16(weights, at)
        high += one * load16(weights, at + 16)
        next_low += other * load16(weights, at + 32)
        next_high += other * load16(weights, at + 48)
        at += 2 * LOCAL
    store(memory, to, low + next_low)
    store(memory, to + 16, high + next_high)


@loop
def _list_active(memory: Floats, reads: int, count: int, scratch: int) -> int:
    """Write (value, number) of each input that is not 0 into `scratch`. Give where they end."""
    end = scratch
    for n in range(count):
        value = memory[np.uintp(reads + n)]
        memory[np.uintp(end)], memory[np.uintp(end + 1)] = value, np.int32(n)
        end += 2 * (value != 0)
    for n in range(2 * TOGETHER):
        memory[end + n] = 0
    return end


@loop
def _sum_active(
    weights: Weights, at: int, memory: Floats, scratch: int, end: int, to: int, units: int
) -> None:
    """Most rectified inputs are 0, and their weights are never fetched."""
    for unit in range(0, units, 16):
        store(memory, to + unit, zeros16())
    for n in range(scratch, end, 2 * TOGETHER):
        a, a_at = memory[np.uintp(n)], at + int(memory[np.uintp(n + 1)]) * units
        b, b_at = memory[np.uintp(n + 2)], at + int(memory[np.uintp(n + 3)]) * units
        c, c_at = memory[np.uintp(n + 4)], at + int(memory[np.uintp(n + 5)]) * units
        d, d_at = memory[np.uintp(n + 6)], at + int(memory[np.uintp(n + 7)]) * units
        for unit in range(0, units, 16):
            summed = a * load16(weights, a_at + unit) + b * load16(weights, b_at + unit)
            summed += c * load16(weights, c_at + unit) + d * load16(weights, d_at + unit)
            store(memory, to + unit, load16(memory, to + unit) + summed)


@loop
def run(perceptron: Perceptron, memory: Floats) -> None:
    blocks, weights, gains = perceptron.blocks, perceptron.weights, perceptron.gains
    at, gain, last = intp(0), 0, len(blocks) - 1
    scratch = perceptron.outputs + blocks[last, 3]
    for block in range(len(blocks)):
        reads, count = intp(blocks[block, 0]), intp(blocks[block, 1])
        to, units = intp(blocks[block, 2]), intp(blocks[block, 3])
        if block < last and reads < blocks[0, 2]:
            _sum_label(weights, at, memory, reads, count, to)
        else:
            end = _list_active(memory, reads, count, scratch)
            _sum_active(weights, at, memory, scratch, end, to, units)
        for unit in range(0, units, 16):
            summed = load16(memory, to + unit) * load16(gains, gain + unit)
            summed += load16(gains, gains.shape[1] + gain + unit)
            store(memory, to + unit, summed if block == last else larger(summed, 0.0))
        at, gain = at + count * units, gain + units
