"""Training what tells one face from another within a video: a linear discriminant on the check's
first layer, blind to light and, as far as can be, to pose and expression."""

from collections.abc import Sequence

import numpy as np

from foveate.pipeline.features.perceptron import LOCAL, Perceptron
from foveate.pipeline.fitted.regression import Regressor, evaluate
from foveate.pipeline.fitted.shape_model import ShapeModel, face_features
from foveate.pipeline.geometry import Floats, Points
from training.cascade import WINDOWS, Cascade
from training.packing import Layer, pack
from training.shapes import normalised

DIMENSIONS = 192
POSE_WEIGHT = 30  # All pictures of a person share one pose, so its part is added to their spread.
RIDGE = 0.3
GAPS = [62, 72, 48], [66, 73, 54]  # Between the lips, the lids, and the mouth's corners.


def _pose_terms(model: ShapeModel, shapes: Sequence[Points]) -> Floats:
    """An orthonormal basis, over the rows, of pose and expression."""
    own = np.array([normalised(model, shape) for shape in shapes])
    modes = ((own - model.mean) @ model.modes.conj().T).real
    products = [modes[:, n] * modes[:, m] for n in range(3) for m in range(n + 1)]
    terms = np.column_stack([modes, np.abs(own[:, GAPS[0]] - own[:, GAPS[1]]), *products])
    return np.linalg.qr(terms - terms.mean(axis=0))[0].astype(np.float32)


def train_embedding(cascade: Cascade, placed: Sequence[Points], reader: Regressor) -> Perceptron:
    """`placed` has a fitted shape for each of the cascade's cases, and `reader` is the check."""
    check = reader.perceptron
    first, count = int(check.blocks[0, 2]), LOCAL * len(reader.labelled)
    half = zip(cascade.cases[: len(cascade.cases) // 2], placed, strict=False)
    clear = [(case, shape) for case, shape in half if case.size >= 16 and case.hidden.mean() < 0.2]
    rows = np.empty((len(clear), count), np.float32)
    for row, (case, shape) in zip(rows, clear, strict=True):
        features = face_features(cascade.shapes, WINDOWS["face"], case.picture, shape)
        row[:] = evaluate(reader, features, shape)[first : first + count]
    rows -= (usual := rows.mean(axis=0))

    people = [case.person for case, _ in clear]
    _, person, pictures = np.unique(people, return_inverse=True, return_counts=True)
    sums = np.zeros((len(pictures), count), np.float32)
    np.add.at(sums, person, rows)
    between = (sums.T / pictures) @ sums / len(rows)
    within = rows.T @ rows / len(rows) - between
    posed = _pose_terms(cascade.shapes, [shape for _, shape in clear]).T @ rows
    spread = within + POSE_WEIGHT * posed.T @ posed / len(rows)
    spread += RIDGE * np.trace(within) / count * np.eye(count)
    whiten = np.linalg.inv(np.linalg.cholesky(spread))
    powers, directions = np.linalg.eigh(whiten @ between @ whiten.T)
    weights = (whiten.T @ (directions / np.sqrt(1 + powers)))[:, -DIMENSIONS:]
    to = check.outputs + int(check.blocks[-1, 3])
    return pack([Layer(weights, -usual @ weights, usual, first, to)], check.extras)
