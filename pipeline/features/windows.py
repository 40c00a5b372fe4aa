"""Cutting a turned and scaled grey window from a frame, touching no other pixel of it."""

import math
from typing import NamedTuple

import numpy as np

from foveate.pipeline.geometry import Floats, Pixels, length
from foveate.pipeline.jit.compiler import kernel, loop
from foveate.pipeline.jit.simd import (
    gather_pairs,
    larger,
    load16,
    load_pairs,
    load_triples,
    prefetch,
    smaller,
    store,
    whole,
)

BLUE, GREEN, RED = 0.114, 0.587, 0.299
LONGEST_STEP = 1.7  # Bilinear sampling aliases beyond this, so larger steps average boxes first.
ROWS_OF_A_BOX = 2  # More rows would cost time in proportion, and remove little more noise.
LANE_NUMBERS = np.arange(16, dtype=np.float32)


class Picture(NamedTuple):
    """A frame as (height, width, 1 or 3), C-contiguous and read-only.

    In a mirrored one, the point (x, y) stands for the frame's (−x, y).
    """

    pixels: Pixels
    mirrored: bool


def as_picture(frame: Pixels) -> Picture:
    """Check what a caller handed in, and give it the one form that kernels are compiled for."""
    if not isinstance(frame, np.ndarray):
        raise TypeError(f"a frame must be a NumPy array, not {type(frame).__name__}")
    if frame.dtype != np.uint8:
        raise TypeError(f"a frame must be uint8 (0 to 255), not {frame.dtype}")
    channels = frame.shape[2] if frame.ndim == 3 else 1
    if frame.ndim not in (2, 3) or channels not in (1, 3, 4):
        raise ValueError(
            f"a frame must be grey (height, width) or BGR (height, width, 3), not {frame.shape}"
        )
    if frame.size == 0:
        raise ValueError(f"the frame is empty: its shape is {frame.shape}")
    pixels = np.ascontiguousarray(frame[:, :, :3] if frame.ndim == 3 else frame[:, :, None])
    pixels.flags.writeable = False
    return Picture(pixels, False)


@loop
def _add_grey(pixels: Pixels, y: int, left: int, count: int, ahead: int, line: Floats) -> None:
    """Add `count` pixels of row y to a line; past the frame's edge its last pixel repeats.

    The row that lies `ahead` of it is fetched meanwhile: no processor foresees such a stride.
    """
    width, channels = pixels.shape[1:]
    start = (y * width + left) * channels
    done = 0
    while done < count and left + done + 16 <= width:
        prefetch(pixels, start + (ahead * width + done) * channels)
        if channels == 3:
            blue, green, red = load_triples(pixels, start + 3 * done)
            grey = BLUE * blue + GREEN * green + RED * red
        else:
            grey = load16(pixels, start + done)
        store(line, done, load16(line, done) + grey)
        done += 16
    for rest in range(done, count):
        x = min(left + rest, width - 1)
        line[rest] += (
            BLUE * pixels[y, x, 0]
            + GREEN * pixels[y, x, channels // 2]
            + RED * pixels[y, x, channels - 1]
        )


@loop
def _average_boxes(
    pixels: Pixels, left: int, top: int, box: int, columns: int, line: Floats, patch: Floats
) -> None:
    """Fill a patch with the means of box × box squares, from box number (left, top) on."""
    rows = min(box, ROWS_OF_A_BOX)
    for row in range(patch.shape[0]):
        for n in range(len(line)):
            line[n] = 0
        for n in range(rows):
            y = (top + row) * box + (2 * n + 1) * box // (2 * rows)
            _add_grey(pixels, min(y, pixels.shape[0] - 1), left * box, columns * box, 2 * box, line)
        count = columns * box
        while count > columns:
            count //= 2
            for n in range(0, count, 16):
                even, odd = load_pairs(line, 2 * n)
                store(line, n, even + odd)
        for n in range(0, columns, 16):
            store(patch, row * patch.shape[1] + n, load16(line, n) * (1 / (rows * box)))


@loop
def _resample(
    patch: Floats, columns: int, origin: complex, across: complex, down: complex, out: Floats
) -> None:
    """out[r, c] = patch at origin + c · across + r · down, bilinearly; its edge repeats."""
    stride, lanes = patch.shape[1], load16(LANE_NUMBERS, 0)
    for row in range(out.shape[0]):
        for block in range(0, out.shape[1], 16):
            column = min(block, out.shape[1] - 16)
            start = origin + row * down + column * across
            x = smaller(larger(start.real + lanes * across.real, 0.0), columns - 1.01)
            y = smaller(larger(start.imag + lanes * across.imag, 0.0), patch.shape[0] - 1.01)
            left, top = whole(x), whole(y)
            a, b = gather_pairs(patch, 0, top * stride + left)
            c, d = gather_pairs(patch, stride, top * stride + left)
            upper, lower = a + (b - a) * (x - left), c + (d - c) * (x - left)
            store(out, row * out.shape[1] + column, upper + (lower - upper) * (y - top))


@loop
def _span(start: float, across: float, down: float, boxes: int) -> tuple[int, int]:
    """The first box and the number of boxes that a window covers along one of the frame's axes."""
    first = min(max(math.floor(start + min(across, 0.0) + min(down, 0.0)), 0), boxes - 1)
    last = min(math.floor(start + max(across, 0.0) + max(down, 0.0)) + 1, boxes - 1)
    return first, max(last - first + 1, 2)


@kernel
def warp(picture: Picture, origin: complex, step: complex, height: int, width: int) -> Floats:
    """The grey window whose pixel [r, c] lies at origin + (c + i·r) · step.

    It must be 16 pixels wide or more, and have fewer than a million.
    """
    across, down = step, 1j * step
    if picture.mirrored:
        origin, across, down = -origin.conjugate(), -across.conjugate(), -down.conjugate()
    frame_height, frame_width = picture.pixels.shape[:2]
    box = 1
    while box * LONGEST_STEP < length(step) and box < max(frame_height, frame_width):
        box *= 2
    origin = (origin - (box - 1) * (0.5 + 0.5j)) * (1 / box)
    across, down = across * (1 / box), down * (1 / box)
    wide, high = across * (width - 1), down * (height - 1)
    left, columns = _span(origin.real, wide.real, high.real, (frame_width + box - 1) // box)
    top, rows = _span(origin.imag, wide.imag, high.imag, (frame_height + box - 1) // box)
    patch = np.empty((rows, (columns + 15) // 16 * 16), np.float32)
    line = np.empty(columns * box + 32, np.float32)
    _average_boxes(picture.pixels, left, top, box, columns, line, patch)
    window = np.empty((height, width), np.float32)
    _resample(patch, columns, origin - complex(left, top), across, down, window)
    return window
