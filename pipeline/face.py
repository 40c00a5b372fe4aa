"""The types that results are made of. `None` means not known: a signal is never guessed."""

import math
from dataclasses import dataclass, field, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.landmarks import INDEX


class Box(NamedTuple):
    """The rectangle around a face's landmarks, in pixels."""

    x: float
    y: float
    width: float
    height: float


class Pose(NamedTuple):
    """The head's turn in degrees; all are 0 for a face that looks straight at the camera."""

    yaw: float
    pitch: float
    roll: float


class Gaze(NamedTuple):
    """An eye's direction in degrees, uncalibrated, on the axes of `Pose`."""

    yaw: float
    pitch: float


class Eye(NamedTuple):
    visible: bool = False
    iris_radius: float | None = None
    openness: float | None = None
    gaze: Gaze | None = None
    brow_raise: float | None = None


class Mouth(NamedTuple):
    opening: float | None = None
    smile: float | None = None


class Blink(NamedTuple):
    """One blink; both numbers are seconds, on the frames' own clock."""

    start: float
    duration: float


@dataclass(frozen=True, slots=True, eq=False)
class Face:
    """One face in one picture.

    Coordinates are pixels, (0, 0) being the centre of the top-left pixel. The arrays are read-only.

    Attributes:
        id: stays the same while the face is followed; counts from 1.
        confidence: from 0 to 1, that this is a face.
        points: (landmarks, 2), in the order of `landmarks.NAMES`; NaN where one was not found.
        point_confidence: (landmarks,), from 0 to 1.
        blinks: the running count for this id.
        blink_rate: blinks a minute.
        blink: the blink that was counted in this very frame.
        predicted: the frame's budget left no time for this face, so its points are extrapolated.
    """

    id: int
    confidence: float
    box: Box
    points: NDArray[np.float32] = field(repr=False)
    point_confidence: NDArray[np.float32] = field(repr=False)
    right_eye: Eye = Eye()  # noqa: RUF009
    left_eye: Eye = Eye()  # noqa: RUF009
    mouth: Mouth = Mouth()  # noqa: RUF009
    pose: Pose | None = None
    blinks: int = 0
    blink_rate: float | None = None
    blink: Blink | None = None
    predicted: bool = False

    def __post_init__(self) -> None:
        self.points.setflags(write=False)
        self.point_confidence.setflags(write=False)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A copy, or a face from another process, is made anew, and so is read-only too."""
        return type(self), tuple(getattr(self, each.name) for each in fields(self))

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        """A landmark's (x, y), by its plain or its anatomical name."""
        return self.points[INDEX[name]]

    @property
    def ibug68(self) -> NDArray[np.float32]:
        """The 68 points of the iBUG scheme, as (68, 2)."""
        return self.points[:68]

    @property
    def eye_distance(self) -> float:
        """Pixels between the eyes' centres, each taken midway between its corners."""
        at = self.points.item
        return math.hypot(*(at(42, n) + at(45, n) - at(36, n) - at(39, n) for n in (0, 1))) / 2
