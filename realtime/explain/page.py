"""The sheet's layout: headings, and rows of captioned panels, from the top down."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image as Pillow

from foveate.realtime.drawing.attention import ACCEPTED, EDGES, REFUSED
from foveate.realtime.drawing.paint import Colour, Floats, Image, colour_of, stroke
from foveate.realtime.drawing.text import wrap, write
from foveate.realtime.drawing.viewport import Viewport

COLUMNS, COLUMN, GAP, MARGIN = 3, 492, 22, 40
ROOM = COLUMNS * COLUMN + (COLUMNS - 1) * GAP
PAPER, CARD, RULE = colour_of("#0f1219"), colour_of("#1b202b"), colour_of("#343c4e")
INK, MUTED = colour_of("#f1f3f8"), colour_of("#9aa4b8")
OUTCOMES = {
    "face": ACCEPTED,
    "eye": ACCEPTED,
    "nose": EDGES,
    "mouth": EDGES,
    "structure": EDGES,
    "graph": REFUSED,
}
TEXT, LEADING = 17, 24


class Panel(NamedTuple):
    image: Image
    title: str = ""
    caption: str = ""


def blank(width: int, height: int, colour: Colour = CARD) -> Image:
    return np.full((height, width, 3), colour, np.uint8)


def paste(canvas: Image, image: Image, x: int, y: int) -> None:
    canvas[y : y + image.shape[0], x : x + image.shape[1]] = image


class Photograph:
    """Cuts the picture to a panel's size."""

    def __init__(self, image: Image) -> None:
        self._image, self._pillow = image, Pillow.fromarray(image)

    def whole(self, width: int, height: int, grey: bool = True) -> tuple[Image, Viewport]:
        canvas = blank(width, height)
        view = Viewport.fitting(self._image, canvas)
        view.on(canvas)[...] = self._cut(self._pillow, view, grey)
        return canvas, view

    def around(
        self, points: Floats, margin: float, width: int, height: int, grey: bool = True
    ) -> tuple[Image, Viewport]:
        """A close-up of points, (..., 2), that is `margin` times as large as they need."""
        low, high = (edge(points.reshape(-1, 2), axis=0) for edge in (np.nanmin, np.nanmax))
        scale = max(margin * ((high - low) / (width, height)).max(), 8 / min(width, height))
        across, down = round(scale * width), round(scale * height)
        x, y = (round(start) for start in (low + high + 1 - (across, down)) / 2)
        view = Viewport((x, y, across, down), (0, 0, width, height))
        part = self._pillow.crop((x, y, x + across, y + down))
        return self._cut(part, view, grey), view

    @staticmethod
    def _cut(part: Pillow.Image, view: Viewport, grey: bool) -> Image:
        image = np.array(part.resize(view.area[2:], Pillow.Resampling.BICUBIC, reducing_gap=2))
        if grey:  # As the stages see it, and dimmed so that what is drawn on it stands out.
            dimmed = cv2.convertScaleAbs(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), alpha=0.75)
            return np.asarray(cv2.cvtColor(dimmed, cv2.COLOR_GRAY2BGR))
        return image


class Page:
    def __init__(self) -> None:
        self._strips: list[Image] = []
        self.space(MARGIN // 2)

    def space(self, height: int) -> Image:
        """Add an empty strip, to draw on."""
        self._strips.append(blank(ROOM + 2 * MARGIN, height, PAPER))
        return self._strips[-1]

    def text(self, words: str, size: int = TEXT, colour: Colour = MUTED) -> None:
        for line in wrap(words, size, ROOM):
            write(self.space(round(1.5 * size)), line, MARGIN, 1.1 * size, size, colour)

    def heading(self, title: str, remark: str) -> None:
        strip = self.space(78)
        stroke(strip, [(MARGIN, 20), (MARGIN + ROOM, 20)], RULE, 1)
        wide = write(strip, title, MARGIN, 59, 27, INK)
        write(strip, remark, MARGIN + wide + 18, 59, TEXT, MUTED)

    def panels(self, panels: Sequence[Panel]) -> None:
        for first in range(0, len(panels), COLUMNS):
            row = panels[first : first + COLUMNS]
            captions = [wrap(panel.caption, TEXT, COLUMN) for panel in row]
            high, lines = max(len(panel.image) for panel in row), max(map(len, captions))
            strip = self.space(high + (LEADING * (lines + 1) + 16 if lines else GAP))
            for n, (panel, caption) in enumerate(zip(row, captions, strict=True)):
                x = MARGIN + n * (COLUMN + GAP)
                paste(strip, panel.image, x, 0)
                write(strip, panel.title, x, high + 28, TEXT + 2, INK)
                for number, line in enumerate(caption, 1):
                    write(strip, line, x, high + 28 + number * LEADING, TEXT, MUTED)

    def finished(self) -> Image:
        self.space(MARGIN // 2)
        return np.vstack(self._strips)
