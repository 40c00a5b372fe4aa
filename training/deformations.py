"""Smooth deformations of a face, so that regressors follow edges and not only their priors."""

from collections.abc import Callable

import cv2
import numpy as np

from foveate.pipeline.geometry import Floats, Points
from foveate.pipeline.landmarks import INDEX
from training.camera import Rng

Field = Callable[[Points], Points]
"""From places in the deformed picture to the offsets at which the plain one is read."""
GRID = 40  # The field is computed on so many places a side, and interpolated between them.


def random_deformation(rng: Rng, shape: Points, size: float) -> Field:
    """Some bumps, a wider or narrower mouth and, if it is open, perhaps a dropped jaw."""
    centres = rng.choice(shape[:72], 7)
    widths = size * rng.uniform(0.2, 0.6, 7)
    bumps = widths * rng.normal(0, 0.09, (7, 2)).dot([1, 1j])
    upper, lower = shape[[INDEX["upper_lip_inside"], INDEX["lower_lip_inside"]]]
    gap = abs(lower - upper)
    drop = gap * rng.uniform(0, 1.3) if gap > 0.14 * size and rng.random() < 0.6 else 0.0
    squeeze = float(np.clip(rng.normal(0.2 * bool(drop), 0.18), -0.3, 0.6))

    def field(places: Points) -> Points:
        # No matrix product: a threaded OpenBLAS can hang when two threads call it at once.
        bells = np.exp(-0.5 * np.abs((places[:, None] - centres) / widths) ** 2)
        offsets = (bells * bumps).sum(axis=1)
        from_mouth = places - (upper + lower) / 2
        offsets += squeeze * from_mouth.real * np.exp(-2 * np.abs(from_mouth / size) ** 2)
        # Beside the mouth the stretch spreads up and down the cheeks.
        spread = (gap + drop + 1e-6) * (1 + 4 * (from_mouth.real / size) ** 2)
        below = ((places - upper).imag - (gap + drop) / 2 - 0.1 * gap) / spread
        return offsets - 1j * drop * np.clip(below + 0.5, 0, 1)

    return field


def deformed(field: Field, shape: Points) -> Points:
    moved = shape
    for _ in range(12):
        moved = shape - field(moved)
    return moved


def reading_places(field: Field, side: int, back: Floats) -> Floats:
    """For `cv2.remap`: where each pixel reads a picture that the 2 × 3 matrix `back` leads to."""
    line = (np.arange(GRID) + 0.5) * side / GRID - 0.5
    places = (line + 1j * line[:, None]).ravel()
    offsets = field(places).astype(np.complex64).view(np.float32).reshape(GRID, GRID, 2)
    where = np.asarray(cv2.resize(offsets, (side, side)), np.float32)
    where[..., 0] += np.arange(side, dtype=np.float32)
    where[..., 1] += np.arange(side, dtype=np.float32)[:, None]
    return np.asarray(cv2.transform(where, back), np.float32)
