"""Which part of the frame is shown, when the screen has another shape than the camera."""

import math

import numpy as np

from foveate.pipeline.face import Face
from foveate.realtime.drawing.paint import Image
from foveate.realtime.drawing.viewport import Viewport
from foveate.realtime.kiosk.visitors import centre

# Where on the screen a face's centre may lie, across and down, before the picture follows it.
NEAREST, FURTHEST = (0.35, 0.3), (0.65, 0.55)
# Seconds in which the picture goes most of its way.
GLIDE = 0.5


class Framing:
    """Fills the screen with the middle of the frame, and glides aside to keep visitors in it."""

    def __init__(self) -> None:
        self._shift = np.zeros(2)

    def follow(self, frame: Image, canvas: Image, faces: list[Face], elapsed: float) -> None:
        """If not all faces fit, the largest has the last word."""
        corner, size = np.reshape(Viewport.filling(frame, canvas).part, (2, 2))
        wanted = self._shift if faces else np.zeros(2)
        for face in sorted(faces, key=lambda face: face.box.width):
            place = centre(face) - corner
            wanted = np.clip(wanted, place - size * FURTHEST, place - size * NEAREST)
        step = (np.clip(wanted, -corner, corner) - self._shift) * (1 - math.exp(-elapsed / GLIDE))
        self._shift = self._shift + step

    def view(self, frame: Image, canvas: Image, mirrored: bool) -> Viewport:
        middle = Viewport.filling(frame, canvas, mirrored)
        x, y, width, height = middle.part
        across, down = np.clip(self._shift, (-x, -y), (x, y))
        return middle._replace(part=(x + round(across), y + round(down), width, height))
