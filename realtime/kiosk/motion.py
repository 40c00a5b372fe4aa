"""Whether a face has moved or blinked, or only seems to have.

Whatever passes before a portrait makes its landmarks twitch and its lids dip. So the landmarks are
held against the pixels: around a point that has really moved, the picture has moved along.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.face import Face
from foveate.pipeline.geometry import Floats, Pixels
from foveate.pipeline.landmarks import NAMES

# Movement: so many landmarks, as in a speaking mouth, further than noise takes them (in eye
# distances, and in pixels) from where they rested, for so many seconds.
MOVED_POINTS, MOVED, MOVED_PIXELS, MOVED_FOR = 8, 0.05, 1.5, 0.12
SURE = 0.95  # A face of less confidence is mostly covered, and its landmarks wander.
SEEN = 0.5  # A point of less is hidden, and may be dragged along by what hides it.
SETTLING = 0.2  # Seconds in which a new track's landmarks are still finding their places.
# A patch has so many samples on a side, so many eye distances apart, and at least a pixel.
SIDE, SPACING = 9, 0.04
FLAT = 3.0  # Grey levels of deviation under which a patch shows nothing but noise.
# The correlation of a patch with its own at rest, and how many times further from 1 it must be
# where the point was than where it is.
ALIKE, BETTER = 0.75, 2.5
# Shares of the points unlike their rest: from which a face is covered, and another one altogether.
COVERED, CHANGED = 0.08, 0.6
FOR_GOOD = 0.6  # Seconds after which what covers it, such as a hand on the chin, is part of it.
CLEAR_FOR = 0.1  # Seconds before a blink in which nothing may have covered the face.

_STEPS = np.arange(SIDE, dtype=np.float32) - SIDE // 2
_GRID = np.stack(np.meshgrid(_STEPS, _STEPS), axis=-1).reshape(-1, 2)
_BLINKING = np.array([any(word in name for word in ("lid", "iris", "_eye_")) for name in NAMES])


class Rest(NamedTuple):
    """Where the landmarks were, and the patches there: of unit length, or 0 if they are flat."""

    points: Floats
    seen: NDArray[np.bool_]
    spacing: float
    patches: Floats


class MotionDetector:
    """Watches one face."""

    def __init__(self, time: float) -> None:
        self._began = self._covered = self._clear = time
        self._rest: Rest | None = None
        self._moving_since: float | None = None

    def moved(self, face: Face, image: Pixels, time: float) -> bool:
        if face.predicted or time - self._began < SETTLING:
            return False
        if face.confidence < SURE:
            self._moving_since, self._covered = None, time
            return False
        if (rest := self._rest) is None:
            self._settle(face, image)
            return False
        both = _patches(image, np.stack([face.points, rest.points]), rest.spacing)
        along, behind = (both * rest.patches).sum(axis=-1)
        telling = np.asarray(rest.patches.any(axis=-1))
        unlike = telling & (np.maximum(along, behind) < ALIKE)
        if _share(unlike, telling & ~_BLINKING) > COVERED:
            self._covered = time
        else:
            self._clear = time
        far = np.hypot(*(face.points - rest.points).T) > max(
            MOVED * face.eye_distance, MOVED_PIXELS
        )
        moved = (
            far
            & rest.seen
            & (face.point_confidence >= SEEN)
            & (along > ALIKE)
            & (1 - behind > BETTER * (1.02 - along))
        )
        if np.count_nonzero(moved) < MOVED_POINTS:
            self._moving_since = None
            if _share(unlike, telling) > CHANGED or time - self._clear > FOR_GOOD:
                self._settle(face, image)
                self._clear = time
        elif self._moving_since is None:
            self._moving_since = time
        elif time - self._moving_since >= MOVED_FOR:
            self._settle(face, image)
            return True
        return face.blink is not None and self._covered < face.blink.start - CLEAR_FOR

    def _settle(self, face: Face, image: Pixels) -> None:
        spacing = max(SPACING * face.eye_distance, 1.0)
        self._rest = Rest(
            face.points,
            face.point_confidence >= SEEN,
            spacing,
            _patches(image, face.points, spacing),
        )
        self._moving_since = None


def _share(some: NDArray[np.bool_], among: NDArray[np.bool_]) -> float:
    return int((some & among).sum()) / max(int(among.sum()), 1)


def _patches(image: Pixels, points: Floats, spacing: float) -> Floats:
    """Around (…, 2) points; one that was not found gets a flat patch."""
    found = np.isfinite(points[..., :1])
    points = np.where(found, points, np.nanmean(points.reshape(-1, 2), axis=0))
    size, reach = np.array(image.shape[1::-1]), SIDE * spacing
    first = np.clip(points.reshape(-1, 2).min(axis=0) - reach, 0, size - 1).astype(int)
    last = np.clip(points.reshape(-1, 2).max(axis=0) + reach, first + 1, size).astype(int)
    grey = cv2.cvtColor(image[first[1] : last[1], first[0] : last[0]], cv2.COLOR_BGR2GRAY)
    scale = 1
    while 2 * scale <= spacing:  # Halving keeps the top left pixel's place.
        grey, scale = cv2.pyrDown(grey), 2 * scale
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.7 * spacing / scale)
    places = ((points - first).reshape(-1, 1, 2) + spacing * _GRID) / scale
    x, y = (places[..., axis].astype(np.float32) for axis in (0, 1))
    patches = cv2.remap(smooth, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).reshape(
        *points.shape[:-1], -1
    )
    patches -= patches.mean(axis=-1, keepdims=True)
    lengths = np.linalg.norm(patches, axis=-1, keepdims=True)
    return np.asarray(patches * (found & (lengths > FLAT * SIDE)) / (lengths + 1e-6), np.float32)
