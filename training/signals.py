"""Training the mean head, and how each signal is read from a face."""

from pathlib import Path

import numpy as np

from foveate.pipeline.geometry import Floats
from foveate.pipeline.head.mean import HeadModel
from foveate.pipeline.head.pose import face_front
from foveate.pipeline.landmarks import POINTS
from foveate.pipeline.signals.readout import HEAD, POSE_TERMS, READINGS, TERMS, SignalModel
from foveate.pipeline.structure.shape import MIRROR, numbers
from training.context import Context
from training.data import is_held_out, read_shapes

X, Y = 0, 1
# Points that expressions hardly move: the upper outline, the nose, and the eyes' corners.
RIGID = np.array([0, 1, 2, 14, 15, 16, *range(27, 37), 39, 42, 45])
# In eye distances: from the eye's pivot to its iris, 10 mm of 63. Up and down, the eye's corners
# go along about half of the way.
EYE_RADIUS, FOLLOWING = 0.16, 0.5
FRONTAL = 0.15  # Radians of yaw and of pitch, within which most people look at the camera.
# Quantiles of FairFace's smiles. People who are turned away smile less, so only the faces at rest
# tell what a turn does.
AT_REST, NO_SMILE, BROAD_SMILE = 0.15, 0.35, 0.88
SMILE_RIDGE = 0.01  # In eye distances: finer differences of shape are not to tell a smile.
WIDE_MOUTH = 0.6  # In eye distances: the gap between the lips that reads 1.
HIGH_BROW = 0.1  # In eye distances: the raise that reads 1.
SHUT_SHARE = 0.04  # The quantile of FairFace's gaps between the lids that is a typical shut eye's.


