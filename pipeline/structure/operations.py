"""The three basic filter operations (Attentive Processing Strategy, section 4).

They work on the basis responses of `filters.edge_basis`, in its pixels. A normal is a unit vector
that points to an edge's brighter side, so it tells bright-to-dark from dark-to-bright.
"""

from foveate.pipeline.features.filters import edge_at
from foveate.pipeline.geometry import Floats, Points, dot, length
from foveate.pipeline.jit.compiler import loop

SEARCH_STEP = 0.75  # Pixels; finer than the finest filter, so no maximum is stepped over.


@loop
def find_edge(
    basis: Floats, start: complex, normal: complex, reach: float
) -> tuple[complex, float]:
    """BFO 1: the strongest edge with this normal within ±reach along it, and its strength."""
    best, strongest = 0, -1e30
    steps = max(int(reach / SEARCH_STEP), 1)
    stride = normal * SEARCH_STEP
    for n in range(-steps, steps + 1):
        strength = dot(edge_at(basis, start + n * stride), normal)
        if strength > strongest:
            best, strongest = n, strength
    before = dot(edge_at(basis, start + (best - 1) * stride), normal)
    after = dot(edge_at(basis, start + (best + 1) * stride), normal)
    bend = 2 * strongest - before - after
    between = min(max(0.5 * (after - before) / bend, -0.5), 0.5) if bend > 1e-9 else 0.0
    return start + (best + between) * stride, strongest


@loop
def steer(basis: Floats, point: complex, normal: complex, most_turn: float) -> complex:
    """BFO 2: the normal at which the edge filter answers most, within a turn of the expected one.

    `most_turn` is the tangent of the largest angle allowed.
    """
    relative = edge_at(basis, point) * normal.conjugate()
    turn = min(max(relative.imag / max(relative.real, 1e-9), -most_turn), most_turn)
    turned = normal * complex(1.0, turn)
    return turned * (1 / length(turned))


@loop
def follow_edge(
    basis: Floats,
    start: complex,
    normal: complex,
    stride: float,
    most_turn: float,
    weakest: float,
    trace: Points,
) -> int:
    """BFO 3: step along an edge, finding it and steering to it again after each step.

    A positive stride goes along i · normal, a negative one against it. It stops when the edge is
    weaker than `weakest` or `trace` is full, and gives the number of points written there.
    """
    point = start
    for count in range(len(trace)):
        normal = steer(basis, point, normal, most_turn)
        point, strength = find_edge(basis, point + 1j * normal * stride, normal, 0.5 * abs(stride))
        if strength < weakest:
            return count
        trace[count] = point
    return len(trace)
