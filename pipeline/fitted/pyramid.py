"""The levels of the saliency pyramid, cut into tiles that can be searched one at a time."""

import math
from functools import lru_cache

from foveate.config.analysis import SearchSettings
from foveate.pipeline.attention.area import smallest_face
from foveate.pipeline.fitted.saliency import STRIDE, TOGETHER, Tile

LEVEL_RATIO = 1.5
TOLERANCE = math.sqrt(LEVEL_RATIO)  # A level finds faces this much smaller or larger than its own.
WIDEST_RATIO = 1.6  # What a level can still span, if that saves one.
WIDEST_TOLERANCE = math.sqrt(WIDEST_RATIO)
NEAR = 0.05  # Faces of this share of the shorter side, and larger, are looked for most often.
LARGEST = 0.75  # The largest eye distance searched for, as a share of the frame's shorter side.
TILE_ROWS, TILE_COLUMNS = 26, 36  # Larger tiles waste less on margins, but share out less evenly.


def near_size(height: int, width: int) -> float:
    """The size of the finest level that the scheduler searches most often."""
    return NEAR * min(height, width) * TOLERANCE


def _sizes(height: int, width: int, search: SearchSettings) -> list[float]:
    """Each level's eye distance. One begins just at near faces, since its work is done so often."""
    smallest, near = smallest_face(height, width, search), near_size(height, width)
    sizes, size = [], smallest * TOLERANCE
    if size < near:
        count = math.ceil(math.log(near / size, WIDEST_RATIO))
        ratio = max((near / size) ** (1 / count), LEVEL_RATIO)
        sizes, size = [smallest * ratio ** (n + 0.5) for n in range(count)], near
    while size / TOLERANCE <= LARGEST * min(height, width):
        sizes, size = [*sizes, size], size * LEVEL_RATIO
    return sizes


def _cuts(
    start: float, extent: float, step: float, most: int, unit: int
) -> list[tuple[float, int]]:
    """(first place, number of places) of the tiles along one axis; numbers are in units."""
    units = math.ceil(max(extent / step, 1) / unit)
    pieces = math.ceil(units * unit / most)
    first = start + (extent - (units * unit - 1) * step) / 2
    bounds = [unit * (units * n // pieces) for n in range(pieces + 1)]
    return [(first + bounds[n] * step, bounds[n + 1] - bounds[n]) for n in range(pieces)]


@lru_cache(maxsize=16)
def plan_tiles(height: int, width: int, search: SearchSettings, density: float) -> tuple[Tile, ...]:
    """The tiles of all levels, coarsest first; level 0 is the finest."""
    left, top, across, down = search.region
    tiles: list[Tile] = []
    for level, size in enumerate(_sizes(height, width, search)):
        step = STRIDE * size / density
        tiles += [
            Tile(level, complex(x, y), size, rows, columns)
            for y, rows in _cuts(top * height, down * height, step, TILE_ROWS, 1)
            for x, columns in _cuts(left * width, across * width, step, TILE_COLUMNS, TOGETHER)
        ]
    return tuple(reversed(tiles))
