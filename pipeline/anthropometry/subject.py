"""Measuring one person from the best of all the frames that show them."""

import math
import statistics
from collections import Counter
from typing import NamedTuple

import numpy as np

from foveate.pipeline.anthropometry.measures import MEASURES, Measurement, Value, measure_face
from foveate.pipeline.anthropometry.suitability import Rejection, quality, rejection
from foveate.pipeline.face import Face
from foveate.pipeline.geometry import Pixels

MOST_FRAMES = 15
NEARLY = 0.75  # A frame counts if it has this share of the best one's quality.
MARGIN = 0.2  # Of the face's size: what is kept of the picture around it.


class MeasuredFrame(NamedTuple):
    """One measured frame; `number` is the caller's."""

    quality: float
    number: int
    face: Face
    measure_face: Measurement


class Subject:
    """The frames of one face, of which only the best are measured and kept.

    Attributes:
        face: as it was last seen.
        crop: the picture around the face in its best frame.
        corner: where the cutting's top left pixel lies in that frame.
    """

    def __init__(self, face: Face, pupil_distance: float | None = None) -> None:
        self.face, self.pupil_distance = face, pupil_distance
        self.crop: Pixels = np.empty((0, 0, 3), np.uint8)
        self.corner = 0j
        self._frames: list[MeasuredFrame] = []
        self._causes: Counter[str] = Counter()
        self._rejections: dict[str, Rejection] = {}

    def add(self, frame: Pixels, face: Face, number: int = 0) -> bool:
        """Take a frame, and say whether the face in it is fit to be measured."""
        self.face = face
        if against := rejection(face):
            self._causes[against.cause] += 1
            self._rejections[against.cause] = against
            return False
        worth = quality(face)
        if len(self._frames) == MOST_FRAMES and worth <= self._frames[-1].quality:
            return True
        if not self._frames or worth > self._frames[0].quality:
            x, y, width, height = face.box
            margin = MARGIN * max(width, height)
            left, top = max(int(x - margin), 0), max(int(y - margin), 0)
            right, bottom = int(x + width + margin), int(y + height + margin)
            self.crop, self.corner = frame[top:bottom, left:right].copy(), complex(left, top)
        self._frames.append(
            MeasuredFrame(worth, number, face, measure_face(frame, face, self.pupil_distance))
        )
        self._frames.sort(key=lambda measured: -measured.quality)
        del self._frames[MOST_FRAMES:]
        return True

    @property
    def frames(self) -> list[MeasuredFrame]:
        """The frames that the values come from, the best first; none if the face is refused."""
        return [
            measured
            for measured in self._frames
            if measured.quality >= NEARLY * self._frames[0].quality
        ]

    @property
    def refusal(self) -> Rejection | None:
        """If no frame could be measured, what stood against most of them."""
        return None if self._frames else self._rejections[self._causes.most_common(1)[0][0]]

    @property
    def values(self) -> dict[str, Value]:
        """Medians over the frames. These share their errors, so more of them are no surer."""
        frames, values = self.frames, {}
        for name in MEASURES if frames else ():
            numbers, units, errors = zip(
                *(measured.measure_face.values[name] for measured in frames), strict=True
            )
            scatter = statistics.pstdev(numbers) / math.sqrt(len(frames))
            error = math.hypot(statistics.median(errors), scatter)
            values[name] = Value(statistics.median(numbers), units[0], error)
        return values
