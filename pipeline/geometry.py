"""Points are complex numbers, x + iy, so a similarity is z → axis · z + origin."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foveate.pipeline.jit.compiler import loop

Points = NDArray[np.complex128]
Floats = NDArray[np.float32]
Indices = NDArray[np.int32]
Pixels = NDArray[np.uint8]


class Gaussian(NamedTuple):
    """A centre and a covariance; its contour lines are the papers' ellipses."""

    centre: complex
    xx: float
    xy: float
    yy: float


@loop
def length(z: complex) -> float:
    return math.sqrt(z.real * z.real + z.imag * z.imag)


@loop
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@loop
def inverse(z: complex) -> complex:
    return z.conjugate() * (1 / (dot(z, z) + 1e-30))


@loop
def contour(gaussian: Gaussian, point: complex) -> float:
    """h = (x − m)ᵀ Cov⁻¹ (x − m): the contour line on which a point lies."""
    x, y = (point - gaussian.centre).real, (point - gaussian.centre).imag
    determinant = gaussian.xx * gaussian.yy - gaussian.xy * gaussian.xy
    return (gaussian.yy * x * x - 2 * gaussian.xy * x * y + gaussian.xx * y * y) / determinant


@loop
def centroid(points: Points) -> complex:
    summed = 0j
    for n in range(len(points)):
        summed += points[n]
    return summed * (1 / len(points))


@loop
def align(source: Points, target: Points, weights: Floats) -> tuple[complex, complex]:
    """The (axis, origin) that brings source nearest to target, by weighted least squares."""
    mass, source_sum, target_sum, product, square = 0.0, 0j, 0j, 0j, 0.0
    for n in range(len(source)):
        mass += weights[n]
        source_sum += weights[n] * source[n]
        target_sum += weights[n] * target[n]
        product += weights[n] * source[n].conjugate() * target[n]
        square += weights[n] * dot(source[n], source[n])
    source_mean, target_mean = source_sum * (1 / mass), target_sum * (1 / mass)
    variance = square - dot(source_sum, source_mean)
    axis = (product - source_sum.conjugate() * target_mean) * (1 / variance)
    return axis, target_mean - axis * source_mean


@loop
def sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(min(-x, 60.0)))


def log_odds(chance: float) -> float:
    """The inverse of `sigmoid`, within ±32."""
    return math.log(chance + 1e-14) - math.log(1 - chance + 1e-14)


def as_pairs(points: Points, mirrored: bool = False) -> Floats:
    """Points as (…, 2) of x and y, taken out of a mirrored picture if they were in one."""
    x = -points.real if mirrored else points.real
    return np.stack([x, points.imag], axis=-1).astype(np.float32)
