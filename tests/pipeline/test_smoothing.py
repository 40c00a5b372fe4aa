import numpy as np
import pytest

from foveate.pipeline.signals.build import build_face
from foveate.pipeline.tracking.smoothing import Smoother
from tests.pipeline.heads import head, named, partial

SIZE, NOISE = 80, 0.25
EVENLY = np.arange(0, 4, 1 / 30)
UNEVENLY = np.cumsum(np.random.default_rng(2).choice([0.005, 0.02, 0.04, 0.1], 100))


def follow(truth, times=EVENLY, change=lambda detection: detection):
    """How far the raw and the steadied points are from the truth, after the first second."""
    smoother, random, raw, steady = Smoother(), np.random.default_rng(0), [], []
    for time in times.tolist():
        detection = truth(time)
        noise = random.normal(0, NOISE, (len(detection.shape), 2)) @ [1, 1j]
        smoothed = smoother.update(change(detection._replace(shape=detection.shape + noise)), time)
        raw.append(noise)
        steady.append(smoothed.shape - detection.shape)
    return np.abs(raw)[times > 1], np.abs(steady)[times > 1]


def swaying(time):
    wave = np.sin(4 * time)
    return head((0, 0, 15 * wave), 320 + 240j + 60 * wave, SIZE * (1 + 0.1 * np.sin(2 * time)))


@pytest.mark.parametrize("times", [EVENLY, UNEVENLY], ids=["even", "uneven"])
def test_a_still_face_is_steadied_and_a_moving_one_does_not_lag(times):
    raw, still = follow(lambda time: head(), times)
    assert still.mean() < 0.35 * raw.mean()
    assert follow(swaying, times)[1].mean() < 0.5 * raw.mean()


def test_a_turning_head_is_followed_to_within_a_percent_of_the_eye_distance():
    assert follow(lambda time: head((30 * np.sin(3 * time), 0, 0)))[1].mean() < 0.01 * SIZE


def test_a_slow_drift_is_followed():
    assert follow(lambda time: head(centre=320 + 240j + 1.5 * time))[1].mean() < 1.5 * NOISE


def test_speech_stays_sharp_and_does_not_shake_the_eyes():
    lip = named("lower_lip")
    raw, errors = follow(lambda time: head(moves=[(lip, 0.1j * (1 + np.sin(30 * time)))]))
    assert errors[:, lip].mean() < 1.3 * raw.mean()
    assert errors[:, named("iris")].mean() < 0.7 * raw.mean()


def test_lids_that_shut_do_so_in_the_same_frame():
    errors = follow(lambda time: head(lids=(0, 0) if 2 < time < 2.1 else (1, 1)))[1]
    assert errors[:, named("upper_lid")].max() < 5 * NOISE


def test_time_and_not_the_count_of_frames_decides_how_soon_a_small_change_is_followed():
    def followed(rate):
        smoother = Smoother()
        for frame in range(int(1.5 * rate) + 1):
            steady = smoother.update(head(centre=0.001 * (frame > rate)), frame / rate)
        return (steady.shape - head(centre=0).shape).real.mean() / 0.001

    assert 0.2 < followed(20) < 0.8
    assert followed(120) == pytest.approx(followed(20), abs=0.03)


def test_the_pose_is_steadied_too():
    smoother, random, raw, steady = Smoother(), np.random.default_rng(0), [], []
    for time in EVENLY.tolist():
        detection = head()
        detection.depth[:] += random.normal(0, 0.005, len(detection.depth))
        raw.append(build_face(detection, 1).pose.yaw)
        steady.append(build_face(smoother.update(detection, time), 1).pose.yaw)
    assert np.std(steady[30:]) < 0.4 * np.std(raw[30:])


def test_a_partial_shape_is_steadied_and_lacks_just_what_it_lacked():
    raw, errors = follow(lambda time: head(), change=lambda one: partial(one, named("jaw")))
    assert errors[:, named("lid")].mean() < 0.5 * raw.mean()
    smoother = Smoother()
    for time, missing in enumerate([named("jaw"), named("jaw"), named("lip"), []]):
        detection = partial(head(), missing)
        steady = smoother.update(detection, time / 30)
        np.testing.assert_allclose(steady.shape, detection.shape, atol=1e-3)
        assert steady.missing == tuple(missing)


def test_the_detection_that_is_handed_in_is_left_as_it_was():
    smoother, moved = Smoother(), head(centre=320.1 + 240j)
    smoother.update(head(), 0.0)
    smoother.update(moved, 0.03)
    assert (moved.shape == head(centre=320.1 + 240j).shape).all()
