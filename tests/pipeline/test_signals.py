import copy
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.pipeline.head.mean import mean_head
from foveate.pipeline.signals.build import build_face
from foveate.pipeline.signals.history import SignalHistory
from foveate.pipeline.signals.readout import signal_model
from tests.pipeline.heads import head, named, partial
from training.context import Context
from training.signals import rotation_between, train_head, train_signals

poses = st.tuples(st.floats(-70, 70), st.floats(-50, 50), st.floats(-170, 170))
JAW = named("lower_lip") + named("chin")
SMILE = [(named("right_mouth_corner"), -0.07 - 0.07j), (named("left_mouth_corner"), 0.07 - 0.07j)]
IRISES = named("iris") + named("rim")


def face_of(**how):
    return build_face(head(**how), 1)


@given(poses, st.floats(12, 2000), st.complex_numbers(max_magnitude=8000))
def test_the_pose_is_the_turn_of_the_head_at_any_size_and_place(pose, size, centre):
    assert face_of(pose=pose, size=size, centre=centre).pose == pytest.approx(pose, abs=0.05)


def test_the_signs_are_those_of_the_drawing():
    def nose(face):
        return face["nose_tip"] - (face["right_jaw_2"] + face["left_jaw_2"]) / 2

    front = face_of()
    yawed, pitched, rolled = (face_of(pose=pose) for pose in 20 * np.eye(3))
    assert yawed.pose.yaw > 0 and nose(yawed)[0] > nose(front)[0]
    assert pitched.pose.pitch > 0 and nose(pitched)[1] < nose(front)[1]
    assert rolled.pose.roll > 0 and rolled["left_iris"][1] > rolled["right_iris"][1]
    assert front["left_iris"][0] > front["right_iris"][0]


@given(poses, st.integers(0, 1000))
def test_the_pose_of_an_unusual_head_is_that_of_the_best_rigid_fit(pose, seed):
    detection = head(pose)
    noise = np.random.default_rng(seed).normal(0, 5, (len(detection.shape), 2)) @ [1, 1j]
    shape = detection.shape + noise
    points = np.column_stack([shape.real, shape.imag, 80 * detection.depth])
    turn = rotation_between(mean_head()[:, :3], points)
    yaw = build_face(detection._replace(shape=shape), 1).pose.yaw
    assert yaw == pytest.approx(np.degrees(np.arcsin(turn[2, 0])), abs=0.05)


def test_gaze_has_the_signs_of_the_pose_and_turns_with_the_head():
    for eye in ("right_eye", "left_eye"):
        ahead = getattr(face_of(), eye).gaze
        aside = getattr(face_of(moves=[(IRISES, 0.05 - 0.02j)]), eye).gaze
        carried = getattr(face_of(pose=(20, -10, 0)), eye).gaze
        assert ahead == pytest.approx((0, 0), abs=8)
        assert aside.yaw > ahead.yaw + 10 and aside.pitch > ahead.pitch + 5
        assert np.subtract(carried, ahead) == pytest.approx((20, -10), abs=0.1)


def test_gaze_is_on_the_pictures_axes_however_the_head_is_rolled():
    level = face_of(pose=(25, 0, 0)).left_eye.gaze
    assert face_of(pose=(25, 0, 90)).left_eye.gaze.pitch == pytest.approx(-level.yaw, abs=0.5)


def test_each_expression_moves_its_own_signal():
    rest = face_of()
    assert face_of(moves=[(JAW, 0.3j)]).mouth.opening == pytest.approx(rest.mouth.opening + 0.5)
    assert face_of(moves=SMILE).mouth.smile > rest.mouth.smile + 0.2
    raised = face_of(moves=[(named("left_brow"), -0.06j)])
    assert raised.left_eye.brow_raise == pytest.approx(rest.left_eye.brow_raise + 0.6, abs=0.01)
    assert raised.right_eye.brow_raise == pytest.approx(rest.right_eye.brow_raise, abs=0.01)
    winking = face_of(lids=(0, 1))
    assert winking.right_eye.openness < 0.01 and winking.left_eye.openness > 0.9


