"""Training the shape model, and drawing wrong shapes for the regressors to correct."""

from collections.abc import Sequence

import numpy as np

from foveate.pipeline.fitted.shape_model import ShapeModel
from foveate.pipeline.geometry import Points, align
from foveate.pipeline.landmarks import POINTS
from training.camera import Rng
from training.cases import Case
from training.context import Context

MODES = 8
EYES_ABOVE_CENTRE = 0.4j


def normalised(model: ShapeModel, shape: Points) -> Points:
    axis, origin = align(model.mean, shape, model.weights)
    return (shape - origin) / axis


def train_shape_model(context: Context) -> ShapeModel:
    cases = context.pictures.cases
    weights = np.ones(len(POINTS), np.float32)
    weights[:17] = 0.25  # The outline is uncertain, and swings far when the head turns.
    weights[48:68] = 0.6
    model = ShapeModel(cases[0].shape, weights, np.zeros((0, len(POINTS)), np.complex128))
    for _ in range(3):
        shapes = np.array([normalised(model, case.shape) for case in cases[:20_000]])
        right, left = shapes.mean(axis=0)[[36, 42, 39, 45]].reshape(2, 2).mean(axis=0)
        shapes = (shapes - (right + left) / 2) / (left - right) - EYES_ABOVE_CENTRE
        model = model._replace(mean=shapes.mean(axis=0))
    _, vectors = np.linalg.eigh(np.cov(shapes.view(np.float64).T))
    modes = np.ascontiguousarray(vectors.T[::-1][:MODES]).view(np.complex128)
    return model._replace(modes=modes)


class Jitter:
    """Moves shapes as a whole, and deforms them as faces differ from one another."""

    def __init__(self, model: ShapeModel, cases: Sequence[Case], seed: int) -> None:
        self.model = model
        self.rng: Rng = np.random.default_rng(seed)
        self.differences = [normalised(model, case.shape) - model.mean for case in cases[:10_000]]

    def __call__(self, shape: Points, shift: float, turn: float, deform: float) -> Points:
        """Each is a deviation: `shift` in eye distances, `turn` in radians and log of scale."""
        axis, origin = align(self.model.mean, shape, self.model.weights)
        x, y, scale, roll, amount = self.rng.standard_normal(5).tolist()
        difference = self.differences[int(self.rng.random() * len(self.differences))]
        deformed = shape - origin + (axis * amount * deform) * difference
        twist = np.exp(complex(0.7 * scale, roll) * turn)
        return deformed * twist + (origin + axis * complex(x, y) * shift)
