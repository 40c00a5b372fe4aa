"""Logistic regression, for the few weights that need no network."""

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.geometry import Floats


def logistic(inputs: Floats, truth: NDArray[np.bool_], ridge: float = 1.0) -> Floats:
    """The weights of a logistic regression, by Newton's method; the last is the bias."""
    rows = np.column_stack([inputs, np.ones(len(inputs))])
    weights, penalty = np.zeros(rows.shape[1]), ridge * np.eye(rows.shape[1])
    for _ in range(10):
        guess = 0.5 + 0.5 * np.tanh(0.5 * rows @ weights)
        curvature = (rows.T * (guess * (1 - guess))) @ rows + penalty
        weights -= np.linalg.solve(curvature, rows.T @ (guess - truth) + penalty @ weights)
    return weights.astype(np.float32)
