"""Training one regressor of the cascade."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from jax import Array

from foveate.pipeline.features.filters import DIRECTIONS
from foveate.pipeline.features.labels import FeatureMap, grid
from foveate.pipeline.features.perceptron import LOCAL
from foveate.pipeline.fitted.regression import Regressor, write_inputs
from foveate.pipeline.geometry import Indices, Points
from foveate.pipeline.landmarks import POINTS
from training.cases import Case
from training.losses import smooth_distance
from training.network import Inputs, Network
from training.packing import as_bytes, blank

SMOOTH_WITHIN = 0.1  # The loss is a distance, rounded off within this share of the usual error.

IMPORTANCE = np.ones(len(POINTS), np.float32)
IMPORTANCE[:17], IMPORTANCE[17:27] = 0.5, 0.7
IMPORTANCE[[30, 36, 39, 42, 45, 48, 51, 54, 57, 68, 69]] = 2


class RegressorSpec(NamedTuple):
    """A regressor before fitting: labels of side × side samples, and the hidden layers."""

    labelled: Indices
    side: int
    step: float
    moved: Indices
    hidden: tuple[int, ...]
    epochs: float


class Estimate(NamedTuple):
    """A shape to be corrected, and the window in which to do it."""

    case: Case
    features: FeatureMap
    shape: Points


class InputRows:
    """Gathers a regressor's inputs, row by row."""

    def __init__(self, spec: RegressorSpec, most: int) -> None:
        offsets, moved = grid(spec.side, spec.step), len(spec.moved)
        labels = (len(spec.labelled), len(offsets) * DIRECTIONS)
        self.size = labels[0] * labels[1]
        self.regressor = Regressor(
            spec.labelled, offsets, spec.moved, np.zeros(moved, complex), 1.0, blank(self.size)
        )
        self.memory = np.empty(self.size + 2 * moved, np.float32)
        self.labels = np.empty((most, *labels), np.uint8)
        self.positions = np.empty((most, 2 * moved), np.float32)
        self.count = 0

    def add(self, features: FeatureMap, shape: Points) -> None:
        write_inputs(self.regressor, features, shape, self.memory)
        self.labels[self.count].reshape(-1)[:] = as_bytes(self.memory[: self.size])
        self.positions[self.count] = self.memory[self.size :]
        self.count += 1

    def finish(self) -> tuple[Regressor, Inputs]:
        """The regressor, still without a perceptron, and the inputs as it will give them."""
        positions = self.positions[: self.count].copy()
        usual = positions.mean(axis=0, dtype=np.float64)
        positions -= usual
        gain = 0.7 / max(float(positions.std()), 0.5)  # The very first start is always the mean.
        regressor = self.regressor._replace(usual=usual.view(np.complex128), gain=gain)
        return regressor, Inputs(self.labels[: self.count], positions * gain)


def train_regressor(
    spec: RegressorSpec, estimates: Iterable[Estimate], count: int, seed: int
) -> Regressor:
    gathered = InputRows(spec, count)
    wanted = np.empty((count, len(spec.moved)), np.complex64)
    weights = np.empty((count, len(spec.moved)), np.float32)
    for row, (case, features, shape) in zip(range(count), estimates, strict=False):
        gathered.add(features, shape)
        wanted[row] = (case.shape - shape)[spec.moved] / features.axis
        weights[row] = (IMPORTANCE * (1 - 0.5 * case.hidden))[spec.moved]
    regressor, inputs = gathered.finish()
    unit = float(np.median(np.abs(wanted)))
    wanted /= unit

    network = Network(inputs, LOCAL, (*spec.hidden, 2 * len(spec.moved)), seed)
    network.train(inputs, _loss, (wanted.view(np.float32), weights), spec.epochs)
    return regressor._replace(perceptron=network.packed(unit))


def _loss(outputs: Array, wanted: Array, weights: Array) -> Array:
    return (weights * smooth_distance(outputs - wanted, SMOOTH_WITHIN)).sum()
