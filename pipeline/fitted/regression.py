"""Model knowledge: from the labels at the current points, and those points, to a correction."""

from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.filters import DIRECTIONS
from foveate.pipeline.features.labels import FeatureMap, WindowSpec, sample, to_cells
from foveate.pipeline.features.perceptron import Perceptron, run
from foveate.pipeline.geometry import Floats, Indices, Points
from foveate.pipeline.jit.compiler import kernel, loop


class Regressor(NamedTuple):
    """Attributes:
    labelled: the points whose labels it reads, sampled at `offsets`.
    moved: the points whose positions it reads and corrects.
    usual, gain: a position enters as (position − usual) × gain, in the window's cells.
    """

    labelled: Indices
    offsets: Points
    moved: Indices
    usual: Points
    gain: float
    perceptron: Perceptron


class Refiner(NamedTuple):
    """A window, and the two regressors that correct some points in it, one after the other."""

    window: WindowSpec
    first: Regressor
    second: Regressor


@loop
def write_inputs(regressor: Regressor, features: FeatureMap, shape: Points, memory: Floats) -> None:
    """Write the perceptron's inputs."""
    size = len(regressor.offsets) * DIRECTIONS
    for n in range(len(regressor.labelled)):
        point = to_cells(features, shape[regressor.labelled[n]])
        sample(features.responses, point, regressor.offsets, memory, n * size)
    for n in range(len(regressor.moved)):
        position = to_cells(features, shape[regressor.moved[n]]) - regressor.usual[n]
        memory[regressor.perceptron.extras + 2 * n] = position.real * regressor.gain
        memory[regressor.perceptron.extras + 2 * n + 1] = position.imag * regressor.gain


@kernel
def evaluate(regressor: Regressor, features: FeatureMap, shape: Points) -> Floats:
    """The perceptron's whole memory: the labels at its start, and the outputs further on."""
    memory = np.empty(regressor.perceptron.memory, np.float32)
    write_inputs(regressor, features, shape, memory)
    run(regressor.perceptron, memory)
    return memory


@kernel
def correct(regressor: Regressor, features: FeatureMap, shape: Points) -> None:
    """Move a shape's points, in place; the outputs are (x, y) of each in cells."""
    memory = evaluate(regressor, features, shape)
    for n in range(len(regressor.moved)):
        at = regressor.perceptron.outputs + 2 * n
        shape[regressor.moved[n]] += features.axis * complex(memory[at], memory[at + 1])
