import numpy as np
import pytest

from foveate.pipeline.signals.build import build_face
from foveate.pipeline.signals.history import SignalHistory
from foveate.pipeline.tracking.smoothing import Smoother
from tests.pipeline.heads import head, named


def dip(start, hold=0.05, depth=0.0, closing=0.08, opening=0.15):
    """How open an eye is over time, if it closes to `depth` once."""
    times = start + np.cumsum([0, closing, hold, opening])
    return lambda time: np.interp(time, times, [1, depth, depth, 1])


def watch(right, left=None, seconds=4, rate=30, hidden=lambda time: ()):
    history, smoother, random = SignalHistory(), Smoother(), np.random.default_rng(1)
    faces = []
    for time in np.arange(0, seconds, 1 / rate).tolist():
        detection = head(lids=(right(time), (left or right)(time)), hidden=hidden(time))
        noise = random.normal(0, 0.2, (len(detection.shape), 2)) @ [1, 1j]
        steady = smoother.update(detection._replace(shape=detection.shape + noise), time)
        faces.append(build_face(steady, 1, history, time))
    return faces


@pytest.mark.parametrize("rate", [10, 30, 120])
@pytest.mark.parametrize("eyes", [0.55, 1, 1.4])
def test_a_blink_is_counted_once_with_its_times_in_any_eyes_at_any_frame_rate(rate, eyes):
    faces = watch(lambda time: eyes * dip(2)(time), rate=rate)
    [blink] = [face.blink for face in faces if face.blink]
    assert blink.start == pytest.approx(2, abs=0.06)
    assert blink.duration == pytest.approx(0.25, abs=0.1)
    assert [faces[0].blinks, faces[-1].blinks] == [0, 1]
    assert faces[-1].left_eye.openness > 0.9
    assert min(face.left_eye.openness for face in faces) < 0.15


def test_two_blinks_in_quick_succession_are_two():
    assert watch(lambda time: dip(1)(time) * dip(1.35)(time))[-1].blinks == 2


def test_a_quick_half_blink_counts():
    assert watch(dip(1, depth=0.45))[-1].blinks == 1


@pytest.mark.parametrize(
    ("right", "left"),
    [
        pytest.param(dip(1, hold=1.5, depth=0.45), None, id="looking down"),
        pytest.param(dip(1, hold=0.5, depth=0.55), None, id="a glance at the keyboard"),
        pytest.param(dip(1, 0.6, 0.5, closing=0.4, opening=0.5), None, id="a smile"),
        pytest.param(dip(1), lambda time: 1, id="a wink"),
        pytest.param(dip(1), dip(1, depth=0.65), id="a wink that narrows the other eye"),
        pytest.param(dip(1, hold=1.5), None, id="eyes kept shut"),
        pytest.param(lambda time: 0.4 * dip(2)(time) if time > 1 else 1, None, id="nearly shut"),
        pytest.param(dip(-1, hold=1.2), None, id="eyes that are shut at first"),
    ],
)
def test_what_is_no_blink_is_not_counted(right, left):
    assert watch(right, left)[-1].blinks == 0


@pytest.mark.parametrize(("depth", "counted"), [(0.5, 0), (0.0, 1)])
def test_in_a_tiny_face_a_slight_dip_is_noise(depth, counted):
    history = SignalHistory()
    for time in np.arange(0, 2, 1 / 30).tolist():
        lids = dip(1, depth=depth)(time)
        face = build_face(head(size=12, lids=(lids, lids)), 1, history, time)
    assert face.blinks == counted


def test_a_blink_while_looking_down_counts():
    assert watch(lambda time: dip(0.5, hold=9, depth=0.6)(time) * dip(3)(time))[-1].blinks == 1


def test_eyes_kept_shut_never_come_to_read_as_open():
    assert watch(dip(1, hold=99), seconds=40, rate=10)[-1].left_eye.openness < 0.1


def test_a_hidden_eye_is_no_evidence():
    covered = watch(dip(1), hidden=lambda time: named("right_iris") if time > 0.9 else ())
    assert covered[-1].blinks == 0


def test_the_rate_is_over_the_time_in_which_the_eyes_were_seen():
    faces = watch(
        lambda time: dip(1)(time % 3),
        seconds=30,
        hidden=lambda time: named("iris") if 9 < time < 21 else (),
    )
    assert faces[30].blink_rate is None
    assert faces[-1].blinks == 6
    assert faces[-1].blink_rate == pytest.approx(20, abs=1)


def test_the_rate_forgets_what_is_older_than_a_minute():
    faces = watch(dip(1), seconds=65, rate=10)
    assert (faces[-1].blinks, faces[-1].blink_rate) == (1, 0)


@pytest.mark.parametrize(("rate", "known"), [(1, False), (5, False), (7.5, True), (30, True)])
def test_there_is_no_rate_where_blinks_fall_between_the_frames(rate, known):
    faces = watch(dip(2), seconds=12, rate=rate)
    assert any(face.blink_rate is not None for face in faces) == known
