"""The papers' control strategy: fixate, verify, anticipate, and group the regions into faces."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from foveate.pipeline.attention.control import SUSPENSION, Modulation, modulation
from foveate.pipeline.attention.ellipse import widened
from foveate.pipeline.geometry import Gaussian, Points, contour
from foveate.pipeline.paper.eye_graph import EyeMatch
from foveate.pipeline.structure.shape import IRIS, numbers

PARTS = {"nose": numbers("nose_tip", "nose_base"), "mouth": numbers("upper_lip", "lower_lip")}
EYE_GAIN, PART_GAIN = 3.0, 3.0
OTHER_SIDE_GAIN = 2.0  # The graph takes one eye in six for the other one.
EYE_DEVIATION, PART_DEVIATION = 0.2, 0.13  # Of an anticipation, in eye distances.
PART_CONTOUR = 5.0  # A fixation within this contour of its anticipation is on the nose or mouth.
MOST_ROLL = np.radians(30)
SIZE_TOLERANCE = 1.45  # Between a pair's distance and the one that either graph implies.


class VerifiedRegion(NamedTuple):
    """One fixation, and what the eye graph made of it."""

    number: int
    region: Gaussian
    match: EyeMatch
    is_eye: bool

    @property
    def iris(self) -> complex:
        return complex(self.match.path[-1, IRIS])


class Pair(NamedTuple):
    """Two verified eyes. A point p of the face's own coordinates lies at origin + p · axis."""

    right: VerifiedRegion
    left: VerifiedRegion

    @property
    def origin(self) -> complex:
        return (self.right.iris + self.left.iris) / 2

    @property
    def axis(self) -> complex:
        return self.left.iris - self.right.iris

    def covers(self, point: complex) -> bool:
        return abs(point - self.origin - 0.5j * self.axis) < 1.1 * abs(self.axis)


def _round(centre: complex, deviation: float) -> Gaussian:
    return Gaussian(centre, deviation**2, 0.0, deviation**2)


def expected_parts(usual: Points, origin: complex, axis: complex) -> dict[str, Gaussian]:
    return {
        name: _round(origin + complex(usual[points].mean()) * axis, PART_DEVIATION * abs(axis))
        for name, points in PARTS.items()
    }


def partner(eye: VerifiedRegion, others: Iterable[VerifiedRegion]) -> Pair | None:
    """The best pair that an eye makes with another of its size, at its side."""
    for other in sorted(others, key=lambda verified: verified.match.cost):
        pair = Pair(*sorted((eye, other), key=lambda verified: verified.iris.real))
        ratios = [abs(pair.axis) / verified.match.size for verified in pair]
        alike = min(ratios) > 1 / SIZE_TOLERANCE and max(ratios) < SIZE_TOLERANCE
        if alike and abs(np.angle(pair.axis)) <= MOST_ROLL:
            return pair
    return None


class Scanpath:
    """The fixations so far. `usual` is the mean face, in a face's own coordinates."""

    def __init__(self, usual: Points) -> None:
        self._usual = usual
        self.regions: list[VerifiedRegion] = []
        self.pairs: list[Pair] = []

    def add(self, verified: VerifiedRegion) -> None:
        if (
            verified.is_eye
            and self._is_free(verified)
            and (pair := partner(verified, self.lone_eyes()))
        ):
            self.pairs.append(pair)
        self.regions.append(verified)

    def _is_free(self, verified: VerifiedRegion) -> bool:
        return not any(pair.covers(verified.iris) for pair in self.pairs)

    def lone_eyes(self) -> Sequence[VerifiedRegion]:
        return [
            verified for verified in self.regions if verified.is_eye and self._is_free(verified)
        ]

    def parts(self, pair: Pair) -> dict[str, VerifiedRegion]:
        """The fixations that fell on a face's nose and mouth."""
        expected = expected_parts(self._usual, pair.origin, pair.axis)
        found: dict[str, VerifiedRegion] = {}
        for verified in self.regions:
            h, name = min((contour(at, verified.region.centre), n) for n, at in expected.items())
            if h <= PART_CONTOUR:
                found.setdefault(name, verified)
        return found

    def suspension(self, blur: float) -> list[Modulation]:
        """SR: each region looked at, widened by the coarsest level's blur; and finished faces."""
        regions = [widened(verified.region, blur) for verified in self.regions]
        regions += [
            _round(pair.origin + 0.5j * pair.axis, 0.7 * abs(pair.axis))
            for pair in self.pairs
            if len(self.parts(pair)) == len(PARTS)
        ]
        return [modulation(region, SUSPENSION) for region in regions]

    def anticipation(self) -> list[Modulation]:
        """A: from a lone eye the other eye, nose and mouth; from a pair what it still lacks."""
        modulations = []
        for eye in self.lone_eyes():
            size = eye.match.size
            across = size if eye.match.is_right else -size
            for way, gain in ((across, EYE_GAIN), (-across, OTHER_SIDE_GAIN)):
                modulations.append(modulation(_round(eye.iris + way, EYE_DEVIATION * size), gain))
                parts = expected_parts(self._usual, eye.iris + way / 2, size)
                modulations += [modulation(region, gain / 3) for region in parts.values()]
        for pair in self.pairs:
            seen, parts = self.parts(pair), expected_parts(self._usual, pair.origin, pair.axis)
            modulations += [
                modulation(at, PART_GAIN) for name, at in parts.items() if name not in seen
            ]
        return modulations
