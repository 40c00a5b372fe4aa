"""The sequential searches, on a drawn face."""

import numpy as np
import pytest

from foveate.pipeline.landmarks import POINTS
from foveate.pipeline.paper.sequential import IRISES, search_face
from foveate.pipeline.paper.strategy import paper_model
from tests.pipeline.drawn import Drawing

DRAWINGS = pytest.mark.parametrize(
    "drawing",
    [
        Drawing(),
        Drawing(axis=110 * np.exp(0.2j)),
        Drawing(-0.52 + 0.01j, 0.1, wing=0.28, seam=1.05, mouth_corner=0.38, lips=(0.94, 1.18)),
    ],
    ids=["upright", "rolled and small", "another face"],
)
SIDES = {"right": lambda point: point, "left": lambda point: -np.conj(point)}


def search(drawing, without=(), fixated=("nose", "mouth")):
    """The landmarks found, in the drawing's coordinates, and the edges by their kind.

    The graphs and the fixations are a little off, and no learnt offset is added.
    """
    anatomy = paper_model().anatomy._replace(offsets=np.zeros(len(POINTS), complex))
    start = np.zeros(len(POINTS), complex)
    start[IRISES] = drawing.at(np.array([-0.5, 0.5]))
    centres = {"nose": 0.03 + 1j * drawing.nostrils - 0.06j, "mouth": 1j * drawing.seam + 0.04j}
    regions = {name: drawing.at(centres[name]) for name in fixated}
    shape, traces = search_face(anatomy, drawing.picture(without), start, regions)

    def own(points):
        return (points - drawing.at(0)) / drawing.axis

    found = {name: at for name, at in zip(POINTS, own(shape), strict=True) if np.isfinite(at)}
    return found, [(trace.kind, own(trace.points)) for _, trace in traces]


@DRAWINGS
@pytest.mark.parametrize("side", SIDES)
def test_a_drawn_eye_gives_its_iris_lids_and_corners(drawing, side):
    found, _ = search(drawing)
    eye = {name.removeprefix(f"{side}_"): SIDES[side](at) for name, at in found.items()}
    assert eye["iris"] == pytest.approx(drawing.iris, abs=0.01)
    assert abs(eye["rim_inner"] - eye["rim_outer"]) / 2 == pytest.approx(drawing.radius, abs=0.006)
    assert eye["upper_lid"].imag == pytest.approx(drawing.lids[0], abs=0.015)
    assert eye["lower_lid"].imag == pytest.approx(drawing.lids[1], abs=0.015)
    assert eye["eye_outer"] == pytest.approx(drawing.outer, abs=0.025)
    assert eye["eye_inner"] == pytest.approx(drawing.inner, abs=0.025)


def test_the_iris_comes_before_the_lids_and_its_edges_lie_on_its_rim():
    drawing = Drawing()
    _, traces = search(drawing)
    assert [kind for kind, _ in traces[:6]] == ["iris"] * 2 + ["lid"] * 4
    for _, points in traces[:2]:
        assert np.median(abs(points - drawing.iris)) == pytest.approx(drawing.radius, abs=0.005)


@DRAWINGS
def test_a_drawn_mouth_gives_its_corners_and_lips(drawing):
    found, _ = search(drawing)
    corner = complex(-drawing.mouth_corner, drawing.seam)
    for side, turned in SIDES.items():
        assert found[f"{side}_mouth_corner"] == pytest.approx(turned(corner), abs=0.02)
    assert found["upper_lip"] == pytest.approx(1j * drawing.lips[0], abs=0.015)
    assert found["lower_lip"] == pytest.approx(1j * drawing.lips[1], abs=0.015)


@DRAWINGS
def test_a_drawn_nose_gives_its_wings_and_base(drawing):
    found, _ = search(drawing)
    wing = complex(-drawing.wing, drawing.nostrils - 0.07)
    for side, turned in SIDES.items():
        assert found[f"{side}_nose_wing"] == pytest.approx(turned(wing), abs=0.015)
    assert found["nose_base"] == pytest.approx(1j * (drawing.nostrils + 0.07), abs=0.015)


@pytest.mark.parametrize(
    ("part", "words"),
    [("eyes", ("eye", "iris", "lid", "rim")), ("nose", ("nose",)), ("mouth", ("mouth", "lip"))],
)
def test_a_part_that_is_not_there_is_left_out(part, words):
    whole, _ = search(Drawing())
    rest = {name for name in whole if not any(word in name for word in words)}
    assert set(search(Drawing(), without=[part])[0]) == rest != set(whole)


def test_a_part_that_was_not_fixated_is_not_searched():
    found, traces = search(Drawing(), fixated=["nose"])
    assert "nose_base" in found and "upper_lip" not in found
    assert {kind for kind, _ in traces} == {"iris", "lid", "nose"}
