"""The overlay, the attention view and what they are drawn with."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.config.errors import UsageError
from foveate.pipeline import Tracker, find_faces
from foveate.pipeline.events import SaliencyMapped
from foveate.pipeline.face import Eye, Gaze, Pose
from foveate.realtime import draw
from foveate.realtime.drawing import paint, text
from foveate.realtime.drawing.attention import AttentionView
from foveate.realtime.drawing.overlay import draw_gaze
from foveate.realtime.drawing.paint import WHITE
from foveate.realtime.drawing.saliency import SaliencyMap
from foveate.realtime.drawing.viewport import Viewport
from foveate.realtime.frames import Frame
from foveate.realtime.runner.analysis import TimedAnalysis
from foveate.realtime.runner.budget import FrameBudget
from tests.realtime.media import portrait

sizes = st.tuples(st.integers(30, 200), st.integers(30, 200))
anywhere = st.one_of(st.floats(-30, 60, width=32), st.floats(width=32))


def black(height=240, width=320):
    return np.zeros((height, width, 3), np.uint8)


def centroid(picture):
    weights = picture.reshape(*picture.shape[:2], -1).sum(axis=2, dtype=float)
    return (np.indices(weights.shape)[::-1] * weights).sum(axis=(1, 2)) / weights.sum()


@pytest.fixture(scope="module")
def face():
    (face,) = find_faces(portrait())
    return dataclasses.replace(face, point_confidence=np.ones_like(face.point_confidence))


@given(st.floats(10, 20), st.floats(10, 20))
def test_a_dot_lies_on_its_point_to_a_fraction_of_a_pixel(x, y):
    paint.dots(image := black(30, 30), (x, y), WHITE, 2.5)
    assert centroid(image) == pytest.approx((x, y), abs=0.05)


def test_a_translucent_stroke_is_even_across_its_joints_and_has_its_width():
    paint.stroke(image := black(100, 100), paint.ellipse((50, 50), 40), WHITE, 3, 0.5)
    assert image.max() == 128
    assert image[..., 0].sum() / 128 == pytest.approx(2 * np.pi * 40 * 3, rel=0.02)


@given(st.lists(st.tuples(anywhere, anywhere), max_size=6))
def test_nothing_is_painted_outside_the_picture(points):
    surround = black(60, 60)
    paint.stroke(surround[15:45, 15:45], points, WHITE, 5)
    paint.dots(surround[15:45, 15:45], points, WHITE, 5)
    surround[15:45, 15:45] = 0
    assert not surround.any()


@given(sizes, sizes, st.booleans())
def test_a_viewport_puts_a_point_where_it_shows_that_pixel(frame_size, canvas_size, mirrored):
    frame, canvas = black(*frame_size), black(*canvas_size)
    point = np.array(frame_size[::-1]) * (0.3, 0.6)
    paint.dots(frame, point, WHITE, 7)
    view = Viewport.fitting(frame, canvas, mirrored)
    view.show(frame, canvas)
    assert centroid(canvas) == pytest.approx(view(point), abs=0.35)
    assert view.back(view(point)) == pytest.approx(point, abs=1e-3)


@pytest.mark.parametrize("style", ["signals", "contours", "points"])
def test_the_overlay_is_drawn_in_place_on_the_landmarks(face, style):
    image = black()
    assert draw(image, [face], style) is image
    columns, rows = np.rint(face.ibug68).astype(int).T
    assert image[rows, columns].max(axis=1).min() > 40


def test_unsure_points_fade_and_missing_ones_are_left_out(face):
    def ink(**changes):
        return draw(black(), [dataclasses.replace(face, **changes)], "points").sum()

    half = face.points.copy()
    half[:40] = np.nan
    assert ink(point_confidence=face.point_confidence * 0.2) < 0.25 * ink()
    assert 0 < ink(points=half) < 0.7 * ink()
    assert draw(black(), [dataclasses.replace(face, points=half)]).any()


@pytest.mark.parametrize(
    "change", [{"blinks": 41}, {"pose": Pose(33, 22, 11)}, {"left_eye": Eye()}]
)
def test_the_signals_are_shown(face, change):
    before, after = (draw(black(), [each]) for each in (face, dataclasses.replace(face, **change)))
    assert not np.array_equal(before, after)


def test_a_gaze_with_positive_angles_points_right_and_up(face):
    looking = dataclasses.replace(face, right_eye=Eye(), left_eye=Eye(True, gaze=Gaze(30, 20)))
    draw_gaze(image := black(), looking, Viewport.whole(image), 2)
    assert np.sign(centroid(image) - face["left_iris"]).tolist() == [1, -1]


def test_grey_pictures_and_views_can_be_drawn_on(face):
    assert draw(np.zeros((240, 320), np.uint8), [face]).any()
    assert np.array_equal(draw(black()[:, ::-1], [face]), draw(black(), [face]))


@pytest.mark.parametrize("wrong", [np.zeros((9, 9, 3)), black()[None], black(0, 0), None])
def test_a_wrong_array_gets_a_clear_error(wrong):
    with pytest.raises(UsageError, match="draw needs"):
        draw(wrong, [])


@pytest.mark.parametrize("words", ["Wie sieht eine Maschine dich an?", "Какмашинасмотритнавас"])
def test_text_is_wrapped_to_its_room_with_or_without_spaces(words):
    lines = text.wrap(words, 20, 130)
    assert "".join(lines).replace(" ", "") == words.replace(" ", "")
    assert max(text.width(line, 20) for line in lines) <= 130


def test_tiles_add_up_to_a_map_in_which_a_fine_peak_survives():
    saliency, tile = SaliencyMap(black(720, 1280)), np.zeros((100, 100), np.float32)
    tile[51, 31] = 0.99
    saliency.add([SaliencyMapped(0, x, 100, 2, tile, tile) for x in (0, 1000)])
    rows, columns = np.nonzero(saliency.heat() > 0.9)
    assert (rows.tolist(), columns.tolist()) == ([20, 20], [6, 106])
    saliency.add([SaliencyMapped(0, 0, 100, 2, tile * 0, tile)])
    assert np.count_nonzero(saliency.heat() > 0.01) == 1


def test_the_attention_view_is_hottest_on_the_face_and_the_stages_are_timed(face):
    analysis, view = TimedAnalysis(Tracker(), FrameBudget(1000)), AttentionView()
    analysis.observed = True
    for number in range(3):
        view.note(result := analysis(Frame("test", number, number / 30, portrait())))
    view.draw(canvas := black(), result, Viewport.whole(canvas))
    x, y, width, height = map(round, face.box)
    assert canvas[y : y + height, x : x + width].mean() > 2 * canvas.mean()
    assert min(analysis.stage_seconds[name] for name in ("follow", "attend")) > 0
