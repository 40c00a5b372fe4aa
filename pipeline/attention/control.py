"""The control representation C = SR × A: suspension and anticipation, each a set of Gaussians."""

import math
from array import array
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.compiled import kernel, loop
from foveate.pipeline.geometry import Floats, Gaussian, Points, contour, length

SUSPENSION = -1.5  # Below −1, so that a region is wholly suspended around its centre too.
OUTERMOST = 20.0  # The contour line beyond which a mark has no effect.
FEW = 256  # So many points are sooner gone through than sorted.

Marks = NDArray[np.float64]


class Mark(NamedTuple):
    """Multiplies saliency by 1 + gain · Gaussian, for things of a size within the given range."""

    x: float
    y: float
    xx: float
    xy: float
    yy: float
    gain: float
    smallest: float
    largest: float


def mark(region: Gaussian, gain: float, smallest: float = 0.0, largest: float = 1e9) -> Mark:
    centre, xx, xy, yy = region
    return Mark(centre.real, centre.imag, xx, xy, yy, gain, smallest, largest)


def as_marks(marks: Sequence[Mark]) -> Marks:
    width = len(Mark._fields)
    return np.frombuffer(array("d", chain.from_iterable(marks))).reshape(len(marks), width)


@loop
def _factor(marks: Marks, n: int, point: complex, size: float) -> float:
    """What mark n multiplies saliency by."""
    if not marks[n, 6] <= size <= marks[n, 7]:
        return 1.0
    centre = complex(marks[n, 0], marks[n, 1])
    h = contour(Gaussian(centre, marks[n, 2], marks[n, 3], marks[n, 4]), point)
    return max(1 + marks[n, 5] * math.exp(-h / 2), 0.0) if h < OUTERMOST else 1.0


@loop
def _first_below(points: Points, y: float) -> int:
    """Of points that run from the top down, the number of the first at or below a height."""
    low, high = 0, len(points)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if points[middle].imag < y else (low, middle)
    return low


@loop
def strip(points: Points, y: float, reach: float) -> tuple[int, int]:
    """A range of points that holds all within `reach` of a height.

    More than FEW points must run from the top down.
    """
    if len(points) <= FEW:
        return 0, len(points)
    return _first_below(points, y - reach), _first_below(points, y + reach)


@loop
def apply_control(marks: Marks, points: Points, axes: Points, saliency: Floats) -> None:
    """Multiply by C the saliency of faces at `points`, which are ordered as for `strip`."""
    for n in range(len(marks)):
        first, last = strip(points, marks[n, 1], math.sqrt(OUTERMOST * marks[n, 4]))
        for m in range(first, last):
            saliency[m] *= _factor(marks, n, points[m], length(axes[m]))


@loop
def _within(middle: float, variance: float, step: float, count: int) -> tuple[int, int]:
    """The range of a grid's elements that a mark reaches, along one axis."""
    reach = math.sqrt(OUTERMOST * variance)
    return max(int((middle - reach) / step), 0), min(int((middle + reach) / step) + 1, count)


@kernel
def control_map(
    marks: Marks, corner: complex, step: float, rows: int, columns: int, size: float
) -> Floats:
    """C on the grid whose element [r, c] lies at corner + (c + i·r) · step."""
    control = np.ones((rows, columns), np.float32)
    for n in range(len(marks)):
        top, bottom = _within(marks[n, 1] - corner.imag, marks[n, 4], step, rows)
        left, right = _within(marks[n, 0] - corner.real, marks[n, 2], step, columns)
        for row in range(top, bottom):
            for column in range(left, right):
                control[row, column] *= _factor(
                    marks, n, corner + complex(column, row) * step, size
                )
    return control
