"""Labelled faces as a camera might meet them: in some place, in some light, perhaps covered."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.features.windows import Picture, as_picture
from foveate.pipeline.geometry import Floats, Pixels, Points
from foveate.pipeline.structure.shape import MIRROR, mirrored
from training.camera import Rng, log_uniform, photograph, relight
from training.clutter import cutting
from training.data import Example
from training.deformations import deformed, random_deformation, reading_places
from training.occlusions import fill, occlude, oval

ROOMY_BELOW = 28  # Smaller faces get room enough around them for the saliency pyramid.


class Case(NamedTuple):
    """`size` is the eye distance that the face would have from the front; `depth` is in sizes."""

    picture: Picture
    shape: Points
    size: float
    depth: Floats
    hidden: NDArray[np.bool_]
    person: str


def flipped(case: Case) -> Case:
    picture = case.picture._replace(mirrored=not case.picture.mirrored)
    depth, hidden = case.depth[MIRROR], case.hidden[MIRROR]
    return Case(picture, mirrored(case.shape), case.size, depth, hidden, case.person)


def grey(image: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), np.uint8)


def _eye_line(example: Example) -> tuple[complex, float]:
    """From the right eye to the left one: across the picture, and in depth."""
    shape, depth = example.shape, example.depth
    return shape[42:48].mean() - shape[36:42].mean(), depth[42:48].mean() - depth[36:42].mean()


def frontal_size(example: Example) -> float:
    across, deep = _eye_line(example)
    return float(np.hypot(abs(across), deep))


def yaw_of(example: Example) -> float:
    """In degrees."""
    across, deep = _eye_line(example)
    return float(np.degrees(np.arctan2(deep, abs(across))))


def rarity(example: Example) -> float:
    """How much more often than a plain face to show this one."""
    shape, size = example.shape, frontal_size(example)
    shut = abs(shape[72] - shape[73]) + abs(shape[74] - shape[75]) < 0.11 * size
    gaping = abs(shape[62] - shape[66]) > 0.22 * size
    turned = abs(_eye_line(example)[1]) > 0.47 * size
    return 1.0 + 1.0 * shut + 2.0 * gaping + 1.0 * turned + 3.0 * (size > 105)


def behind_sunglasses(example: Example) -> bool:
    """The labels do not say what is hidden: here both eyes are far darker than the cheeks."""
    side = int(0.3 * frontal_size(example))
    eyes = example.shape[36:48].reshape(2, 6).mean(axis=1)
    cheeks = (eyes + 2 * example.shape[[70, 71]]) / 3 + (eyes - eyes[::-1]) * 0.15
    at_eyes, at_cheeks = (
        [cv2.getRectSubPix(example.image, (side, side), (z.real, z.imag)) for z in places]
        for places in (eyes + 0.05j * (eyes[1] - eyes[0]), cheeks)
    )
    brightest = max(np.percentile(patch, 88) for patch in at_eyes)
    return bool(brightest < 0.42 * np.mean(at_cheeks))


def _place(rng: Rng, example: Example, size: float, side: int) -> tuple[Floats, Floats, Points]:
    """The picture on a square, how much of each pixel it covers, and its shape there."""
    zoom = size / frontal_size(example)
    image = example.image
    shrink = min(zoom * rng.uniform(1, 1.5), 1.0)
    small = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    shape = (example.shape + 0.5 + 0.5j) * shrink - 0.5 - 0.5j
    turn, skew = np.exp(1j * rng.normal(0, 0.15)), complex(*rng.normal(0, [0.03, 0.015]))
    across, down = zoom / shrink * turn * np.array([1 + skew, 1j * (1 - skew)])
    shape = shape.real * across + shape.imag * down
    origin = side * (0.5 + 0.5j) - shape[:68].mean() + complex(*rng.random(2))
    matrix = np.array([[across, down, origin]])
    matrix = np.vstack([matrix.real, matrix.imag])
    shape += origin
    field = random_deformation(rng, shape, size) if rng.random() < 0.6 else np.zeros_like
    places = reading_places(field, side, np.asarray(cv2.invertAffineTransform(matrix)))
    placed = cv2.remap(small, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.remap(np.full_like(small, 255), places, None, cv2.INTER_NEAREST)
    shape = deformed(field, shape)
    if rng.random() < 0.3:  # Keep the head alone, so that its outline meets all kinds of things.
        head, brow = np.zeros((side, side), np.uint8), shape[17:27].mean()
        fill(head, shape[:17] + (shape[:17] - brow) * rng.uniform(0.05, 0.2), 255)
        fill(head, oval((shape[0] + shape[16]) / 2, 0.62 * (shape[16] - shape[0]), 1.1), 255)
        inside = np.minimum(inside, head)
    soft = int(size * rng.uniform(0.05, 0.3)) + 1
    return placed.astype(np.float32), cv2.blur(inside, (soft, soft)) / np.float32(255), shape


def make_case(
    rng: Rng, example: Example, shaded: bool, photos: Sequence[Pixels], at_eyes: bool
) -> Case:
    """`example` is grey; `shaded` says that it wears sunglasses."""
    largest = min(frontal_size(example), 100)
    size = log_uniform(rng, 10, 40) if rng.random() < 0.42 else rng.uniform(40, max(largest, 41))
    side = int(size * (6 if size < ROOMY_BELOW else 3.5))
    image, inside, shape = _place(rng, example, size, side)
    stuff = cutting(rng, photos, side, log_uniform(rng, 0.6, 3))
    if rng.random() < 0.8:
        behind = stuff * rng.uniform(0.2, 1)
        image = behind + (image - behind) * inside
    if rng.random() < 0.15:  # Wrinkles, stubble and dirt: the fitting faces are mostly smooth.
        detail = stuff - cv2.GaussianBlur(stuff, (0, 0), size * rng.uniform(0.02, 0.06))
        image *= 1 + np.tanh(detail[:, ::-1] / 25) * rng.uniform(0.05, 0.3)
    cover = occlude(rng, image, shape, size, stuff[::-1], at_eyes)
    pixels = photograph(rng, relight(rng, image, size), size)
    x, y = (np.clip(np.round(part), 0, side - 1).astype(int) for part in (shape.real, shape.imag))
    hidden = cover[y, x] > 127
    if shaded:
        hidden[[*range(36, 48), 68, 69, *range(72, 80)]] = True
    if rng.random() < 0.07:  # The frame's edge cuts the face.
        top, bottom, left = np.eye(3, dtype=int)[rng.integers(3)] * int(
            side / 2 - size * rng.uniform(0.3, 1.2)
        )
        pixels, shape = pixels[top : side - bottom, left:], shape - complex(left, top)
        hidden |= (shape.real < 0) | (shape.imag < 0) | (shape.imag > len(pixels))
    depth = (example.depth - example.depth.mean()) / frontal_size(example)
    return Case(as_picture(pixels), shape, size, depth, hidden, example.name)


def make_cases(
    seed: int,
    examples: Sequence[Example],
    photos: Sequence[Pixels],
    count: int,
    at_eyes: bool = False,
) -> Iterator[Case]:
    """`at_eyes` covers an eye far more often."""
    rng = np.random.default_rng(seed)
    odds = np.array([rarity(example) for example in examples])
    shaded = [behind_sunglasses(example) for example in examples]
    for n in rng.choice(len(examples), count, p=odds / odds.sum()):
        yield make_case(rng, examples[n], shaded[n], photos, at_eyes)


def with_mirrored(cases: Iterable[Case]) -> list[Case]:
    return [either for case in cases for either in (case, flipped(case))]
