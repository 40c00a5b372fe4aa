"""The sequential search of an eye (Attentive Processing Strategy, figure 9).

First the iris's two vertical edges, then its whole rim, then the lids, and along them the corners.
"""

from collections.abc import Mapping

import numpy as np

from foveate.pipeline.geometry import Points
from foveate.pipeline.paper.edge_field import (
    DOWN,
    INWARDS,
    OUTWARDS,
    UP,
    EdgeField,
    Part,
    Trace,
    joined,
    unit,
)

FAINTEST_RIM = 1.0  # In percent of brightness a pixel.
RADIUS_BELIEF = 0.5  # What the usual radius weighs in the circle, beside a rim point's 1.
OUTLIER = 0.01  # How far off the circle a rim point counts half.
RIM_STEP, LID_STEP = 0.016, 0.02
# Where the lids are first looked for, at the white's border: iris radii aside, and the height.
UPPER_START, LOWER_START = (1.3, -0.02), (1.1, 0.07)
LID_REACH, LID_FADE = 0.035, 0.45
CORNER_WEIGHT = 0.4  # In a lid's arch, beside the 1 of each point on its edge.
CORNER_REACH, CORNER_RISE = 0.045, 0.025  # How far a corner may lie from the mean face's.


def vertical_edges(
    field: EdgeField, centre: complex, radius: float
) -> tuple[complex, complex] | None:
    """The strongest bright-to-dark edge with a dark-to-bright one an iris's width further on."""
    best, strongest = None, FAINTEST_RIM
    for height in np.linspace(-0.3, 0.5, 9) * radius:
        row = centre + 1j * height
        outer, falling = field.find(row - radius, OUTWARDS, 0.5 * radius)
        inner, rising = field.find(outer + 1.95 * radius, INWARDS, 0.35 * radius)
        if (strength := np.sqrt(max(falling, 0) * max(rising, 0))) > strongest:
            best, strongest = (outer, inner), strength
    return best


def fit_circle(
    field: EdgeField, rim: Points, centre: complex, usual: float
) -> tuple[complex, float]:
    """The circle nearest to the rim's points, each weighed by its contrast across that circle."""
    radius = usual
    for _ in range(6):
        normals = np.exp(1j * np.angle(rim - centre))
        misses = np.abs(rim - centre) - radius
        weights = np.array([max(field.strength(*at), 0) for at in zip(rim, normals, strict=True)])
        weights *= 1 / (weights.max() + 1e-9) / (1 + (misses / OUTLIER) ** 2)
        terms = np.stack([normals.real, normals.imag, np.ones(len(rim))])
        belief = np.diag([0.01, 0.1, RADIUS_BELIEF])
        pull = terms @ (weights * misses) + belief[2] * (usual - radius)
        x, y, growth = np.linalg.solve((terms * weights) @ terms.T + belief, pull)
        centre, radius = centre + complex(x, y), radius + growth
    return centre, radius


def search_iris(
    field: EdgeField, centre: complex, radius: float
) -> tuple[complex, float, list[Trace]] | None:
    """The iris near a predicted one: its centre, its radius, and the two arcs of its rim."""
    if not (edges := vertical_edges(field, centre, radius)):
        return None
    traces = []
    for start, normal in zip(edges, (OUTWARDS, INWARDS), strict=True):
        above = field.follow(start, normal, RIM_STEP * UP, 3, 0.4, 0.5)
        below = field.follow(start, normal, RIM_STEP * DOWN, 6, 0.4, 0.4)
        traces.append(Trace("iris", joined(above, below)))
    rim = np.concatenate([trace.points for trace in traces])
    between = complex((edges[0] + edges[1]).real / 2, centre.imag)
    return *fit_circle(field, rim, between, radius), traces


def follow_lid(field: EdgeField, start: complex, normal: complex, corner: complex) -> Points:
    """A lid's edge from near `start` towards a predicted corner, as far as it lasts."""
    point, _ = field.find(start, normal, LID_REACH)
    steps = max(round(abs(corner - point) / LID_STEP), 1)
    heading = np.sign((corner - point).real) * LID_STEP
    return field.follow(point, field.steer(point, normal, 0.4), heading, steps, 0.25, LID_FADE)


def search_eye(fine: EdgeField, coarse: EdgeField, usual: Mapping[str, complex]) -> Part:
    """The right eye's landmarks, or none if it shows no iris. `usual` is the mean face."""
    radius = abs(usual["right_rim_inner"] - usual["right_rim_outer"]) / 2
    if not (iris := search_iris(fine, usual["right_iris"], radius)):
        return Part({}, [])
    centre, radius, traces = iris
    found = {"iris": centre, "rim_outer": centre - radius, "rim_inner": centre + radius}
    expected = {name.removeprefix("right_"): point for name, point in usual.items()}
    upper, lower = [], []
    for side, way in (("outer", OUTWARDS), ("inner", INWARDS)):
        corner = expected[f"eye_{side}"]
        above, below = (
            complex((centre + aside * radius * way).real, height)
            for aside, height in (UPPER_START, LOWER_START)
        )
        upper.append(follow_lid(fine, above, unit(DOWN - 0.4 * way), corner))
        lower.append(follow_lid(fine, below, UP, corner))
        # The upper lid leads to the corner's height, and there the eye's darkness ends.
        rise = np.clip((upper[-1][-1] - corner).imag, -CORNER_RISE, CORNER_RISE)
        found[f"eye_{side}"], _ = coarse.find(
            corner + 1j * rise, unit(way + 0.3 * UP), CORNER_REACH
        )
    for name, halves in (("upper_lid", upper), ("lower_lid", lower)):
        traces += [Trace("lid", half) for half in halves]
        known = np.concatenate([*halves, [found["eye_outer"], found["eye_inner"]]])
        weights = np.append(np.ones(len(known) - 2), [CORNER_WEIGHT] * 2)
        arch = np.polynomial.Polynomial.fit(known.real, known.imag, 2, w=weights)
        for point in (f"{name}_outer", name, f"{name}_inner"):
            found[point] = complex(expected[point].real, arch(expected[point].real))
    return Part({f"right_{name}": point for name, point in found.items()}, traces)
