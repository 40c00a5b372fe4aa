"""The search for newcomers, spread over time: a quota of tiles, changed ones first.

Time is counted in ticks. A frame of ordinary video is one, and one of slower video is several.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.attention.control import Modulations
from foveate.pipeline.fitted.change import changed_part, detect_change, sample_spacing
from foveate.pipeline.fitted.pyramid import near_size
from foveate.pipeline.fitted.saliency import FIELD, STRIDE, TOGETHER, Tile
from foveate.pipeline.geometry import Indices, Pixels
from foveate.pipeline.jit.compiler import loop

NEAR_PERIOD, FAR_PERIOD = 4, 17  # Ticks within which what changed in a tile is searched.
STILL = 12  # The whole of a tile comes round this many times more rarely.
ANTICIPATED = 3  # And a place where a face was lost this many times more often.
SPARE = 1.1  # The quota over the bare need, since tiles do not divide evenly among frames.
AROUND = 0.7  # In eye distances: how far from what changed a newcomer's centre may lie.
LAST_TICK = 2**31 - 2**10  # Ticks are numbered in 32 bits, and begin again here.
GOLDEN = 0.618  # Its multiples spread the tiles' turns evenly.

# The columns of the table of tiles: bounds in samples; the tile; the ticks since any of it, and
# all of it, was searched; how much has changed since; and how soon it should be searched.
LEFT, TOP, RIGHT, BOTTOM, X, Y, SIZE, STEP, ROWS, COLUMNS, PERIOD = range(11)
AGE, WHOLE_AGE, CHANGED, URGENCY = range(11, 15)
Table = NDArray[np.float64]


@loop
def _cells(rows: float, columns: float) -> float:
    return (STRIDE * rows + FIELD) * (STRIDE * columns + FIELD)


@loop
def _rank(
    table: Table,
    tick: int,
    ticks: int,
    when: Indices,
    sums: Indices,
    modulations: Modulations,
    spacing: float,
) -> None:
    """Age each tile by so many ticks, and work out its urgency: it is due from 1 on."""
    for n in range(len(table)):
        left, top = int(table[n, LEFT]), int(table[n, TOP])
        right, bottom = int(table[n, RIGHT]), int(table[n, BOTTOM])
        changed = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        table[n, CHANGED] += changed / max(0.2 * (table[n, SIZE] / spacing) ** 2, 1.0)
        table[n, AGE] += ticks
        table[n, WHOLE_AGE] += ticks
        priority = 1.0 if table[n, CHANGED] >= 1 else 0.0
        for m in range(len(modulations)):
            x, y = int(modulations[m, 0] / spacing), int(modulations[m, 1] / spacing)
            inside = left <= x < right and top <= y < bottom
            if (
                modulations[m, 5] > 0
                and inside
                and modulations[m, 6] <= table[n, SIZE] <= modulations[m, 7]
            ):
                priority, when[y, x] = ANTICIPATED, tick
        # Beyond its period a tile gains slowly, and a still one never outranks a changed one.
        due = priority * table[n, AGE] / table[n, PERIOD]
        still = table[n, WHOLE_AGE] >= STILL * table[n, PERIOD]
        table[n, URGENCY] = 1 + priority * min(due, 4.0) / table[n, PERIOD] if due >= 1 else still


@loop
def _places(low: float, high: float, count: float, least: int) -> tuple[int, int]:
    """The first and the number of a tile's places from low to high, along one axis."""
    number = min(max(math.ceil(min(high, count - 1)) - math.floor(max(low, 0)) + 1, least), count)
    return int(min(math.floor(max(low, 0)), count - number)), int(number)


