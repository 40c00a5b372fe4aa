"""Choosing a_l, the one weight of each filter in the papers' saliency."""

from collections.abc import Sequence

import cv2
import numpy as np

from foveate.pipeline.features.windows import Picture, as_picture
from foveate.pipeline.geometry import Floats, Points
from foveate.pipeline.paper.saliency import OCTAVES, Cues, resampled, responses
from foveate.pipeline.paper.scanpath import PARTS
from foveate.pipeline.paper.sequential import IRISES, own_frame
from foveate.pipeline.structure.shape import mirrored
from training.data import Example

COPIES = 3
SAMPLED_OCTAVE = 2
ON, OFF = 0.08, 0.28  # Eye distances from a region's centre: on it, and clear of it.
PART_TARGET = 0.15  # Nose and mouth are to be salient, but less so than the eyes.
RANDOM, HARDEST, MININGS = 40, 15, 3


def _varied(example: Example, rng: np.random.Generator) -> tuple[Picture, Points]:
    """A grey portrait at 256 px: mirrored or not, rolled, of any size, blurred and noisy."""
    grey: np.ndarray = example.image
    shape = example.shape
    if rng.random() < 0.5:
        grey, shape = cv2.flip(grey, 1), mirrored(shape) + grey.shape[1] - 1
    origin, axis = own_frame(shape)
    turn = np.exp(complex(rng.uniform(np.log(0.09), np.log(0.32)), rng.normal(0, 0.1))) * 256 / axis
    shift = complex(128, 100) + complex(*rng.uniform(-20, 20, 2)) - turn * origin
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    grey = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.4, 1.0) / abs(turn))
    small = cv2.warpAffine(grey, matrix, (256, 256), borderMode=cv2.BORDER_REPLICATE)
    noisy = small * rng.uniform(0.5, 1.1) + rng.normal(0, rng.uniform(0, 4), small.shape)
    return as_picture(noisy.clip(0, 255).astype(np.uint8)), turn * shape + shift


def _places(picture: Picture, shape: Points) -> tuple[Floats, Floats, Floats]:
    """The responses on the eyes, on nose and mouth, and clear of all four."""
    octaves = responses(picture)
    maps = [resampled(level.values, n, octaves, SAMPLED_OCTAVE) for n, level in enumerate(octaves)]
    stacked = np.concatenate(maps, axis=2).astype(np.float16)
    rows, columns = stacked.shape[:2]
    points = (np.arange(columns) + 1j * np.arange(rows)[:, None]) * octaves[SAMPLED_OCTAVE].step
    centres = np.array([*shape[IRISES], *(shape[part].mean() for part in PARTS.values())])
    away = np.abs(points[..., None] - centres) / abs(own_frame(shape)[1])
    eyes, parts = away[..., :2].min(axis=2), away[..., 2:].min(axis=2)
    return stacked[eyes < ON], stacked[parts < ON], stacked[np.minimum(eyes, parts) > OFF][::2]


def _logistic(samples: Sequence[tuple[Floats, float]]) -> np.ndarray:
    """Ridge logistic regression by Newton's method; the last weight is the bias."""
    inputs = np.pad(np.concatenate([x for x, _ in samples]), ((0, 0), (0, 1)), constant_values=1)
    inputs = inputs.astype(np.float32)
    targets = np.concatenate([np.full(len(x), target) for x, target in samples])
    weights = np.zeros(inputs.shape[1])
    for _ in range(8):
        chance = 0.5 + 0.5 * np.tanh(inputs @ weights / 2)
        bend = (inputs.T * (chance * (1 - chance)).astype(np.float32)) @ inputs
        slope = inputs.T @ (chance - targets) + weights
        weights -= np.linalg.solve(bend + np.eye(len(weights)), slope)
    return weights


def train_cues(examples: Sequence[Example], rng: np.random.Generator) -> Cues:
    places = [_places(*_varied(example, rng)) for example in examples for _ in range(COPIES)]
    samples = []
    for eyes, parts, others in places:
        samples += [(eyes, 1.0), (parts, PART_TARGET), (rng.choice(others, RANDOM), 0.0)]
    for _ in range(MININGS):
        weights = _logistic(samples)[:-1].astype(np.float32)
        samples += [(x[np.argsort(x @ weights)[-HARDEST:]], 0.0) for _, _, x in places]
    weights = _logistic(samples)
    return Cues(weights[:-1].reshape(OCTAVES, -1).astype(np.float32), float(weights[-1]))
