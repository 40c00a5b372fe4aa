"""A face's edges in the face's own coordinates, for the sequential searches.

Lengths are eye distances. 0 lies midway between the irises, the right iris at −0.5, and y runs
down the face.
"""

from typing import Literal, NamedTuple

import cv2
import numpy as np

from foveate.pipeline.features.filters import edge_at, edge_basis, gaussian_taps
from foveate.pipeline.features.windows import Picture, warp
from foveate.pipeline.geometry import Floats, Points, dot
from foveate.pipeline.structure.operations import find_edge, follow_edge, steer

DENSITY = 128  # Pixels to an eye distance.
ORIGIN = complex(DENSITY, DENSITY // 2)  # Where 0 lies in the window.
ROWS, COLUMNS = 5 * DENSITY // 2, 2 * DENSITY + 1
SCALES = (1.3, 2.4)  # σ of the fine and of the coarse edge filter, in pixels.
LONG = 0.05  # The deviation by which an elongated filter is drawn out.
# The directions of normals; outwards is away from the midline.
UP, DOWN, OUTWARDS, INWARDS = -1j, 1j, -1 + 0j, 1 + 0j


class Trace(NamedTuple):
    kind: Literal["iris", "lid", "lip", "nose"]
    points: Points


class Part(NamedTuple):
    """What a search found: landmarks by name, and the edges that led to them."""

    landmarks: dict[str, complex]
    traces: list[Trace]


class EdgeField(NamedTuple):
    """The edge filter's basis on the logarithm of brightness, so a strength is a contrast."""

    basis: Floats

    def mirrored(self) -> "EdgeField":
        return EdgeField(np.stack([-self.basis[0, :, ::-1], self.basis[1, :, ::-1]]))

    def elongated(self) -> "EdgeField":
        """The answers of a filter that is drawn out along x, for long level edges."""
        bell = gaussian_taps(LONG * DENSITY, round(2.5 * LONG * DENSITY))[0]
        return EdgeField(np.stack([cv2.filter2D(plane, -1, bell[None]) for plane in self.basis]))

    def dark_line(self, point: complex, width: float) -> float:
        """How strongly a level edge into the dark is followed by one out of it."""
        above, below = point + width / 2 * UP, point + width / 2 * DOWN
        return min(self.strength(above, UP), self.strength(below, DOWN))

    def strength(self, point: complex, normal: complex) -> float:
        return dot(edge_at(self.basis, _pixel(point)), complex(normal))

    def find(self, start: complex, normal: complex, reach: float) -> tuple[complex, float]:
        """BFO 1: the strongest edge within ±reach along its normal, and its strength."""
        point, strength = find_edge(self.basis, _pixel(start), complex(normal), reach * DENSITY)
        return (point - ORIGIN) / DENSITY, strength

    def steer(self, point: complex, normal: complex, most_turn: float) -> complex:
        """BFO 2: the edge's own normal, within a turn (as a tangent) of the expected one."""
        return steer(self.basis, _pixel(point), complex(normal), most_turn)

    def follow(
        self, start: complex, normal: complex, step: complex, steps: int, turn: float, fade: float
    ) -> Points:
        """BFO 3: `start` and up to `steps` further points, setting off towards `step`, until the
        edge has faded to this share of its first strength."""
        normal, trace = complex(normal), np.empty(steps, np.complex128)
        stride = float(np.copysign(abs(step) * DENSITY, dot(1j * normal, complex(step))))
        weakest = fade * self.strength(start, self.steer(start, normal, turn))
        count = follow_edge(self.basis, _pixel(start), normal, stride, turn, weakest, trace)
        return np.concatenate([[start], (trace[:count] - ORIGIN) / DENSITY])


def unit(direction: complex) -> complex:
    return direction / abs(direction)


def joined(backwards: Points, forwards: Points) -> Points:
    """Two traces that set off from one point, as one."""
    return np.concatenate([backwards[:0:-1], forwards])


def _pixel(point: complex) -> complex:
    return ORIGIN + complex(point) * DENSITY


def face_fields(picture: Picture, origin: complex, axis: complex) -> tuple[EdgeField, EdgeField]:
    """A face's edges at a fine scale and at a coarse one."""
    step = axis / DENSITY
    window = warp(picture, origin - ORIGIN * step, step, ROWS, COLUMNS)
    contrast = (100 * np.log(window + 30)).astype(np.float32)
    fine, coarse = (edge_basis(contrast, gaussian_taps(s, round(3 * s))) for s in SCALES)
    return EdgeField(fine), EdgeField(coarse)
