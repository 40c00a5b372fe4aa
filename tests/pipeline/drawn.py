"""A face drawn from discs and arcs, so that every landmark's place is known exactly.

Lengths are eye distances, with 0 midway between the irises and y running down the face.
"""

from typing import NamedTuple

import cv2
import numpy as np

from foveate.pipeline.features.windows import as_picture

SKIN, WHITE, IRIS, LIP, DARK = 170, 235, 50, 115, 30
ORIGIN, SIDE = 200 + 120j, 400


class Drawing(NamedTuple):
    """Each number differs a little from the mean face's: a search cannot just repeat that."""

    iris: complex = -0.485 - 0.005j  # Of the right eye; the left one is its mirror image.
    radius: float = 0.085
    outer: float = -0.74
    inner: float = -0.26
    lids: tuple[float, float] = (-0.065, 0.08)
    wing: float = 0.33
    nostrils: float = 0.7
    seam: float = 1.13
    mouth_corner: float = 0.47
    lips: tuple[float, float] = (1.03, 1.3)
    axis: complex = 150 + 0j

    def at(self, point):
        return ORIGIN + point * self.axis

    def picture(self, without=()):
        line = (np.arange(2 * SIDE) - 0.5) / 2
        z = (line + 1j * line[:, None] - ORIGIN) / self.axis
        x, y = -abs(z.real), z.imag
        grey = np.full(z.shape, SKIN, np.float32)

        def lens(left, right, level, top, bottom):
            arch = 1 - ((2 * x - left - right) / (right - left)) ** 2
            return (y > level + (top - level) * arch) & (y < level + (bottom - level) * arch)

        if "eyes" not in without:
            opening = lens(self.outer + 0.04, self.inner - 0.04, 0.0, *self.lids)
            lashes = ((2 * x - self.outer - self.inner) / (self.inner - self.outer)) ** 2 + (
                y / 0.11
            ) ** 2 < 1
            grey[lashes], grey[opening] = LIP - 30, WHITE
            grey[opening & (abs(x + 1j * y - self.iris) < self.radius)] = IRIS
        if "nose" not in without:
            nose = (x / self.wing) ** 2 + ((y - self.nostrils + 0.07) / 0.14) ** 2 < 1
            grey[nose] = SKIN - 35
            grey[((x + 0.18) / 0.08) ** 2 + ((y - self.nostrils) / 0.03) ** 2 < 1] = DARK
        if "mouth" not in without:
            ends = -self.mouth_corner, self.mouth_corner
            grey[lens(*ends, self.seam, self.lips[0], self.lips[1] + 0.04)] = LIP - 50
            grey[lens(*ends, self.seam, *self.lips)] = LIP
            grey[(abs(y - self.seam) < 0.02) & (x > -self.mouth_corner)] = DARK
        small = cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        return as_picture(small.round().astype(np.uint8))