@given(st.floats(-25, 25), st.floats(-12, 12), st.floats(-90, 90))
def test_turning_the_head_is_no_expression(yaw, pitch, roll):
    how = {"moves": [(JAW, 0.1j), *SMILE], "lids": (0.6, 0.6)}
    front, turned = face_of(**how), face_of(pose=(yaw, pitch, roll), **how)
    assert turned.mouth.opening == pytest.approx(front.mouth.opening, abs=0.01)
    assert turned.left_eye.openness == pytest.approx(front.left_eye.openness, abs=0.01)
    # These two are corrected for what a turn does to real fits, which a rigid head lacks.
    assert turned.mouth.smile == pytest.approx(front.mouth.smile, abs=0.3)
    assert turned.left_eye.brow_raise == pytest.approx(front.left_eye.brow_raise, abs=0.3)


def test_high_brows_are_a_persons_rest_until_they_move():
    history, high = SignalHistory(), [(named("brow"), -0.07j)]
    for frame in range(150):
        face = build_face(head(moves=high), 1, history, frame / 30)
    assert face.left_eye.brow_raise == pytest.approx(0, abs=0.01)
    for frame in range(150, 180):
        face = build_face(head(moves=[*high, (named("brow"), -0.06j)]), 1, history, frame / 30)
    assert face.left_eye.brow_raise > 0.5


def test_a_signal_whose_points_are_hidden_is_absent():
    masked = face_of(hidden=named("lip") + named("mouth"))
    assert masked.mouth == (None, None) and masked.pose and masked.left_eye.gaze
    patched = face_of(hidden=named("right_iris") + named("right_brow"))
    assert patched.right_eye == (False, None, None, None, None)
    assert None not in patched.left_eye
    assert face_of(hidden=range(48)).pose is None


def test_a_covered_eye_is_back_when_it_is_clear_or_has_long_been_seen():
    covered, half = head(hidden=named("right_iris")), head()
    half.point_confidence[named("right_iris")] = 0.6
    history = SignalHistory()
    story = [(half, 0), (covered, 1), (half, 2), (head(), 2.1), (covered, 3), (half, 5.5)]
    faces = [build_face(detection, 1, history, time) for detection, time in story]
    assert [face.right_eye.visible for face in faces] == [True, False, False, True, False, True]
    assert all(face.left_eye.visible for face in faces)
    assert (faces[2].point_confidence[named("right_upper_lid")] < 0.5).all()


def test_a_shut_eye_has_no_gaze_and_no_iris():
    eye = face_of(lids=(0.1, 0.1)).left_eye
    assert eye.visible and eye.gaze is None and eye.iris_radius is None


@given(poses)
def test_the_box_is_around_the_landmarks(pose):
    face = face_of(pose=pose)
    expected = *face.points.min(axis=0), *np.ptp(face.points, axis=0)
    assert face.box == pytest.approx(expected, abs=1e-3)


def test_a_partial_flat_detection_gives_what_it_has_and_no_more():
    missing = named("jaw") + named("chin") + named("nose_ridge") + named("nostril")
    face = build_face(partial(head(), missing), 1, SignalHistory())
    assert np.isnan(face["chin"]).all() and not np.isnan(face["nose_tip"]).any()
    assert face.box.y + face.box.height == pytest.approx(face["lower_lip"][1], abs=1e-3)
    assert face.pose is None and face.mouth == (None, None)
    assert face.left_eye.gaze is None and face.left_eye.brow_raise is None
    assert face.right_eye.openness > 0.9 and face.right_eye.iris_radius > 0


def test_the_shipped_readings_are_what_the_fitting_data_gives(shared):
    pictures = SimpleNamespace(data=shared / "data")
    head_model = train_head(Context(pictures, {}))
    trained = head_model.mean, *train_signals(Context(pictures, {"head": head_model}))
    for ours, shipped in zip(trained, (mean_head(), *signal_model()), strict=True):
        np.testing.assert_allclose(ours, shipped, atol=1e-2)


def test_a_faces_arrays_cannot_be_changed():
    face = face_of()
    copies = pickle.loads(pickle.dumps(face)), copy.deepcopy(face)
    assert [repr(each) for each in copies] == [repr(face)] * 2
    for array in (face.point_confidence, face.ibug68, face["chin"], *(c.points for c in copies)):
        with pytest.raises(ValueError, match="read-only"):
            array[...] = 0
