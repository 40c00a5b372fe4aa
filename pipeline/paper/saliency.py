"""Attention as published: U = Σ a_l (f_l ⊗ I), and its evaluation from coarse to fine.

Attentive Processing Strategy, section 2. The filters are the ten, at five octaves and in both
polarities; each is rectified, and has one weight.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from foveate.pipeline.attention.control import Modulations, control_map
from foveate.pipeline.attention.ellipse import fit_ellipse
from foveate.pipeline.features.filters import ten_filters
from foveate.pipeline.features.windows import Picture, warp
from foveate.pipeline.geometry import Floats, Gaussian
from foveate.pipeline.paper.projections import project

SHORTER_SIDE, LONGER_SIDE = 256, 1024  # The picture is scaled to fit both.
OCTAVES = 5
FILTERS = ten_filters(1.5, 3)
FINEST_LEVEL, LEVELS = 1, 3  # The octave at which U is kept, and the levels of its hierarchy.
FAINTEST = 1.0  # In grey levels: keeps flat areas quiet when contrast is evened out.
SOFTNESS = 3.0  # U = sigmoid(sum / SOFTNESS) lies between 0 and 1, with no flat top.
FLOOR = 0.4  # The share of a peak's saliency below which a place is no part of its region.
WIDEST = 2.5  # How far a region may reach from its peak, in elements of the coarsest level.


class Cues(NamedTuple):
    """`weights` is (OCTAVES, 20): a_l for the ten filters, and then for their negatives."""

    weights: Floats
    bias: float


class Level(NamedTuple):
    """A map whose element [r, c] lies at (c + i·r) · step."""

    step: float
    values: Floats


def responses(picture: Picture) -> list[Level]:
    """The rectified responses of each octave, finest first, as (rows, columns, 20)."""
    height, width = picture.pixels.shape[:2]
    step = max(min(height, width) / SHORTER_SIDE, max(height, width) / LONGER_SIDE)
    rows, columns = (max(round(side / step), 16) for side in (height, width))
    grey, octaves = warp(picture, 0j, complex(step), rows, columns), []
    for octave in range(OCTAVES):
        raw = project(grey, FILTERS)
        contrast = cv2.GaussianBlur(np.abs(raw).mean(axis=2), (0, 0), 3) + FAINTEST
        both = np.concatenate([raw, -raw], axis=2)
        octaves.append(Level(step * 2**octave, np.sqrt(np.maximum(both, 0) / contrast[..., None])))
        grey = np.asarray(cv2.pyrDown(grey), np.float32)
    return octaves


def resampled(values: Floats, octave: int, octaves: Sequence[Level], to: int) -> Floats:
    """An octave's map, pooled over its neighbours, on the grid of another."""
    moved: np.ndarray = values
    for _ in range(octave, to):
        moved = cv2.pyrDown(moved)
    for finer in range(octave - 1, to - 1, -1):
        moved = cv2.pyrUp(moved, dstsize=octaves[finer].values.shape[1::-1])
    return moved


def feature_hierarchy(cues: Cues, picture: Picture) -> list[Level]:
    """U (equation 2) at each level, finest first."""
    octaves = responses(picture)
    summed = np.full(octaves[FINEST_LEVEL].values.shape[:2], cues.bias, np.float32)
    for n, octave in enumerate(octaves):
        summed += resampled(octave.values @ cues.weights[n], n, octaves, FINEST_LEVEL)
    saliency = 0.5 + 0.5 * np.tanh(summed / (2 * SOFTNESS))
    return [
        Level(octaves[n].step, resampled(saliency, FINEST_LEVEL, octaves, n))
        for n in range(FINEST_LEVEL, FINEST_LEVEL + LEVELS)
    ]


def control_of(level: Level, modulations: Modulations) -> Floats:
    """C = SR × A on a level's grid."""
    rows, columns = level.values.shape
    return control_map(modulations, 0j, level.step, rows, columns, 1.0)


def fixate(hierarchy: Sequence[Level], modulations: Modulations) -> tuple[Gaussian, float]:
    """The maximum of S = U × C at the coarsest level, grown to an ellipse (equation 3) that is
    fitted again at each finer one; and S at that maximum."""
    maps = [level.values * control_of(level, modulations) for level in hierarchy]
    coarse = hierarchy[-1].step
    row, column = np.unravel_index(maps[-1].argmax(), maps[-1].shape)
    peak = complex(column, row) * coarse
    region = Gaussian(peak, coarse**2 / 2, 0.0, coarse**2 / 2)
    for level, saliency in zip(reversed(hierarchy), reversed(maps), strict=True):
        rows, columns = saliency.shape
        points = (np.arange(columns) + 1j * np.arange(rows)[:, None]) * level.step
        near = np.abs(points - peak) <= WIDEST * coarse
        above = saliency[near] - FLOOR * saliency[near].max()
        region = fit_ellipse(points[near], above, region, level.step**2 / 4)
    return region, float(maps[-1][row, column])
