"""The control representation C = SR × A: suspension and anticipation, each a set of Gaussians."""

import math
from array import array
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.geometry import Floats, Gaussian, Points, contour, length
from foveate.pipeline.jit.compiler import kernel, loop

SUSPENSION = -1.5  # Below −1, so that a region is wholly suspended around its centre too.
OUTERMOST = 20.0  # The contour line beyond which a modulation has no effect.
FEW = 256  # So many points are sooner gone through than sorted.

Modulations = NDArray[np.float64]


class Modulation(NamedTuple):
    """Multiplies saliency by 1 + gain · Gaussian, for things of a size within the given range."""

    x: float
    y: float
    xx: float
    xy: float
    yy: float
    gain: float
    smallest: float
    largest: float


def modulation(
    region: Gaussian, gain: float, smallest: float = 0.0, largest: float = 1e9
) -> Modulation:
    centre, xx, xy, yy = region
    return Modulation(centre.real, centre.imag, xx, xy, yy, gain, smallest, largest)


def as_table(modulations: Sequence[Modulation]) -> Modulations:
    width = len(Modulation._fields)
    return np.frombuffer(array("d", chain.from_iterable(modulations))).reshape(
        len(modulations), width
    )


@loop
def _factor(modulations: Modulations, n: int, point: complex, size: float) -> float:
    """What modulation n multiplies saliency by."""
    if not modulations[n, 6] <= size <= modulations[n, 7]:
        return 1.0
    centre = complex(modulations[n, 0], modulations[n, 1])
    h = contour(Gaussian(centre, modulations[n, 2], modulations[n, 3], modulations[n, 4]), point)
    return max(1 + modulations[n, 5] * math.exp(-h / 2), 0.0) if h < OUTERMOST else 1.0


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
def apply_control(modulations: Modulations, points: Points, axes: Points, saliency: Floats) -> None:
    """Multiply by C the saliency of faces at `points`, which are ordered as for `strip`."""
    for n in range(len(modulations)):
        first, last = strip(points, modulations[n, 1], math.sqrt(OUTERMOST * modulations[n, 4]))
        for m in range(first, last):
            saliency[m] *= _factor(modulations, n, points[m], length(axes[m]))


@loop
def _within(middle: float, variance: float, step: float, count: int) -> tuple[int, int]:
    """The range of a grid's elements that a modulation reaches, along one axis."""
    reach = math.sqrt(OUTERMOST * variance)
    return max(int((middle - reach) / step), 0), min(int((middle + reach) / step) + 1, count)


@kernel
def control_map(
    modulations: Modulations, corner: complex, step: float, rows: int, columns: int, size: float
) -> Floats:
    """C on the grid whose element [r, c] lies at corner + (c + i·r) · step."""
    control = np.ones((rows, columns), np.float32)
    for n in range(len(modulations)):
        top, bottom = _within(modulations[n, 1] - corner.imag, modulations[n, 4], step, rows)
        left, right = _within(modulations[n, 0] - corner.real, modulations[n, 2], step, columns)
        for row in range(top, bottom):
            for column in range(left, right):
                control[row, column] *= _factor(
                    modulations, n, corner + complex(column, row) * step, size
                )
    return control