@loop
def _choose(
    table: Table,
    tick: int,
    when: Indices,
    spacing: float,
    quota_left: float,
    least_size: float,
    chosen: Indices,
) -> tuple[int, float]:
    """Take the most urgent tiles while the quota lasts, or a single still one.

    Gives their number, and what is left of the quota. A row of `chosen` is a tile, and its first
    and number of rows and columns.
    """
    count = 0
    while quota_left > 0:
        n, most = -1, 1.0 if count else 0.999
        for other in range(len(table)):
            if table[other, URGENCY] > most and table[other, SIZE] >= least_size:
                n, most = other, table[other, URGENCY]
        if n < 0:
            break
        low, high = 0j, complex(table[n, COLUMNS], table[n, ROWS])
        if table[n, WHOLE_AGE] >= STILL * table[n, PERIOD]:
            table[n, WHOLE_AGE] = 0
        else:
            left, top = int(table[n, LEFT]), int(table[n, TOP])
            right, bottom = int(table[n, RIGHT]), int(table[n, BOTTOM])
            low, high = changed_part(when, tick - int(table[n, AGE]), left, top, right, bottom)
            corner, around = complex(table[n, X], table[n, Y]), AROUND * table[n, SIZE] * (1 + 1j)
            low = (low * spacing - around - corner) * (1 / table[n, STEP])
            high = (high * spacing + around - corner) * (1 / table[n, STEP])
        chosen[count, 0] = n
        chosen[count, 1], chosen[count, 2] = _places(low.imag, high.imag, table[n, ROWS], 1)
        across = _places(low.real, high.real, table[n, COLUMNS], TOGETHER)
        chosen[count, 3], chosen[count, 4] = across
        quota_left -= _cells(float(chosen[count, 2]), float(chosen[count, 4]))
        table[n, AGE] = table[n, CHANGED] = table[n, URGENCY] = 0
        count += 1
    return count, quota_left


class TileScheduler:
    """Shares out the tiles of frames of one size. Work is counted in cells, never in time."""

    def __init__(self, tiles: Sequence[Tile], height: int, width: int, density: float) -> None:
        self.tiles, self.step = tiles, STRIDE / density
        self.spacing = sample_spacing(height, width)
        rows, columns = (max(int(side / self.spacing), 1) for side in (height, width))
        self.seen = np.zeros((rows, columns), np.float32)
        self.when = np.zeros((rows, columns), np.int32)
        self.sums = np.zeros((rows + 1, columns + 1), np.int32)
        self.table = np.zeros((len(tiles), URGENCY + 1))
        self.quota = 0.0
        for row, (_, corner, size, down, across) in zip(self.table, tiles, strict=True):
            far = corner + complex(across - 1, down - 1) * self.step * size
            bounds = np.array([corner.real, corner.imag, far.real, far.imag])
            bounds = (bounds + np.array([-1, -1, 1, 1]) * size) / self.spacing + (0, 0, 1, 1)
            row[:X] = np.clip(bounds, 0, (columns, rows) * 2)
            period = NEAR_PERIOD if size >= near_size(height, width) else FAR_PERIOD
            row[X:AGE] = corner.real, corner.imag, size, self.step * size, down, across, period
            self.quota += SPARE * _cells(float(down), float(across)) / period
        self.tick, self.quota_left = 0, 0.0
        self.chosen = np.zeros((len(tiles), 5), np.int32)

    def advance(
        self,
        pixels: Pixels,
        modulations: Modulations,
        ticks: int | None,
        share: float,
        least_size: float,
        anticipate: bool,
    ) -> tuple[Sequence[Tile], bool]:
        """The tiles to search in this frame, and whether those are all: at first or after a cut.

        `ticks` have passed since the last frame; None if so many that all is to be searched.
        `share` is that of the usual quota to spend, on tiles for faces from `least_size` on.
        Unless told to `anticipate` newcomers where something changed, it takes all for changed.
        """
        first = self.tick == 0
        table, when, self.tick = self.table, self.when, self.tick + (ticks or 0)
        cut = detect_change(pixels, self.seen, self.tick, when, self.sums)
        if first or ticks is None or (cut and share >= 1) or self.tick >= LAST_TICK:
            self.tick, when[:], table[:, CHANGED] = 1, -FAR_PERIOD, 0
            turns = np.arange(len(table)) * GOLDEN % 1 * table[:, PERIOD]
            table[:, AGE], table[:, WHOLE_AGE] = np.floor(turns), STILL * turns
            return self.tiles, True
        if not anticipate:
            when[:], table[:, CHANGED] = self.tick, 1
        _rank(table, self.tick, ticks, when, self.sums, modulations, self.spacing)
        quota_left = min(self.quota_left, 0.0) + share * ticks * self.quota
        choice = self.spacing, quota_left, least_size, self.chosen
        count, self.quota_left = _choose(table, self.tick, when, *choice)
        return [self._part(*chosen) for chosen in self.chosen[:count].tolist()], False

    def _part(self, n: int, row: int, rows: int, column: int, columns: int) -> Tile:
        level, corner, size, _, _ = self.tiles[n]
        return Tile(level, corner + complex(column, row) * self.step * size, size, rows, columns)