def rotation_between(mean: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """The rotations that bring the rigid points of `mean` nearest to those of each shape."""
    rigid = mean[RIGID] - mean[RIGID].mean(axis=0)
    left, _, right = np.linalg.svd(np.swapaxes(shapes[..., RIGID, :], -1, -2) @ rigid)
    return left @ right


def _symmetric(shape: np.ndarray) -> np.ndarray:
    shape = shape + shape[MIRROR] * [-1, 1, 1]
    eyes = shape[[42, 45]].mean(axis=0) - shape[[36, 39]].mean(axis=0)
    return (shape - shape[RIGID].mean(axis=0)) / np.linalg.norm(eyes)


def _mean_head(shapes: np.ndarray, frontal: np.ndarray) -> Floats:
    """The Procrustes mean of `shapes`, turned as the heads of the `frontal` ones are."""
    mean = level = _symmetric(frontal.mean(axis=0))
    for _ in range(3):
        mean = _symmetric((shapes @ rotation_between(mean, shapes)).mean(axis=0))
    mean = mean @ rotation_between(mean, level).T
    weights = np.isin(np.arange(len(POINTS)), RIGID) / len(RIGID)
    return np.column_stack([mean, weights]).astype(np.float32)


def _terms(shapes: np.ndarray, mean: Floats) -> np.ndarray:
    """(2 · shapes, TERMS), of the shapes and then of their mirror images."""
    both = np.concatenate([shapes, shapes[:, MIRROR] * [-1, 1, 1]])
    terms = np.empty((len(both), TERMS), np.float32)
    for shape, row in zip(both, terms, strict=True):
        flat, depth = shape[:, 0] + 1j * shape[:, 1], shape[:, 2].astype(np.float32)
        yaw, pitch, _ = face_front(flat, depth, 1.0, mean, row)
        row[POSE_TERMS:] = 1, yaw, pitch, yaw * yaw, yaw * pitch, pitch * pitch
    return terms.astype(np.float64)


def _mean_of(axis: int, *names: str) -> np.ndarray:
    """The row of a readout that takes the mean x or y of some points."""
    row = np.zeros(TERMS)
    row[2 * numbers(*names) + axis] = 1 / len(names)
    return row


def _corrected(row: np.ndarray, terms: np.ndarray, quantile: float) -> np.ndarray:
    """A row shifted so that this quantile of its readings is 0 at every pose."""
    pose, values, weights = terms[:, POSE_TERMS:], terms @ row, np.ones(len(terms))
    for _ in range(30):
        slopes = np.linalg.solve((pose.T * weights) @ pose, (pose.T * weights) @ values)
        above = values - pose @ slopes
        weights = np.abs(quantile - (above < 0)) / (np.abs(above) + 0.01 * values.std())
    return np.concatenate([row[:POSE_TERMS], -slopes])


def _scaled(row: np.ndarray, zero: float, unit: float) -> np.ndarray:
    return (row - zero * (np.arange(TERMS) == POSE_TERMS)) / unit


def _gaze_row(row: np.ndarray, angle: int, wild: np.ndarray) -> np.ndarray:
    """The sine of an eye's turn in the head, so shifted that it undoes the head's slight turn."""
    pose = wild[:, POSE_TERMS + 1 : POSE_TERMS + 3]
    frontal = (np.abs(pose) < FRONTAL).all(axis=1)
    return _scaled(row, np.median((wild @ row + pose[:, angle])[frontal]), 1)


def _eye_rows(side: str, wild: np.ndarray) -> list[np.ndarray]:
    def mean_of(axis: int, *names: str) -> np.ndarray:
        return _mean_of(axis, *(f"{side}_{name}" for name in names))

    upper, lower = (
        mean_of(Y, f"{lid}_lid_outer", f"{lid}_lid", f"{lid}_lid_inner")
        for lid in ("upper", "lower")
    )
    gap = lower - upper
    shut = np.quantile(wild @ gap, SHUT_SHARE)
    middle = [mean_of(axis, "eye_outer", "eye_inner") for axis in (X, Y)]
    across, up = mean_of(X, "iris") - middle[X], middle[Y] - mean_of(Y, "iris")
    brow = _corrected(middle[Y] - mean_of(Y, "brow_2", "brow_3", "brow_4", "brow_5"), wild, 0.5)
    return [
        _scaled(gap, shut, np.median(wild @ gap) - shut),
        _gaze_row(across / EYE_RADIUS, X, wild),
        _gaze_row(up / (EYE_RADIUS * FOLLOWING), Y, wild),
        brow / HIGH_BROW,
    ]


def _mouth_rows(wild: np.ndarray, neutral: np.ndarray, smiling: np.ndarray) -> list[np.ndarray]:
    gap = _mean_of(Y, "lower_lip_inside") - _mean_of(Y, "upper_lip_inside")
    # Fisher's discriminant: how people's own smiles differ from their rest, against all variation.
    lips = np.arange(2 * POINTS.index("right_mouth_corner"), 2 * POINTS.index("right_iris"))
    spread = np.cov(wild[:, lips].T) + SMILE_RIDGE**2 * np.eye(len(lips))
    smile = np.zeros(TERMS)
    smile[lips] = np.linalg.solve(spread, (smiling.mean(axis=0) - neutral.mean(axis=0))[lips])
    smile = _corrected(smile, wild, AT_REST)
    smile = _scaled(smile, np.quantile(wild @ smile, NO_SMILE), 1)
    broad = np.quantile(wild @ smile, BROAD_SMILE)
    return [_scaled(gap, np.median(neutral @ gap), WIDE_MOUTH), smile / broad]


def _labelled_shapes(data: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(faces, points, xyz) of FairFace, of the neutral portraits, and of the smiling ones."""
    fairface, portraits = (
        {name: xyz for name, xyz in read_shapes(data / set_, data).items() if not is_held_out(name)}
        for set_ in ("fairface", "portraits")
    )
    neutral, smiling = (
        np.array([xyz for name, xyz in portraits.items() if name.startswith(kind)], np.float64)
        for kind in ("neutral", "smiling")
    )
    return np.array(list(fairface.values()), np.float64), neutral, smiling


def train_head(context: Context) -> HeadModel:
    faces, frontal, _ = _labelled_shapes(context.pictures.data)
    return HeadModel(_mean_head(faces, frontal))


def train_signals(context: Context) -> SignalModel:
    mean = context.parts["head"].mean
    wild, neutral, smiling = (
        _terms(each, mean) for each in _labelled_shapes(context.pictures.data)
    )
    rows = [*_eye_rows("right", wild), *_eye_rows("left", wild)]
    readout = np.array([*rows, *_mouth_rows(wild, neutral, smiling), np.zeros(TERMS)])
    needs = np.abs(readout[:, :POSE_TERMS]).reshape(READINGS, -1, 2).sum(axis=2)
    needs[HEAD] = mean[:, 3]
    needs /= needs.sum(axis=1, keepdims=True)
    return SignalModel(readout.astype(np.float32), needs.astype(np.float32))
