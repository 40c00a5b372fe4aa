"""The sequential searches of mouth and nose (Attentive Processing Strategy, figure 10).

Each starts on the most reliable structure near its fixation, a dark line, and works outwards.
`usual` is the mean face, and `centre` the fixation's centre.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from foveate.pipeline.geometry import Points
from foveate.pipeline.paper.edge_field import DOWN, UP, EdgeField, Part, Trace, joined

SIDES = {"right": -1, "left": 1}
STEP, TURN = 0.025, 0.3
FAINTEST_LINE = 0.1  # In percent of brightness a pixel.
CORNER_DOUBT = 0.12  # The deviation of a mouth's corner from the mean face's.
WING_REACH, BASE_REACH = 0.07, 0.03
WING_HEIGHTS = (-0.1, -0.07, -0.04)  # From the nostrils.
BASE_HEIGHT = 0.05


class Line(NamedTuple):
    """A dark line that is looked for `aside` from the midline, within twice `doubt` of a height."""

    aside: float
    width: float
    doubt: float


class Lip(NamedTuple):
    """A lip's outline lies `shift` below the mean face's, give or take `doubt`, and by `smile`
    further for each unit that the corners are drawn outwards."""

    shift: float
    smile: float
    doubt: float


# Both are bright above: the upper lip is darker than the skin, and the lower one casts a shadow.
LIPS = {"upper_lip": Lip(-0.02, 0.5, 0.05), "lower_lip": Lip(0.0, 1.1, 0.03)}
SEAM = Line(0.32, 0.05, 0.15)  # Near the corners, where no teeth show.
NOSTRILS = Line(0.18, 0.06, 0.1)


def line_height(field: EdgeField, line: Line, expected: float) -> float | None:
    """The height near the expected one at which both sides of the face show a dark line."""
    shifts = np.linspace(-2, 2, 61)
    heights = expected + shifts * line.doubt
    sides = [
        [field.dark_line(complex(way * line.aside, y), line.width) for y in heights]
        for way in SIDES.values()
    ]
    strengths = np.sqrt(np.maximum(sides, 0)).mean(axis=0) ** 2
    best = np.argmax(strengths * np.exp(-(shifts**2) / 2))
    return float(heights[best]) if strengths[best] >= FAINTEST_LINE else None


def likeliest_edge(field: EdgeField, expected: complex, doubt: float) -> complex:
    """Of the level edges that are bright above, the best by strength and nearness together."""
    shifts = np.linspace(-3, 3, 61)
    places = expected + shifts * doubt * DOWN
    strengths = np.array([field.strength(place, UP) for place in places])
    is_peak = strengths >= np.maximum(np.roll(strengths, 1), np.roll(strengths, -1))
    return complex(places[np.argmax(is_peak * strengths * np.exp(-(shifts**2) / 2))])


def both_ways(
    field: EdgeField, start: complex, normal: complex, step: complex, steps: int
) -> Points:
    return joined(*(field.follow(start, normal, way * step, steps, TURN, 0.4) for way in (-1, 1)))


def search_mouth(coarse: EdgeField, usual: Mapping[str, complex], centre: complex) -> Part:
    """The seam between the lips, along it both corners, and from those the lips' outlines."""
    level, usual_corner = coarse.elongated(), usual["left_mouth_corner"]
    if (height := line_height(level, SEAM, (centre + usual_corner).imag / 2)) is None:
        return Part({}, [])
    found, traces = {}, []
    for side, way in SIDES.items():
        start, _ = coarse.find(complex(way * SEAM.aside, height - SEAM.width / 2), UP, SEAM.width)
        outer = coarse.follow(start, UP, way * STEP, 10, TURN, 0.3)
        inner = coarse.follow(start, UP, -way * STEP, round(SEAM.aside / STEP), TURN, 0.3)
        # The seam ends where, just under its upper edge, it turns brighter outwards.
        ends, strengths = np.array([coarse.find(p + 0.015 * DOWN, way, STEP) for p in outer]).T
        belief = np.exp(-(((way * ends.real - usual_corner.real) / CORNER_DOUBT) ** 2) / 2)
        best = int(np.argmax(strengths.real * belief))
        found[f"{side}_mouth_corner"] = complex(ends[best])
        traces.append(joined(inner, outer[: best + 1]))
    middle = sum(found.values()) / 2
    widening = abs(found["left_mouth_corner"] - middle) - usual_corner.real
    for name, lip in LIPS.items():
        depth = (usual[name] - usual_corner).imag + lip.shift + lip.smile * widening
        found[name] = likeliest_edge(level, middle + depth * DOWN, lip.doubt)
        traces.append(both_ways(level, found[name], UP, STEP, 7))
    return Part(found, [Trace("lip", points) for points in traces])


def search_nose(
    fine: EdgeField, coarse: EdgeField, usual: Mapping[str, complex], centre: complex
) -> Part:
    """The nostrils, beside them the wings' outlines, and between them the base."""
    level, expected = coarse.elongated(), (centre + usual["left_nostril_outer"]).imag / 2
    if (height := line_height(level, NOSTRILS, expected)) is None:
        return Part({}, [])
    found, traces = {}, []
    for side, way in SIDES.items():
        starts = (complex(usual[f"{side}_nose_wing"].real, height + y) for y in WING_HEIGHTS)
        wing, _ = max((fine.find(at, way, WING_REACH) for at in starts), key=lambda edge: edge[1])
        traces.append(both_ways(fine, wing, way, STEP * DOWN, 4))
        widest = way * (way * traces[-1].real).max()
        found[f"{side}_nose_wing"] = complex(widest, height + WING_HEIGHTS[1])
    between = complex(sum(found.values()).real / 2, height + BASE_HEIGHT)
    found["nose_base"], _ = level.find(between, DOWN, BASE_REACH)
    traces.append(both_ways(coarse, found["nose_base"], DOWN, STEP, 6))
    return Part(found, [Trace("nose", points) for points in traces])
