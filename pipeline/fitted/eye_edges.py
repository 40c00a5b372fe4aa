"""Measuring, with the basic filter operations, the iris and the lids that regression predicted.

All of this is written for the right eye; the left one is the right one of the mirrored picture.
"""

from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.filters import edge_at
from foveate.pipeline.features.labels import FIRST_CELL, FeatureMap, to_cells
from foveate.pipeline.geometry import Floats, Points, dot, length
from foveate.pipeline.jit.compiler import kernel, loop
from foveate.pipeline.structure.operations import find_edge, follow_edge
from foveate.pipeline.structure.shape import (
    EYE,
    INNER,
    IRIS,
    LOWER,
    OUTER,
    RIM_INNER,
    RIM_OUTER,
    UPPER,
    UPPER_INNER,
    UPPER_OUTER,
)

IRIS_TRACES, TRACES, TRACE_LENGTH = 4, 7, 4
MEASURES = 6  # The iris's x, y and radius; the heights of UPPER_OUTER, UPPER_INNER and LOWER.
HALF_TRUST = 6.0  # The edge strength, in grey levels a pixel, that counts half.
WEAKEST = 0.4  # An edge has ended where it is this much weaker than where it was found.


class EyeEdges(NamedTuple):
    """`offsets` are the measures less the prediction, in the window's pixels, and `trust` runs
    from 0 to 1. `traces` is (TRACES, TRACE_LENGTH) in the picture, with `lengths` of each used."""

    offsets: Floats
    trust: Floats
    traces: Points
    lengths: np.ndarray


@loop
def _trace(
    basis: Floats, start: complex, normal: complex, reach: float, stride: float, trace: Points
) -> int:
    trace[0], strength = find_edge(basis, start, normal, reach)
    if strength <= 0:
        return 0
    return 1 + follow_edge(basis, trace[0], normal, stride, 0.45, WEAKEST * strength, trace[1:])


@loop
def _trust(strength: float) -> float:
    return max(strength, 0.0) / (max(strength, 0.0) + HALF_TRUST)


@loop
def _measure_iris(basis: Floats, eye: Points, found: EyeEdges) -> None:
    """Follow the rim up and down from both sides, and fit a circle to what lies between lids."""
    radius = max(0.5 * length(eye[RIM_INNER] - eye[RIM_OUTER]), 1.0)
    outer = inner = outer_mass = inner_mass = 0.0
    down = down_mass = down_sum = 0.0
    for n in range(IRIS_TRACES):
        normal = complex(n // 2 * 2 - 1, 0.0)
        stride = (n % 2 - 0.5) * 0.5 * radius
        start = eye[IRIS] + normal * radius
        found.lengths[n] = _trace(basis, start, normal, 0.35 * radius, stride, found.traces[n])
        for step in range(n % 2, found.lengths[n]):
            point = found.traces[n, step]
            distance = length(point - eye[IRIS]) + 1e-9
            outward = (point - eye[IRIS]) * (1 / distance)
            clear = min(point.imag - eye[UPPER].imag - 0.25 * radius, eye[LOWER].imag - point.imag)
            weight = _trust(dot(edge_at(basis, point), outward)) * min(max(clear, 0.0), 1.0)
            if n < 2:
                outer, outer_mass = outer + weight * (distance - radius), outer_mass + weight
            else:
                inner, inner_mass = inner + weight * (distance - radius), inner_mass + weight
            down += weight * outward.imag * (distance - radius)
            down_sum += weight * outward.imag
            down_mass += weight * outward.imag * outward.imag
    outer, inner = outer / (outer_mass + 1e-6), inner / (inner_mass + 1e-6)
    found.offsets[0], found.offsets[2] = 0.5 * (inner - outer), 0.5 * (inner + outer)
    found.offsets[1] = (down - down_sum * found.offsets[2]) / (down_mass + 0.3)
    both = min(outer_mass, inner_mass)
    found.trust[0] = found.trust[1] = found.trust[2] = both / (both + 1)


@loop
def _measure_lids(basis: Floats, eye: Points, found: EyeEdges) -> None:
    """Follow the upper lid into both corners, and the lower one from under the iris."""
    width = length(eye[INNER] - eye[OUTER]) + 1e-9
    openness = min(max(8 * (eye[LOWER].imag - eye[UPPER].imag) / width - 1, 0.0), 1.0)
    for n in range(3):
        start = eye[(UPPER_OUTER, UPPER_INNER, LOWER)[n]]
        heading = eye[(OUTER, INNER, OUTER)[n]] - start
        along = heading * (1 / (length(heading) + 1e-9))
        normal = 1j * along if n == 1 else -1j * along  # Downwards, where it is brighter.
        stride = (-1 if n == 1 else 1) * length(heading) / TRACE_LENGTH
        trace = found.traces[IRIS_TRACES + n]
        count = _trace(basis, start, normal, 0.07 * width, stride, trace)
        found.lengths[IRIS_TRACES + n] = count
        offset = mass = 0.0
        for step in range(count):
            weight = _trust(dot(edge_at(basis, trace[step]), normal))
            offset, mass = offset + weight * dot(trace[step] - start, normal), mass + weight
        found.offsets[3 + n] = offset / (mass + 1e-6)
        found.trust[3 + n] = openness * mass / (mass + 1)


@kernel
def no_edges() -> EyeEdges:
    offsets, trust = np.empty(MEASURES, np.float32), np.empty(MEASURES, np.float32)
    traces, lengths = np.empty((TRACES, TRACE_LENGTH), np.complex128), np.empty(TRACES, np.intp)
    for n in range(TRACES):
        lengths[n] = 0
    return EyeEdges(offsets, trust, traces, lengths)


@kernel
def measure_eye(features: FeatureMap, shape: Points, found: EyeEdges) -> None:
    eye = np.empty(len(EYE), np.complex128)
    for n in range(len(EYE)):
        eye[n] = FIRST_CELL + 2 * to_cells(features, shape[EYE[n]])
    _measure_iris(features.edges, eye, found)
    _measure_lids(features.edges, eye, found)
    pixel = 0.5 * features.axis
    for n in range(TRACES):
        for step in range(found.lengths[n]):
            found.traces[n, step] = features.origin + (found.traces[n, step] - FIRST_CELL) * pixel
    for n in range(MEASURES):
        found.trust[n] *= min(length(pixel), 1.0)  # An enlarged eye has no edges of its own.


@loop
def correct_by_edges(found: EyeEdges, gains: Floats, pixel: complex, shape: Points) -> None:
    """Move the eye's points towards the measures. `gains` is (2, MEASURES): where each edge usually
    lies from its landmark, and the share of the rest that is taken at full trust."""
    for n in range(MEASURES):
        move = gains[1, n] * found.trust[n] * (found.offsets[n] - gains[0, n]) * pixel
        if n < 2:
            for point in (IRIS, RIM_OUTER, RIM_INNER):
                shape[EYE[point]] += move * (1j if n else 1 + 0j)
        elif n == 2:
            shape[EYE[RIM_OUTER]] -= move
            shape[EYE[RIM_INNER]] += move
        else:
            shape[EYE[(UPPER_OUTER, UPPER_INNER, LOWER)[n - 3]]] += 1j * move
