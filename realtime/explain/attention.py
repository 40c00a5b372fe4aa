"""The sheet's filters, saliency pyramid, fixations and control map."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from foveate.pipeline.events import Fixated, SaliencyMapped
from foveate.pipeline.features.filters import COSINES, SINES, edge_filter, ten_filters
from foveate.realtime.drawing.attention import EDGES, draw_fixation
from foveate.realtime.drawing.paint import BLACK, Floats, Image, colour_of, dots, ellipse
from foveate.realtime.drawing.text import write
from foveate.realtime.drawing.viewport import Viewport
from foveate.realtime.explain.explanation import Explanation
from foveate.realtime.explain.page import (
    CARD,
    COLUMN,
    INK,
    MARGIN,
    MUTED,
    OUTCOMES,
    PAPER,
    ROOM,
    Page,
    Panel,
    Photograph,
    blank,
    paste,
)

BELOW, ABOVE = colour_of("#4c8dff"), EDGES
FILTER_SIDE = 108
PAPER_FILTERS = (
    *("edge, across", "edge, down", "line, across", "line, down"),
    *(name for m in (2, 3, 5) for name in (f"polar, m = {m}", "its partner")),
)


def _tinted(ground: Image, signed: Floats) -> Image:
    """Blue where a map from −1 to 1 is below 0, and amber where it is above."""
    share = np.abs(signed).clip(0, 1)[..., None]
    colours = np.where(signed[..., None] < 0, BELOW, ABOVE)
    return (ground * (1 - share) + colours * share).astype(np.uint8)


def draw_filters(page: Page, explanation: Explanation) -> None:
    if explanation.published:
        filters = list(zip(PAPER_FILTERS, ten_filters(), strict=True))
        remark = "Ten Gaussian filters of 27 × 27 pixels, σ = 6, describe each point."
    else:
        edge = edge_filter(4.0, 13)
        steered = (c * edge + s * edge.T for c, s in zip(COSINES, SINES, strict=True))
        filters = [(f"edge, {45 * n}°", taps) for n, taps in enumerate(steered)]
        remark = "One edge filter, steered to eight directions, feeds all three stages (enlarged)."
    page.heading("Filters", remark)
    strip, side = page.space(FILTER_SIDE + 28), FILTER_SIDE
    for n, (name, taps) in enumerate(filters):
        x = MARGIN + round(n * (ROOM - side) / (len(filters) - 1))
        large = np.kron(taps / np.abs(taps).max(), np.ones((side // len(taps),) * 2, np.float32))
        paste(strip, _tinted(blank(side, side), large), x, 0)
        write(strip, name, x + side / 2, side + 22, 16, MUTED, align="centre")


def _latest_tiles(explanation: Explanation) -> list[SaliencyMapped]:
    """The maps as they were when something was first anticipated, or else in the end."""
    tiles = {}
    for tile in explanation.all(SaliencyMapped):
        tiles[tile.level, tile.x, tile.y] = tile
        if tile.control.max() > 1:
            break
    return list(tiles.values())


def _laid_out(
    maps: Iterable[tuple[SaliencyMapped, Floats]], view: Viewport, fill: float, smooth: bool
) -> Floats:
    """The tiles of one level, as one map the size of the viewport's area."""
    laid = np.full(view.area[:1:-1], fill, np.float32)
    for tile, values in maps:
        (left, top), step = view((tile.x, tile.y)) - view.area[:2], tile.step * view.scale
        matrix = np.array([[step, 0, left], [0, step, top]], np.float64)
        size, flags = view.area[2:], cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST
        seen = cv2.warpAffine(values, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        # A tile also covers what lies beyond it, until the next one is laid.
        first_x, first_y = (max(math.ceil(edge - step / 2), 0) for edge in (left, top))
        laid[first_y:, first_x:] = seen[first_y:, first_x:]
    return laid


def _levels(tiles: list[SaliencyMapped]) -> list[list[SaliencyMapped]]:
    """Coarsest first, each in reading order."""
    ordered = sorted(tiles, key=lambda tile: (tile.y, tile.x))
    numbers = sorted({tile.level for tile in tiles}, reverse=True)
    return [[tile for tile in ordered if tile.level == number] for number in numbers]


def _pyramid(levels: list[list[SaliencyMapped]], photograph: Photograph, height: int) -> Panel:
    canvas, side = blank(COLUMN, height, PAPER), max(math.ceil(math.sqrt(len(levels))), 1)
    wide, high = (COLUMN + 4) // side, (height + 4) // side
    cells = [photograph.whole(wide - 4, high - 4, grey=False)[0]] * (len(levels) < side**2)
    peak = max((tile.saliency.max() for level in levels for tile in level), default=1)
    for level in levels:
        cell, view = photograph.whole(wide - 4, high - 4)
        saliency = _laid_out(((tile, tile.saliency) for tile in level), view, 0, smooth=False)
        heat = cv2.convertScaleAbs(saliency, alpha=255 / max(peak, 0.5))
        colours = cv2.applyColorMap(heat, cv2.COLORMAP_INFERNO)
        view.on(cell)[...] = cv2.addWeighted(view.on(cell), 0.3, colours, 1, 0)
        write(cell, f"{level[0].step:.0f} px", 6, high - 11, 14, INK)
        cells.append(cell)
    for n, cell in enumerate(cells):
        paste(canvas, cell, n % side * wide, n // side * high)
    caption = "What is worth a look, from coarse to fine. Each level gives the size of its cells."
    return Panel(canvas, "Saliency pyramid", caption)


def _fixations(explanation: Explanation, photograph: Photograph, height: int) -> Panel:
    (canvas, view), outcomes = photograph.whole(COLUMN, height), explanation.outcomes()
    for number, region, _ in reversed(explanation.all(Fixated)):
        colour = OUTCOMES[outcomes[number]]
        draw_fixation(canvas, region, view, BLACK, 4, 0.3)
        draw_fixation(canvas, region, view, colour, 2)
        outline = view(ellipse((region.x, region.y), *region[2:]))
        # On the side that faces away from the middle, where it hides least.
        way = 1 if view((region.x, region.y))[0] >= COLUMN / 2 else -1
        at = outline[np.argmax(way * outline[:, 0])] + (12 * way, 0)
        x, y = np.clip(at, 12, (COLUMN - 12, height - 12))
        dots(canvas, (x, y), colour, 11)
        write(canvas, str(number), x + 0.5, y + 6, 15, CARD, align="centre")
    key = "a face; amber: refused for its details; red: refused by the graph"
    if explanation.published:
        key = "an eye; amber: the nose or the mouth; red: none of them"
    caption = f"Each maximum in turn, grown to an ellipse. Green: {key}."
    return Panel(canvas, "Fixations", caption)


def _control(levels: list[list[SaliencyMapped]], photograph: Photograph, height: int) -> Panel:
    canvas, view = photograph.whole(COLUMN, height)
    maps = [_laid_out(((t, t.control) for t in level), view, 1, smooth=True) for level in levels]
    signed = np.zeros(view.area[:1:-1], np.float32)
    for control in maps:  # Where levels differ, the one that is furthest from neutral.
        own = (control - 1) / np.maximum(control, 1)
        signed = np.where(np.abs(own) > np.abs(signed), own, signed)
    view.on(canvas)[...] = _tinted(view.on(canvas), np.float32(0.8) * signed)
    caption = "After the last fixation: what has been seen is suspended (blue)."
    if signed.max() > 0:
        caption = "After the first eye: the seen is suspended (blue), the rest anticipated (amber)."
    return Panel(canvas, "Control map", caption)


def draw_attention(page: Page, explanation: Explanation, photograph: Photograph) -> None:
    rows, columns = explanation.image.shape[:2]
    height = round(COLUMN * min(max(rows / columns, 0.5), 1.2))
    levels = _levels(_latest_tiles(explanation))
    page.heading("1  Attention", "Where to look next: the maximum of saliency × control.")
    page.panels(
        [
            _pyramid(levels, photograph, height),
            _fixations(explanation, photograph, height),
            _control(levels, photograph, height),
        ]
    )
