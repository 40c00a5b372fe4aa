"""The loops under `paint`. Vertices are rows of x, y and opacity."""

import math

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.jit.compiler import intp, kernel, loop

Image = NDArray[np.uint8]
Floats = NDArray[np.float32]
Colour = tuple[int, int, int]
"""Blue, green and red, from 0 to 255."""

# Beyond this a coordinate is no position. It stands for NaN, which kernels cannot test for.
FAR = 1e6
# Moves the border between two segments off the pixels' centres, where rounding would decide.
TIE = 0.00137


@loop
def _blend(image: Image, row: int, column: int, colour: Colour, opacity: float) -> None:
    share = int(min(opacity, 1.0) * 256)
    for channel in range(3):
        old = np.int64(image[row, column, channel])
        image[row, column, channel] = old + (((colour[channel] - old) * share + 128) >> 8)


@loop
def _heading(vertices: Floats, index: int) -> tuple[float, float, float]:
    """A segment's unit direction and its length; all 0 where the pen is lifted."""
    if index < 0 or index + 1 >= len(vertices):
        return 0.0, 0.0, 0.0
    x, y = float(vertices[index, 0]), float(vertices[index, 1])
    dx, dy = vertices[index + 1, 0] - x, vertices[index + 1, 1] - y
    length = math.sqrt(dx * dx + dy * dy)
    if not (length > 0 and abs(x) + abs(y) + length < FAR / 2):
        return 0.0, 0.0, 0.0
    return dx / length, dy / length, length


@kernel
def stroke(image: Image, vertices: Floats, colour: Colour, radius: float) -> None:
    height, width = image.shape[:2]
    reach = radius + 0.5
    segments = len(vertices) - 1
    closed = segments > 2 and (
        abs(vertices[0, 0] - vertices[segments, 0]) + abs(vertices[0, 1] - vertices[segments, 1])
        < 0.01
    )
    here, next_one = _heading(vertices, segments - 1 if closed else -1), _heading(vertices, intp(0))
    for index in range(segments):
        (before_x, before_y, before), here = here, next_one
        next_one = _heading(vertices, 0 if closed and index == segments - 1 else index + 1)
        (ux, uy, length), (after_x, after_y, after) = here, next_one
        first, last = vertices[index, 2], vertices[index + 1, 2]
        if length == 0 or not first + last > 0:
            continue
        x0, y0 = vertices[index, 0], vertices[index, 1]
        x1, y1 = vertices[index + 1, 0], vertices[index + 1, 1]
        top, bottom = math.ceil(min(y0, y1) - reach), math.floor(max(y0, y1) + reach)
        for row in range(max(top, 0), min(bottom + 1, height)):
            left, right = min(x0, x1) - reach, max(x0, x1) + reach
            if abs(uy) > 0.01:
                middle, half = x0 + (row - y0) * ux / uy, reach / abs(uy)
                left, right = max(left, middle - half), min(right, middle + half)
            for column in range(max(math.ceil(left), 0), min(math.floor(right) + 1, width)):
                dx, dy = column - x0, row - y0
                # Neighbours part along their bisector, so that a joint is not painted twice.
                if before and dx * (ux + before_x) + dy * (uy + before_y) < TIE:
                    continue
                if after and (column - x1) * (ux + after_x) + (row - y1) * (uy + after_y) >= TIE:
                    continue
                along = min(max(dx * ux + dy * uy, 0.0), length)
                cover = reach - math.sqrt((dx - along * ux) ** 2 + (dy - along * uy) ** 2)
                if cover > 0:
                    opacity = first + (last - first) * along / length
                    _blend(image, row, column, colour, min(cover, 1.0) * opacity)


@kernel
def dots(image: Image, vertices: Floats, colour: Colour, radius: float) -> None:
    height, width = image.shape[:2]
    reach = radius + 0.5
    for index in range(len(vertices)):
        x, y, opacity = vertices[index, 0], vertices[index, 1], vertices[index, 2]
        if not (abs(x) + abs(y) < FAR / 2 and opacity > 0):
            continue
        for row in range(max(math.ceil(y - reach), 0), min(math.floor(y + reach) + 1, height)):
            for column in range(
                max(math.ceil(x - reach), 0), min(math.floor(x + reach) + 1, width)
            ):
                cover = reach - math.sqrt((column - x) ** 2 + (row - y) ** 2)
                if cover > 0:
                    _blend(image, row, column, colour, min(cover, 1.0) * opacity)


@kernel
def stamp(image: Image, mask: Image, x: int, y: int, colour: Colour, opacity: float) -> None:
    for row in range(max(y, 0), min(y + mask.shape[0], image.shape[0])):
        for column in range(max(x, 0), min(x + mask.shape[1], image.shape[1])):
            cover = mask[row - y, column - x]
            if cover > 0:
                _blend(image, row, column, colour, cover * (opacity / 255))


@kernel
def plate(
    image: Image,
    left: int,
    top: int,
    width: int,
    height: int,
    corner: float,
    colour: Colour,
    opacity: float,
) -> None:
    for row in range(max(top, 0), min(top + height, image.shape[0])):
        dy = max(corner - 0.5 - min(row - top, top + height - 1 - row), 0.0)
        for column in range(max(left, 0), min(left + width, image.shape[1])):
            cover = 1.0
            if dy > 0:
                dx = max(corner - 0.5 - min(column - left, left + width - 1 - column), 0.0)
                cover = min(max(corner + 0.5 - math.sqrt(dx * dx + dy * dy), 0.0), 1.0)
            _blend(image, row, column, colour, cover * opacity)


@kernel
def disc(image: Image, patch: Image, x: int, y: int, opacity: float) -> None:
    side = min(patch.shape[0], patch.shape[1])
    middle = (side - 1) / 2
    for row in range(max(-y, 0), min(side, image.shape[0] - y)):
        for column in range(max(-x, 0), min(side, image.shape[1] - x)):
            cover = middle + 0.5 - math.sqrt((row - middle) ** 2 + (column - middle) ** 2)
            if cover > 0:
                colour = patch[row, column, 0], patch[row, column, 1], patch[row, column, 2]
                _blend(image, row + y, column + x, colour, min(cover, 1.0) * opacity)
