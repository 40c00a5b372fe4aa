"""Things drawn over a face: hands, masks, glasses, hair and whatever else gets in the way."""

import cv2
import numpy as np

from foveate.pipeline.geometry import Floats, Pixels, Points
from foveate.pipeline.landmarks import INDEX
from training.camera import Rng, blotches

FRACTION_BITS = 4  # OpenCV draws between pixels when coordinates carry these.


def fixed(points: Points | complex) -> np.ndarray:
    pairs = np.asarray(points, np.complex128)[..., None].view(np.float64)
    return np.round(pairs * 2**FRACTION_BITS).astype(np.int32)


def fill(layer: Pixels, polygon: Points, value: float) -> None:
    cv2.fillPoly(layer, [fixed(polygon)], float(value), cv2.LINE_AA, FRACTION_BITS)


def stroke(layer: Pixels, path: Points, value: float, width: float) -> None:
    thickness = max(round(width), 1)
    cv2.polylines(layer, [fixed(path)], False, float(value), thickness, cv2.LINE_AA, FRACTION_BITS)


def oval(centre: complex, axis: complex, height: float, squareness: float = 1.0) -> Points:
    turn = np.exp(2j * np.pi * np.arange(25) / 24)
    x, y = (np.sign(part) * np.abs(part) ** squareness for part in (turn.real, turn.imag))
    return centre + axis * (x + 1j * height * y)


def _blend(image: Floats, paint: Floats | float, cover: Pixels, softness: float) -> None:
    alpha = cv2.GaussianBlur(cover, (0, 0), max(softness, 0.3)) * np.float32(1 / 255)
    image += (paint - image) * alpha


def hand(rng: Rng, image: Floats, tip: complex, size: float, skin: float) -> Pixels:
    """Draw one to five shaded fingers and a palm, reaching to `tip`; gives what they cover."""
    cover, paint = np.zeros(image.shape, np.uint8), np.full(image.shape, 90, np.uint8)
    down = np.exp(1j * rng.normal(np.pi / 2, 0.9))
    width, fingers = size * rng.uniform(0.24, 0.5), rng.choice([1, 1, 2, 4, 4, 5])
    width *= rng.uniform(1, 1.5) if fingers == 1 else 1
    wrist = tip + down * size * rng.uniform(1.1, 1.8)
    bones = [(np.array([wrist, wrist + down * size]), width * max(fingers, 3))]
    for n in np.arange(fingers) - (fingers - 1) / 2:
        end = tip + 1j * down * n * width * rng.uniform(0.95, 1.3) + down * abs(n) * 0.12 * size
        base = wrist + 1j * down * n * width * 0.9
        knuckle = (end + base) / 2 + rng.normal(0, 0.07) * size * 1j * down
        bones.append((np.array([end - down * 0.2 * size, knuckle, base]), width))
    light, depth = np.exp(6.3j * rng.random()), rng.uniform(10, 85)
    for path, thickness in bones:
        stroke(cover, path, 255, thickness)
        for share in (1.0, 0.82, 0.6, 0.3):
            shifted = path + light * (1 - share) * 0.25 * thickness
            stroke(paint, shifted, 135 - depth * share**2, thickness * share)
        if rng.random() < 0.5 and thickness == width:  # A nail, and the creases of a knuckle.
            nail = oval(path[0] + down * rng.uniform(0, 0.3) * width, down * 0.45 * width, 0.7, 0.7)
            fill(paint, nail, rng.uniform(110, 170))
            stroke(paint, nail, rng.uniform(70, 120), 0.05 * width)
            for along in rng.uniform(0.5, 1.1, 3):
                middle = path[0] + (path[1] - path[0]) * along
                crease = middle + 0.35j * down * width * np.array([-1, 0.15j, 1])
                stroke(paint, crease, rng.uniform(70, 115), 0.05 * width)
    tone = cv2.GaussianBlur(paint, (0, 0), rng.uniform(0.01, 0.04) * size) * np.float32(skin / 120)
    tone *= rng.uniform(0.6, 1.7) * (1 + 0.04 * blotches(rng, image.shape, 30))
    shadow = cv2.blur(cover, (int(0.25 * size) + 1,) * 2) * np.float32(rng.uniform(0, 0.6) / 255)
    image *= 1 - shadow
    _blend(image, tone, cover, size * rng.uniform(0.005, 0.03))
    return cover


