"""The facial regions on which the eye graph is asked its question: is this an eye?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foveate.pipeline.geometry import Gaussian, Points
from foveate.pipeline.paper.scanpath import PARTS
from foveate.pipeline.paper.sequential import IRISES, own_frame
from foveate.pipeline.structure.shape import numbers

OTHERS = (
    *PARTS.values(),
    numbers("right_brow_2", "right_brow_3"),
    numbers("left_brow_2", "left_brow_3"),
    numbers("right_jaw_1"),  # Beside the ears.
    numbers("left_jaw_1"),
    numbers("chin"),
)
MISPLACED = 0.04  # The deviation of a region's centre from the true one, in eye distances.
WIDTH, HEIGHT = 0.08, 0.05  # A region's own deviations.
ON_THE_EYE = 0.1  # A rigid start has succeeded if its iris is this near to the true one.


class Region(NamedTuple):
    """`iris` is where the iris of an eye region truly lies, and None for any other region."""

    extent: Gaussian
    iris: complex | None


def facial_regions(shape: Points, rng: np.random.Generator) -> Iterator[Region]:
    """Both eyes; then nose, mouth, both brows, both ears and the chin."""
    size = abs(own_frame(shape)[1])
    for n, points in enumerate((*IRISES[:, None], *OTHERS)):
        centre = complex(shape[points].mean())
        moved = centre + complex(*rng.normal(0, MISPLACED * size, 2))
        extent = Gaussian(moved, (WIDTH * size) ** 2, 0.0, (HEIGHT * size) ** 2)
        yield Region(extent, centre if n < len(IRISES) else None)


def lies_on_an_eye(iris: complex, shape: Points) -> bool:
    return bool(np.abs(shape[IRISES] - iris).min() <= ON_THE_EYE * abs(own_frame(shape)[1]))
