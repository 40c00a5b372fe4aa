"""The shape model: the mean of a face's points, and the ways in which they mostly vary."""

from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.labels import FeatureMap, WindowSpec, extract_features
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.geometry import Floats, Points, align, dot, inverse
from foveate.pipeline.jit.compiler import kernel

CHIN_ROOM = 0.2j  # In eye distances: a face reaches further below its centre than above.


class ShapeModel(NamedTuple):
    """Attributes:
    mean: with an eye distance of 1, around the face's centre.
    weights: each point's weight in aligning a shape with the mean.
    modes: (modes, points), orthonormal: head pose and the broadest expressions.
    """

    mean: Points
    weights: Floats
    modes: Points


@kernel
def simplified(model: ShapeModel, shape: Points) -> Points:
    """The nearest shape that the modes can make: no detail of one frame sticks to the next."""
    axis, origin = align(model.mean, shape, model.weights)
    back = inverse(axis)
    simple = np.empty(len(shape), np.complex128)
    for n in range(len(shape)):
        simple[n] = origin + axis * model.mean[n]
    for mode in range(len(model.modes)):
        amount = 0.0
        for n in range(len(shape)):
            amount += dot((shape[n] - origin) * back - model.mean[n], model.modes[mode, n])
        for n in range(len(shape)):
            simple[n] += axis * amount * model.modes[mode, n]
    return simple


@kernel
def face_features(
    model: ShapeModel, window: WindowSpec, picture: Picture, shape: Points
) -> FeatureMap:
    axis, origin = align(model.mean, shape, model.weights)
    return extract_features(picture, window, origin + CHIN_ROOM * axis, axis)
