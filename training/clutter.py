"""Scenes with no upright face: photographs, writing, patterns, hands, and scraps of faces."""

import string
from collections.abc import Sequence

import cv2
import numpy as np

from foveate.pipeline.geometry import Floats, Pixels
from training.camera import Rng, blotches, log_uniform, photograph, relight
from training.occlusions import fill, hand, oval, stroke

SIDE = 384
LETTERS = list(string.ascii_letters + string.digits + "  ooOO00ee.,-=()")


def moved(image: Pixels, axis: complex, origin: complex, side: int, border: int) -> Pixels:
    """The image with its point z at axis · z + origin, on a square."""
    matrix = np.array([[axis.real, -axis.imag, origin.real], [axis.imag, axis.real, origin.imag]])
    return np.asarray(cv2.warpAffine(image, matrix, (side, side), borderMode=border), np.uint8)


def cutting(rng: Rng, photos: Sequence[Pixels], side: int, zoom: float) -> Floats:
    """Some part of some photograph, turned any way, though upright more often."""
    photo = photos[int(rng.integers(len(photos)))]
    axis = zoom * np.exp(1j * (rng.normal(0, 0.2) if rng.random() < 0.5 else 6.3 * rng.random()))
    middle = complex(*(rng.uniform(0.25, 0.75, 2) * photo.shape[::-1]))
    origin = side * (0.5 + 0.5j) - axis * middle
    return moved(photo, axis, origin, side, cv2.BORDER_REFLECT).astype(np.float32)


def _writing(rng: Rng, page: Pixels) -> None:
    ink, height = float(rng.choice([rng.uniform(0, 70), 255])), log_uniform(rng, 10, 70)
    width, by_hand = max(height * rng.uniform(0.04, 0.16), 1), rng.random() < 0.5
    for y in np.arange(height, SIDE, height * rng.uniform(1.1, 2)):
        if by_hand:
            for x in np.arange(0, SIDE, height * rng.uniform(0.6, 1.2)):
                time = np.linspace(0, rng.uniform(0.4, 1.5), 16)[:, None]
                waves = np.exp(1j * (time * rng.normal(0, 7, 3) + rng.uniform(0, 6.3, 3)))
                stroke(page, complex(x, y) + waves.sum(axis=1) * 0.2 * height, ink, width)
        else:
            text, font = "".join(rng.choice(LETTERS, 60)), int(rng.integers(8))
            cv2.putText(page, text, (0, int(y)), font, height / 28, ink, round(width), cv2.LINE_AA)


def _pattern(rng: Rng, page: Pixels) -> None:
    for _ in range(rng.integers(40, 400)):
        centre = complex(*rng.uniform(0, SIDE, 2))
        reach = log_uniform(rng, 3, 60) * np.exp(1j * rng.normal(0, 1))
        shape = oval(centre, reach, rng.uniform(0.15, 1), rng.uniform(0.2, 1.3))
        if rng.random() < 0.7:
            fill(page, shape, rng.uniform(0, 255))
        else:
            stroke(page, shape[: rng.integers(6, 26)], rng.uniform(0, 255), rng.uniform(1, 5))


def _scraps(rng: Rng, scene: Floats, faces: Sequence[Pixels]) -> None:
    """Skin, hair, ears and single features: all of a person but a face."""
    for _ in range(40):
        face, side = faces[int(rng.integers(len(faces)))], int(rng.integers(40, 130))
        whole = rng.random() < 0.3
        zoom = side / len(face) * (1.0 if whole else rng.uniform(2.6, 5))
        axis = zoom * np.exp(1j * (rng.uniform(1.9, 4.4) if whole else rng.normal(0, 0.8)))
        middle = len(face) * (0.5 + 0.5j if whole else complex(*rng.uniform(0.1, 0.9, 2)))
        scrap = moved(face, axis, side * (0.5 + 0.5j) - axis * middle, side, cv2.BORDER_REPLICATE)
        fade = np.minimum(np.hanning(side) * 4, 1).astype(np.float32)
        y, x = rng.integers(SIDE - side, size=2)
        under = scene[y : y + side, x : x + side]
        under += (scrap - under) * fade * fade[:, None]


def clutter(rng: Rng, photos: Sequence[Pixels], faces: Sequence[Pixels]) -> Pixels:
    scene, draw = cutting(rng, photos, SIDE, log_uniform(rng, 0.6, 1.8)), rng.random()
    if draw < 0.16:
        paper = rng.uniform(90, 220) + 12 * blotches(rng, scene.shape, 6)
        page = np.clip(scene if rng.random() < 0.3 else paper, 0, 255).astype(np.uint8)
        (_writing if draw < 0.11 else _pattern)(rng, page)
        scene = cutting(rng, [page], SIDE, 1.0)
    elif draw < 0.26:
        _scraps(rng, scene, faces)
    elif draw < 0.3:
        for _ in range(5):
            tip = complex(*rng.uniform(0, SIDE, 2))
            hand(rng, scene, tip, rng.uniform(20, 60), rng.uniform(60, 200))
    elif draw < 0.38:
        scene = 255 - scene
    elif draw < 0.46:  # Symmetry makes anything more like a face.
        scene[:, SIDE // 2 :] = scene[:, SIDE // 2 - 1 :: -1]
    if rng.random() < 0.1:  # A bare wall: responses are normalised, so its faint marks count too.
        scene = (scene - scene.mean()) * np.float32(log_uniform(rng, 0.04, 0.3))
        scene += rng.uniform(60, 250)
    return photograph(rng, relight(rng, scene, 80), 40)
