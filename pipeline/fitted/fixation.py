"""Choosing where to look: the maximum of S = U × C, grown to an ellipse from coarse to fine."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foveate.pipeline.attention.control import FEW, Modulation, apply_control, as_table, strip
from foveate.pipeline.attention.ellipse import REGION, fit_ellipse
from foveate.pipeline.fitted.saliency import Votes
from foveate.pipeline.geometry import Gaussian, contour, length
from foveate.pipeline.jit.compiler import kernel

FIRST_DEVIATION = 0.2  # In eye distances: votes further than about half of one are another face's.
LEAST_DEVIATION = 0.1  # In eye distances: how far off a single vote is, typically.
FURTHEST = 1.5  # In eye distances: how far from its peak a region can grow.
SAME_SIZE = 1.4


class Fixation(NamedTuple):
    """Where a face's centre may be, its eye axis, and S there."""

    region: Gaussian
    axis: complex
    saliency: float


class SalientPlaces:
    """The votes of some tiles and their saliency S, which each further modulation changes.

    Many are kept from the top down, so that a modulation or a fixation touches only a strip.
    """

    def __init__(self, parts: Sequence[Votes]) -> None:
        centres, axes, saliency, levels = (
            parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        )
        if len(centres) > FEW:
            order = centres.imag.argsort(kind="stable")
            self._votes = Votes(centres[order], axes[order], saliency[order], levels[order])
        else:
            self._votes = Votes(centres, axes, saliency.copy(), levels)

    def __len__(self) -> int:
        return len(self._votes.centres)

    def control(self, modulations: Sequence[Modulation]) -> None:
        votes = self._votes
        apply_control(as_table(modulations), votes.centres, votes.axes, votes.saliency)

    def fixate(self, least: float) -> Fixation | None:
        """The most salient region, if it has `least` saliency."""
        peak = int(self._votes.saliency.argmax())
        return _grow(self._votes, peak) if self._votes.saliency[peak] >= least else None


@kernel
def _grow(votes: Votes, peak: int) -> Fixation:
    reach = FURTHEST * length(votes.axes[peak])
    first, last = strip(votes.centres, votes.centres[peak].imag, reach)
    centres, axes, levels = (
        votes.centres[first:last],
        votes.axes[first:last],
        votes.levels[first:last],
    )
    saliency, peak, count = votes.saliency[first:last], peak - first, last - first
    weights = np.empty(count, np.float32)
    size = length(axes[peak])
    variance = (FIRST_DEVIATION * size) ** 2
    region = Gaussian(centres[peak], variance, 0.0, variance)
    for finest in range(1, -2, -1):
        for n in range(count):
            alike = size / SAME_SIZE < length(axes[n]) < size * SAME_SIZE
            taken = alike and levels[n] >= levels[peak] + finest
            # The fourth power leaves the decision to clear votes; the peak is there from the start.
            weights[n] = saliency[n] ** 4 if taken or n == peak else 0.0
        region = fit_ellipse(centres, weights, region, 2 * (LEAST_DEVIATION * size) ** 2)
    axis, mass = axes[peak] * 1e-9, 1e-9
    for n in range(count):
        if contour(region, centres[n]) <= REGION:
            axis += weights[n] * axes[n]
            mass += weights[n]
    return Fixation(region, axis * (1 / mass), float(saliency[peak]))
