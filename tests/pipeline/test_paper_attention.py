"""Saliency, ellipses, suspension and anticipation, on planted maps."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.pipeline.attention.control import SUSPENSION, as_table, control_map, modulation
from foveate.pipeline.attention.ellipse import fit_ellipse, outline
from foveate.pipeline.features.windows import as_picture
from foveate.pipeline.geometry import Gaussian
from foveate.pipeline.paper.eye_graph import EyeMatch
from foveate.pipeline.paper.saliency import OCTAVES, Cues, Level, feature_hierarchy, fixate
from foveate.pipeline.paper.scanpath import Scanpath, VerifiedRegion
from foveate.pipeline.paper.strategy import paper_model
from foveate.pipeline.structure.shape import IRIS

GRID = np.arange(256) + 1j * np.arange(256)[:, None]
NO_MARKS = as_table([])
RIGHT, LEFT, NOSE, MOUTH = 80 + 80j, 160 + 80j, 120 + 132j, 120 + 170j


def blob(centre, major=7.0, minor=7.0, angle=0.0):
    own = (GRID - centre) * np.exp(-1j * angle)
    return np.exp(-((own.real / major) ** 2 + (own.imag / minor) ** 2) / 2).astype(np.float32)


def hierarchy_of(values):
    levels = []
    for step in (2, 4, 8):
        values = cv2.pyrDown(values)
        levels.append(Level(step, values))
    return levels


def round_region(centre, deviation=7.0):
    return Gaussian(centre, deviation**2, 0.0, deviation**2)


def looked_at(number, centre, side=None, size=80.0):
    """A fixation; with a side, on an eye whose graph lies that way round."""
    path = np.full((1, 12), centre)
    path[0, 0] += 0.25 * size * (1 if side == "left" else -1)
    assert path[0, IRIS] == centre
    match = EyeMatch(path, np.array([0.1 if side else 0.4]), size)
    return VerifiedRegion(number, round_region(centre), match, side is not None)


def scanpath(*regions):
    path = Scanpath(paper_model().anatomy.usual)
    for one in regions:
        path.add(one)
    return path


def control(modulations, point):
    return control_map(as_table(modulations), complex(point), 1.0, 1, 1, 1.0).item()


@pytest.mark.parametrize(("number", "place"), [(0, 100 + 128j), (10, 156 + 128j), (1, 128 + 100j)])
def test_with_one_weight_the_saliency_is_that_filter_s(number, place):
    image = np.zeros((256, 256), np.uint8)
    image[100:157, 100:157] = 200
    weights = np.zeros((OCTAVES, 20), np.float32)
    weights[1, number] = 3
    finest = feature_hierarchy(Cues(weights, -6.0), as_picture(image))[0]
    row, column = np.unravel_index(finest.values.argmax(), finest.values.shape)
    miss = complex(column, row) * finest.step - place
    across, along = (miss.imag, miss.real) if number == 1 else (miss.real, miss.imag)
    assert abs(across) <= 2 and abs(along) <= 30
    assert finest.values[0, 0] == pytest.approx(1 / (1 + np.exp(2)), abs=1e-4)


@given(st.floats(-1.5, 1.5), st.complex_numbers(max_magnitude=4))
def test_a_planted_gaussian_is_recovered(angle, shift):
    centre, planted = 128 + 128j + shift, blob(128 + 128j + shift, 12, 5, angle)
    fitted = fit_ellipse(GRID.ravel(), planted.ravel(), round_region(128 + 128j, 14.0), 0.0)
    found = outline(fitted, 1.0)
    assert fitted.centre == pytest.approx(centre, abs=0.1)
    # The contour line cuts off the tails, and with them a tenth of each deviation.
    assert (found.major, found.minor) == pytest.approx((0.9 * 12, 0.9 * 5), rel=0.04)
    assert found.angle == pytest.approx(angle, abs=0.02)


@given(st.floats(-1.5, 1.5), st.complex_numbers(max_magnitude=60))
def test_a_fixation_grows_from_the_coarsest_maximum_to_the_planted_ellipse(angle, shift):
    centre = 128 + 128j + shift
    values = blob(centre, 10, 5, angle) + 0.5 * blob(20 + 20j)
    region, _ = fixate(hierarchy_of(values), NO_MARKS)
    found = outline(region, 1.0)
    assert region.centre == pytest.approx(centre, abs=0.5)  # The coarsest level's cell is 8.
    assert found.major / found.minor == pytest.approx(2, rel=0.15)
    assert found.angle == pytest.approx(angle, abs=0.05)


def test_the_control_map_is_suspension_times_anticipation():
    suspended, anticipated = (
        modulation(round_region(0j), SUSPENSION),
        modulation(round_region(14 + 0j), 3),
    )
    assert control([suspended], 0j) == 0
    assert control([anticipated], 14 + 0j) == pytest.approx(4)
    assert control([suspended, anticipated], 14 + 0j) == pytest.approx(4 * (1 - 1.5 * np.exp(-2)))
    assert control([suspended, anticipated], 100j) == 1


def test_suspension_leads_from_each_region_to_the_next_most_salient():
    places = [200 + 40j, 60 + 60j, 128 + 200j]
    hierarchy = hierarchy_of(sum(h * blob(at) for h, at in zip((1, 0.8, 0.6), places, strict=True)))
    path = scanpath()
    for number, place in enumerate(places, 1):
        region, _ = fixate(hierarchy, as_table(path.suspension(6.0)))
        assert region.centre == pytest.approx(place, abs=1)
        path.add(looked_at(number, region.centre)._replace(region=region))


@pytest.mark.parametrize(("side", "seen", "other"), [("right", RIGHT, LEFT), ("left", LEFT, RIGHT)])
def test_a_verified_eye_draws_attention_to_the_other_one_past_a_distraction(side, seen, other):
    distraction = 220 + 220j
    hierarchy = hierarchy_of(blob(seen) + 0.4 * blob(other) + 0.8 * blob(distraction))
    path = scanpath(looked_at(1, seen, side))
    suspension, anticipation = path.suspension(6.0), path.anticipation()
    assert fixate(hierarchy, as_table(suspension))[0].centre == pytest.approx(distraction, abs=1)
    region, _ = fixate(hierarchy, as_table(suspension + anticipation))
    assert region.centre == pytest.approx(other, abs=1)
    assert min(control(anticipation, NOSE), control(anticipation, MOUTH)) > 1.5


def test_a_region_that_is_no_eye_anticipates_nothing():
    assert scanpath(looked_at(1, RIGHT)).anticipation() == []


def test_two_eyes_anticipate_what_their_face_still_lacks():
    path = scanpath(looked_at(1, LEFT, "left"), looked_at(2, RIGHT, "right"), looked_at(3, MOUTH))
    [pair] = path.pairs
    assert (pair.right.number, pair.left.number) == (2, 1)
    assert {name: part.number for name, part in path.parts(pair).items()} == {"mouth": 3}
    assert control(path.anticipation(), NOSE) > 3
    path.add(looked_at(4, NOSE))
    assert path.anticipation() == []
    assert control(path.suspension(6.0), 120 + 105j) == 0  # The whole face is done with.


@pytest.mark.parametrize("other", [RIGHT + 30, RIGHT + 170, RIGHT + 80j])
def test_eyes_too_near_too_far_or_above_each_other_are_no_pair(other):
    assert scanpath(looked_at(1, RIGHT, "right"), looked_at(2, other, "left")).pairs == []
