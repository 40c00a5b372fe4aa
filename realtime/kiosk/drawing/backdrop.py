"""The room as an eye sees it: dim and blurred, but sharp and in colour where it looks."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from foveate.realtime.drawing.paint import Floats, Image, disc
from foveate.realtime.drawing.viewport import Viewport
from foveate.realtime.kiosk.drawing.theme import Theme, em_of

# Pixels along the longer side of the blurred room, and the fewest of the screen's that one covers.
COARSE, LEAST_STEP = 240, 4
# Ems from the top and the bottom over which the picture darkens behind the words.
TOP_SHADE, BOTTOM_SHADE = 8, 17


class Light(NamedTuple):
    """A pool of sharp picture, in pixels of the canvas."""

    x: float
    y: float
    radius: float
    strength: float


class Backdrop:
    def __init__(self, theme: Theme) -> None:
        self._background = np.array(theme.background, np.float32)
        ramp = (np.arange(256, dtype=np.float32) / 255)[:, None, None] ** 1.15
        self._tint = (self._background + ramp * (theme.room - self._background)).astype(np.uint8)

    def draw(self, canvas: Image, frame: Image, view: Viewport, lights: Iterable[Light]) -> None:
        rows, columns = canvas.shape[:2]
        step = max(max(rows, columns) / COARSE, LEAST_STEP)
        size = max(round(columns / step), 1), max(round(rows / step), 1)
        x = (np.arange(size[0], dtype=np.float32) + 0.5) * (columns / size[0])
        y = (np.arange(size[1], dtype=np.float32) + 0.5) * (rows / size[1])
        em = em_of(canvas)
        shade = _ramp(y / (TOP_SHADE * em), 0.35) * _ramp((rows - y) / (BOTTOM_SHADE * em), 0.06)

        light = np.zeros(size[::-1], np.float32)
        for pool in lights:
            down, across = (y - pool.y) / pool.radius, (x - pool.x) / pool.radius
            spread = np.outer(np.exp(-(down**2) * 0.75), np.exp(-(across**2)))
            np.maximum(light, np.minimum(1.7 * spread, 1) * pool.strength, out=light)
        light *= shade[:, None]

        picture = view.crop(frame)
        twice = cv2.resize(picture, (2 * size[0], 2 * size[1]))
        grey = cv2.pyrDown(cv2.cvtColor(twice, cv2.COLOR_BGR2GRAY))
        tinted = cv2.applyColorMap(grey, self._tint)
        room = (tinted - self._background) * shade[:, None, None] + self._background
        room = cv2.convertScaleAbs(room * (1 - light[..., None]))
        if not light.any():
            cv2.resize(room, (columns, rows), canvas)
            return
        # The two are mixed at the smaller of the frame's size and the screen's.
        if picture.shape[1] > columns:
            picture = np.asarray(cv2.resize(picture, (columns, rows)))
        working = picture.shape[1::-1]
        mask = cv2.cvtColor(cv2.convertScaleAbs(light, alpha=255), cv2.COLOR_GRAY2BGR)
        mixed = cv2.multiply(picture, cv2.resize(mask, working), scale=1 / 255)
        cv2.resize(cv2.add(mixed, cv2.resize(room, working), mixed), (columns, rows), canvas)


def _ramp(position: Floats, least: float) -> Floats:
    position = np.clip(position, 0, 1)
    return least + (1 - least) * position * position * (3 - 2 * position)


def magnified(
    frame: Image, at: Floats, reach: float, side: int, mirrored: bool
) -> tuple[Image, Floats]:
    """The square of the frame within `reach` of a point, `side` pixels wide, and its 2×3 matrix."""
    scale = side / (2 * reach)
    across = -scale if mirrored else scale
    middle = (side - 1) / 2
    matrix = np.array(
        [[across, 0, middle - across * at[0]], [0, scale, middle - scale * at[1]]], np.float32
    )
    method = cv2.INTER_CUBIC if scale > 2.5 else cv2.INTER_LINEAR
    patch = cv2.warpAffine(
        frame, matrix, (side, side), flags=method, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(patch), matrix


def show_lens(canvas: Image, patch: Image, x: float, y: float, opacity: float) -> Floats:
    """Show a patch as a disc about (x, y). Returns its centre, which lies on the pixel grid."""
    half = (len(patch) - 1) / 2
    left, top = round(x - half), round(y - half)
    disc(canvas, patch, left, top, opacity)
    return np.array([left + half, top + half], np.float32)
