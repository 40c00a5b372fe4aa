"""Gathers a clip's timeline, in memory that does not grow with its length, and saves the plot."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from foveate.pipeline.face import Face
from foveate.realtime.drawing.timeline import SIGNALS, THUMBNAIL, Person, draw_timeline
from foveate.realtime.frames import Result
from foveate.realtime.outputs.annotated import save_picture
from foveate.realtime.outputs.fields import FIELDS

SLOTS = 2048
"""Stretches of time that are told apart: more than the plot has pixels. They double as needed."""
_FIRST_SLOT_SECONDS = 0.001
_FIELDS = [field for name in SIGNALS for field in FIELDS if field.name == name]


class TimelineOutput:
    def __init__(self, path: Path) -> None:
        self._path, self._title, self._frames = path, "", 0
        self._people: dict[int, Person] = {}
        self._portrait_scores: dict[int, float] = {}
        self._slots: set[int] = set()
        self._slot_seconds = _FIRST_SLOT_SECONDS
        self._start: float | None = None

    def write(self, result: Result) -> None:
        if self._start is None:
            self._start, self._title = result.frame.time, result.frame.source
        self._frames += 1
        while (slot := int((result.frame.time - self._start) / self._slot_seconds)) >= SLOTS:
            self._coarsen()
        self._slots.add(slot)
        for face in result.faces:
            if (person := self._people.get(face.id)) is None:
                person = self._people[face.id] = Person(face.id)
            person.frames, person.blink_count = person.frames + 1, face.blinks
            values = np.array([field.of(face) for field in _FIELDS], np.float32)
            _widen(person.ranges, slot, values, values)
            if face.blink is not None:
                person.blinks.append(face.blink.start)
            # Only a clearly better view is worth another crop.
            if (score := _portrait_score(face)) > self._portrait_scores.get(face.id, -1.0):
                self._portrait_scores[face.id] = score * 1.05
                person.thumbnail = _thumbnail(result.frame.image, face)

    def close(self) -> None:
        if self._start is not None:
            times = {slot: self._start + slot * self._slot_seconds for slot in sorted(self._slots)}
            people = list(self._people.values())
            save_picture(self._path, draw_timeline(self._title, self._frames, people, times))

    def _coarsen(self) -> None:
        self._slot_seconds *= 2
        self._slots = {slot // 2 for slot in self._slots}
        for person in self._people.values():
            fine, person.ranges = person.ranges, {}
            for slot, (low, high) in fine.items():
                _widen(person.ranges, slot // 2, low, high)


def _widen(ranges: dict[int, Any], slot: int, low: np.ndarray, high: np.ndarray) -> None:
    """Keeping a slot's extremes, not its mean, lets a blink show in an hour's plot."""
    if slot in ranges:
        low, high = np.fmin(low, ranges[slot][0]), np.fmax(high, ranges[slot][1])
    ranges[slot] = low, high


def _portrait_score(face: Face) -> float:
    """Highest for a sure, large face that looks at the camera."""
    turn = min(abs(face.pose.yaw) + abs(face.pose.pitch), 80) if face.pose else 80
    return float(face.point_confidence.mean()) * (1 - turn / 90) * min(face.box.height, THUMBNAIL)


def _thumbnail(image: np.ndarray, face: Face) -> np.ndarray:
    x, y, width, height = face.box
    side = max(round(1.6 * max(width, height)), 2)
    shift = np.array([[1.0, 0, (side - width) / 2 - x], [0, 1, side / 2 - 0.35 * height - y]])
    crop = cv2.warpAffine(image, shift, (side, side), borderValue=(128, 128, 128))
    return cv2.resize(crop, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
