"""Following an eye's lids into its corners, and its iris's rim, at the picture's full resolution.

All of this is written for the right eye; the left one is the right one of the mirrored picture.
"""

import math
from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.filters import edge_basis, gaussian_taps
from foveate.pipeline.features.windows import Picture, warp
from foveate.pipeline.geometry import Floats, Points
from foveate.pipeline.structure.operations import find_edge, follow_edge

# The eye distance in the window is the picture's own, but for tiny faces and gigantic ones.
SMALLEST, LARGEST = 128.0, 1400.0
# Lengths are in eye distances.
WIDTH, HEIGHT = 0.8, 0.5
SIGMA = 0.009  # Coarser than a lash, finer than a lid's margin.
REACH = 0.025  # How far from its landmark an edge is looked for.
STRIDE = 0.015
STRAY = 0.05  # Lids that meet further than this from the landmark were lost on the way.
MOST_TURN = 0.1  # The tangent of the most that a lid may bend in a stride.
WEAKEST = 0.35  # An edge has ended where it is this much weaker than where it was found.
RIM_ANGLES = np.radians(np.arange(-5, 36, 5))  # Below the horizontal, where no lid covers it.


class Traced(NamedTuple):
    """What the edges say, in the picture's pixels.

    Attributes:
        corners: the outer one and the inner one.
        radius: of the iris.
        paths: the four stretches of lid that were followed.
    """

    corners: Points
    radius: float
    paths: list[Points]


def _follow(basis: Floats, start: complex, corner: complex, upper: bool, size: float) -> Points:
    """A lid's edge against the white of the eye, from `start` for as far as the corner is."""
    distance = abs(corner - start) + 1e-9
    along = (corner - start) / distance
    turn = 1 if (along.real > 0) == upper else -1
    normal = turn * 1j * along
    path = np.empty(1 + math.ceil(distance / (STRIDE * size)), np.complex128)
    path[0], strength = find_edge(basis, start, normal, REACH * size)
    stride, weakest = -turn * STRIDE * size, max(WEAKEST * strength, 1e-3)
    count = follow_edge(basis, complex(path[0]), normal, stride, MOST_TURN, weakest, path[1:])
    return path[: 1 + count]


def _meeting(upper: Points, lower: Points, corner: complex, size: float) -> complex:
    """The point nearest to the lines on which both lids end, and to the predicted corner."""
    matrix, pull = 0.15 * np.eye(2), np.zeros(2)
    for path in (upper, lower):
        if len(path) >= 3:
            end = path[-6:] - corner
            normal = 1j * (end[-1] - end[0]) / (abs(end[-1] - end[0]) + 1e-9)
            across = np.array([normal.real, normal.imag])
            miss = (end.mean() * normal.conjugate()).real
            weight = 1 / (1 + (miss / (STRAY * size)) ** 4)
            matrix += weight * np.outer(across, across)
            pull += weight * across * miss
    return corner + complex(*np.linalg.solve(matrix, pull))


def _rim_radius(basis: Floats, centre: complex, radius: float) -> float:
    """Fit a circle to both sides of the rim; the predicted radius if they cannot be seen."""
    outwards = np.concatenate([np.exp(1j * RIM_ANGLES), -np.exp(-1j * RIM_ANGLES)])
    found = [
        find_edge(basis, centre + radius * way, way, 0.3 * radius) for way in outwards.tolist()
    ]
    points, strengths = (np.array(column) for column in zip(*found, strict=True))
    distances = np.abs(points - centre).reshape(2, -1)
    weights = np.maximum(strengths, 0).reshape(2, -1) ** 2 + 1e-9
    weights /= 1 + ((distances - np.median(distances, axis=1)[:, None]) / (0.05 * radius)) ** 2
    return float(np.average(distances, axis=1, weights=weights).mean())


def trace_eye(
    picture: Picture, lids: Points, iris: complex, radius: float, axis: complex
) -> Traced:
    """Trace an eye whose `lids` run as in `landmarks.CONTOURS`; `axis` joins the two eyes."""
    size = min(max(abs(axis), SMALLEST), LARGEST)
    step = axis / size
    origin = complex(lids[0] + lids[4]) / 2 - axis * complex(WIDTH, HEIGHT) / 2
    window = warp(picture, origin, step, round(HEIGHT * size), round(WIDTH * size))
    basis = edge_basis(window, gaussian_taps(SIGMA * size, math.ceil(2.5 * SIGMA * size)))
    at = ((lids - origin) / step).tolist()

    paths, corners = [], []
    for corner, above, below in ((at[0], at[1], at[7]), (at[4], at[3], at[5])):
        # From beside the iris, whose darkness would turn a lid's edge round.
        paths.append(_follow(basis, 0.75 * above + 0.25 * corner, corner, True, size))
        paths.append(_follow(basis, 0.75 * below + 0.25 * corner, corner, False, size))
        corners.append(_meeting(paths[-2], paths[-1], corner, size))
    radius = _rim_radius(basis, (iris - origin) / step, radius / abs(step)) * abs(step)
    return Traced(
        origin + step * np.array(corners), radius, [origin + step * path for path in paths]
    )
