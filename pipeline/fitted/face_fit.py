"""Placing the whole face's points, and the check that it is a face."""

from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.labels import FeatureMap
from foveate.pipeline.features.perceptron import Perceptron, run
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.fitted.regression import Refiner, Regressor, correct, write_inputs
from foveate.pipeline.fitted.shape_model import ShapeModel, face_features
from foveate.pipeline.geometry import Floats, Points
from foveate.pipeline.jit.compiler import kernel
from foveate.pipeline.jit.held import Held


class FaceModel(NamedTuple):
    """`check` gives the numbers of a `Check`, and `embedder` goes on from the same memory."""

    points: Refiner
    check: Regressor
    embedder: Perceptron


class Check(NamedTuple):
    """Attributes:
    evidence: the log-odds of a face.
    hidden: for each point, the log-odds that something covers it.
    errors: for each point, the log of its likely error in eye distances.
    depth: for each point, in eye distances.
    embedding: what sets this face apart from others, of unit length.
    """

    evidence: float
    hidden: Floats
    errors: Floats
    depth: Floats
    embedding: Floats


@kernel
def _embed(embedder: Perceptron, memory: Floats) -> Floats:
    run(embedder, memory)
    first, square = embedder.outputs, np.float32(1e-9)
    end = first + embedder.blocks[0, 3]
    for n in range(first, end):
        square += memory[n] * memory[n]
    for n in range(first, end):
        memory[n] *= np.float32(1) / np.sqrt(square)
    return memory[first:end]


@kernel
def place_face(refiner: Refiner, shapes: ShapeModel, picture: Picture, shape: Points) -> FeatureMap:
    """Correct the whole face's points, in place, and give the window that they were placed in."""
    features = face_features(shapes, refiner.window, picture, shape)
    correct(refiner.first, features, shape)
    correct(refiner.second, features, shape)
    return features


@kernel
def fit_face(held: Held[FaceModel], shapes: ShapeModel, picture: Picture, shape: Points) -> Check:
    """Place the whole face's points, and check that it is a face."""
    model = held.value
    features = place_face(model.points, shapes, picture, shape)
    memory = np.empty(max(model.check.perceptron.memory, model.embedder.memory), np.float32)
    write_inputs(model.check, features, shape, memory)
    run(model.check.perceptron, memory)
    at, count = model.check.perceptron.outputs + 1, len(shape)
    hidden, errors = memory[at : at + count], memory[at + count : at + 2 * count]
    depth = memory[at + 2 * count : at + 3 * count]
    return Check(np.float64(memory[at - 1]), hidden, errors, depth, _embed(model.embedder, memory))
