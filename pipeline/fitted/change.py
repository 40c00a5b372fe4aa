"""Noticing, from a sparse grid of pixels, where a frame differs from the ones before it."""

import math

import numpy as np

from foveate.pipeline.geometry import Floats, Indices, Pixels
from foveate.pipeline.jit.compiler import loop

SAMPLES = 64  # Along the frame's shorter side: three across the smallest face.
LONGEST = 8 * SAMPLES
CUT_SHARE, CUT_CORRELATION = 0.3, 0.6  # After a cut more has changed, and less is alike.
LEAST_ORDER = 0.2  # Neighbouring samples that correlate less are the noise of a dark room.


def sample_spacing(height: int, width: int) -> float:
    return max(min(height, width) / SAMPLES, max(height, width) / LONGEST, 1.0)


@loop
def detect_change(pixels: Pixels, seen: Floats, frame: int, when: Indices, sums: Indices) -> bool:
    """Compare samples with `seen`, and say if this is a cut.

    A sample has changed if it and the one before it differ, which noise rarely makes them do.
    Those get this frame's number in `when`, and are counted in the summed-area table `sums`.
    """
    rows, columns = seen.shape
    channel = pixels.shape[2] // 2
    across = (pixels.shape[1] << 16) // columns
    old = new = old_square = new_square = product = beside = now = np.float64(0)
    for row in range(rows):
        y, count, differed = np.uintp((2 * row + 1) * pixels.shape[0] // (2 * rows)), 0, False
        for column in range(columns):
            x = np.uintp((2 * column + 1) * across >> 17)
            before, last, now = seen[row, column], now, np.float64(pixels[y, x, channel])
            differs = abs(now - before) > 7 + 0.08 * before  # Sensor noise grows with light.
            seen[row, column] = now if differs else before + 0.1 * (now - before)
            changed, differed = differs & differed, differs
            when[row, column] = frame if changed else when[row, column]
            count += changed
            sums[row + 1, column + 1] = sums[row, column + 1] + count
            old, new, product = old + before, new + now, product + before * now
            old_square, new_square = old_square + before * before, new_square + now * now
            beside += last * now
    variance = new_square - new * new / seen.size
    spread = (old_square - old * old / seen.size) * variance
    ordered = beside - new * new / seen.size > LEAST_ORDER * variance
    unlike = product - old * new / seen.size <= CUT_CORRELATION * math.sqrt(max(spread, 0.0))
    return bool(unlike and ordered and sums[rows, columns] > CUT_SHARE * seen.size)


@loop
def changed_part(
    when: Indices, since: int, left: int, top: int, right: int, bottom: int
) -> tuple[complex, complex]:
    """The corners, in samples, around what changed within these bounds after the frame `since`."""
    first_row, last_row, first_column, last_column = bottom, top, right, left
    for row in range(top, bottom):
        for column in range(left, right):
            if when[np.uintp(row), np.uintp(column)] > since:
                first_row, last_row = min(first_row, row), row
                first_column, last_column = min(first_column, column), max(last_column, column)
    return complex(first_column - 1, first_row), complex(last_column + 1, last_row + 1)
