"""Jitter and lag, on clips that move one picture in a known way."""

import cmath
import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from benchmarks.scorers.landmarks import SCORED, Landmarks, eye_axis
from foveate.pipeline.geometry import Pixels

RATE, FRAMES = 30, 150
SETTLING = 10  # Frames that are not scored.
NOISE = 4.0  # Of the sensor, in grey levels.
# Each sways with an amplitude and at so many hertz: shifts, in lengths of the shorter side; the
# roll, in radians; and the logarithm of the zoom.
ACROSS, DOWN, ROLL, ZOOM = (0.12, 0.7), (0.06, 0.45), (0.2, 0.5), (0.12, 0.3)


class KnownMotion:
    """A picture under noise, that stays still or is `moving`."""

    def __init__(self, picture: Pixels, *, moving: bool) -> None:
        self._picture, self._moving = picture, moving

    def frames(self) -> Iterator[Pixels]:
        rng, (height, width) = np.random.default_rng(0), self._picture.shape[:2]
        for number in range(FRAMES):
            axis, origin = self.similarity(number)
            row = np.array([axis, 1j * axis, origin])
            moved = cv2.warpAffine(
                self._picture,
                np.stack([row.real, row.imag]),
                (width & ~1, height & ~1),
                flags=cv2.INTER_CUBIC,
                borderMode=cv2.BORDER_REPLICATE,
            )
            grain = rng.normal(0, NOISE, moved.shape[:2])
            yield np.clip(moved + grain[..., None], 0, 255).astype(np.uint8)

    def wander(self, faces: Sequence[Landmarks]) -> float:
        """From the face in each frame: how far its points stray once the motion is undone.

        It is the root mean square from each point's own mean, in percent of the eye distance.
        """
        tracks = np.array([[face[name] for name in SCORED] for face in faces])
        axes, origins = np.array([self.similarity(n) for n in range(FRAMES)]).T[:, :, None]
        undone = ((tracks - origins) / axes)[SETTLING:]
        size = abs(eye_axis(dict(zip(SCORED, undone.mean(axis=0), strict=True))))
        return 100 * math.sqrt(undone.var(axis=0).mean()) / size

    def similarity(self, number: int) -> tuple[complex, complex]:
        """In this frame, the picture's point z lies at axis · z + origin."""
        across, down, roll, zoom = (
            self._moving * amplitude * math.sin(math.tau * hertz * number / RATE)
            for amplitude, hertz in (ACROSS, DOWN, ROLL, ZOOM)
        )
        height, width = self._picture.shape[:2]
        axis, middle = cmath.exp(complex(zoom, roll)), complex(width, height) / 2
        return axis, middle + min(height, width) * complex(across, down) - axis * middle