def _glasses(rng: Rng, image: Floats, eyes: Points, dark: bool) -> Pixels:
    axis = eyes[1] - eyes[0]
    size = abs(axis)
    lenses, rims = np.zeros((2, *image.shape), np.uint8)
    radius, height, square = rng.uniform(0.36, 0.47), rng.uniform(0.55, 0.95), rng.uniform(0.5, 1)
    shift = axis * complex(rng.normal(0, 0.04), rng.normal(0.05, 0.04))
    width = size * rng.uniform(0.015, 0.07)
    for eye, side in zip(eyes + shift, (-1, 1), strict=True):
        lens = oval(eye + 0.03 * side * axis, axis * radius, height, square)
        fill(lenses, lens, 255)
        stroke(rims, lens, 255, width)
        for ends in ((radius, 0.65 - 0.1j), (-radius, -0.5 - 0.08j)):
            path = eye + axis * (side * np.real(ends) + 1j * np.imag(ends) - 0.08j)
            stroke(rims, path, 255, width)
    if dark:
        tint = rng.uniform(5, 60) * np.exp(rng.uniform(0, 0.7) * blotches(rng, image.shape, 16))
        _blend(image, tint + image * rng.uniform(0, 0.08), lenses, 0.01 * size)
    if rng.random() < 0.5:
        glare = np.zeros(image.shape, np.uint8)
        spot = axis * complex(*rng.normal(0, 0.15, 2))
        for eye in eyes:
            reach = axis * rng.uniform(0.03, 0.16) * np.exp(1j * rng.normal(0, 0.5))
            fill(glare, oval(eye + spot, reach, rng.uniform(0.3, 1), 0.6), rng.uniform(60, 230))
        _blend(image, 250.0, np.minimum(glare, lenses), 0.015 * size)
    strength = rng.uniform(0.5, 1) * min(width, 1)
    tone = rng.uniform(5, 70) if rng.random() < 0.8 else rng.uniform(100, 230)
    _blend(image, tone, (rims * strength).astype(np.uint8), 0.008 * size)
    return lenses if dark else np.zeros_like(lenses)


def occlude(
    rng: Rng, image: Floats, shape: Points, size: float, stuff: Floats, at_eyes: bool
) -> Pixels:
    """Perhaps draw something over a face, in place, and give what is no longer to be seen.

    `stuff` is a picture of anything, of the image's size.
    """
    cover = np.zeros(image.shape, np.uint8)
    eyes = np.array([shape[36:42].mean(), shape[42:48].mean()])
    axis = (eyes[1] - eyes[0]) / abs(eyes[1] - eyes[0]) * size
    spot = rng.choice([*eyes, shape[INDEX["lower_lip"]], *rng.choice(shape[:68], 2)])
    spot += axis * complex(*rng.normal(0, 0.17, 2))
    draw = rng.random()
    if at_eyes:
        spot = rng.choice(eyes) + axis * complex(*rng.normal(0, 0.1, 2))
        draw *= rng.choice([0.11, 0.33])
    if draw < 0.11:
        nose = shape[INDEX["nose_ridge_2"]]
        skin = cv2.getRectSubPix(image, (int(size),) * 2, (nose.real, nose.imag)).mean()
        return hand(rng, image, spot, size, float(skin))
    if draw < 0.21:
        return _glasses(rng, image, eyes, dark=draw < 0.14)
    if draw < 0.23:  # A mask.
        top = shape[rng.choice([28, 29, 30])]
        fill(
            cover,
            np.array([*(shape[2:15] + 0.05j * axis), top + 0.2 * axis, top - 0.2 * axis]),
            255,
        )
        stuff = (blotches(rng, image.shape, 14) * 0.08 + 1) * np.float32(rng.uniform(20, 240))
    elif draw < 0.29:  # An object.
        reach = axis * rng.uniform(0.25, 0.9) * np.exp(6.3j * rng.random())
        fill(cover, oval(spot, reach, rng.uniform(0.3, 1), rng.uniform(0.2, 1)), 255)
    elif draw < 0.33:  # A brim or a fringe.
        middle = eyes.mean() + axis * complex(rng.normal(0, 0.5), rng.uniform(-1.4, -0.95))
        fill(cover, oval(middle, 1.6 * axis * np.exp(1j * rng.normal(0, 0.25)), 0.55), 255)
        stuff = stuff * np.float32(rng.uniform(0.1, 0.8))
    else:
        return cover
    _blend(image, stuff, cover, size * rng.uniform(0.005, 0.04))
    return cover
