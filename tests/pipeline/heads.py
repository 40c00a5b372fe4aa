"""Detections of the mean head, in any pose and with any expression."""

import numpy as np

from foveate.pipeline.detection import Detection
from foveate.pipeline.head.mean import mean_head
from foveate.pipeline.landmarks import POINTS
from foveate.pipeline.paper.strategy import filled_in
from foveate.pipeline.signals.readout import GAP, OPENING, POSE_TERMS, signal_model


def named(*words):
    """The numbers of the points that have all of these words in their names."""
    return [n for n, name in enumerate(POINTS) if all(word in name for word in words)]


def rotation(yaw, pitch, roll):
    """As docs/signals.md says: x right, y down, z away; pitch first, then yaw, then roll."""
    (cy, cp, cr), (sy, sp, sr) = (f(np.radians([yaw, pitch, roll])) for f in (np.cos, np.sin))
    return (
        np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
        @ np.array([[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]])
        @ np.array([[1, 0, 0], [0, cp, sp], [0, -sp, cp]])
    )


def shutting(reading):
    """How far the mean head's points must move down for one reading, a gap, to be 0."""
    model = signal_model()
    row = model.readout[reading]
    gap = row[:POSE_TERMS] @ mean_head()[:, :2].ravel() + row[POSE_TERMS]
    return gap / -row[1:POSE_TERMS:2].clip(max=0).sum()


def head(pose=(0, 0, 0), centre=320 + 240j, size=80, lids=(1, 1), moves=(), hidden=()):
    """`lids` scales each eye's gap; `moves` are (points, x + iy) in eye distances."""
    points = mean_head()[:, :3].astype(np.float64)
    for side, share in zip(("right", "left"), lids, strict=True):
        points[named(f"{side}_upper_lid"), 1] += (1 - share) * shutting(GAP)
    points[named("lower_lip"), 1] -= shutting(OPENING)
    for which, move in moves:
        points[which, :2] += move.real, move.imag
    x, y, z = rotation(*pose) @ points.T
    confidence = np.full(len(POINTS), 0.9, np.float32)
    confidence[list(hidden)] = 0.1
    visible = tuple(POINTS.index(f"{side}_iris") not in hidden for side in ("right", "left"))
    axis = complex(size * np.exp(1j * np.radians(pose[2])))
    shape = centre + size * (x + 1j * y)
    return Detection(
        shape,
        complex(centre),
        axis,
        0.99,
        confidence,
        visible,
        z.astype(np.float32),
        np.ones(1, np.float32),
    )


def partial(detection, missing):
    """As the published parameters find it: flat, and without some points."""
    shape = detection.shape.copy()
    shape[missing] = complex(np.nan, np.nan)
    return filled_in(shape, detection.centre, detection.axis, detection.confidence)
