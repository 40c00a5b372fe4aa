"""Frames that come rarely, twice at one time, or a little out of order."""

import copy
import pickle

import numpy as np
import pytest

from foveate.pipeline import Tracker, find_faces
from foveate.pipeline.budget import WorkBudget
from foveate.realtime.sources.video import VideoFile
from tests.pipeline.scenes import collins, hopper, ids, scene


@pytest.mark.parametrize("rate", [1, 2, 5])
def test_rare_frames_give_what_the_pictures_give_under_few_ids(shared, rate):
    video = VideoFile(shared / "data/videos/openface_multi_face.avi")
    frames = [frame for frame in video if frame.number % (30 // rate) == 0]
    video.close()
    tracker = Tracker(rate=rate)
    tracked = [face for frame in frames for face in tracker.update(frame.image, frame.time)]
    assert len(tracked) >= 0.95 * sum(len(find_faces(frame.image)) for frame in frames)
    assert len(set(ids(tracked))) <= 4
    assert {face.blink_rate for face in tracked} == {None}


@pytest.mark.parametrize("rate", [0.01, 1, 5])
def test_people_who_jump_between_rare_frames_are_in_each_and_keep_their_ids(rate):
    tracker, had = Tracker(rate=rate), set()
    for x, y in np.random.default_rng(0).uniform(-45, 45, (8, 2)):
        people = collins(complex(150 + x, 200 + y), 18), hopper(complex(470 - y, 220 + x))
        faces = tracker.update(scene(*people))
        had.add(tuple(person.among(faces).id for person in people))
    assert had == {(2, 1)}


def test_someone_else_in_the_same_place_a_second_later_gets_another_id():
    tracker, frames = Tracker(rate=1), [scene(collins())] * 3 + [scene(hopper(collins().place))]
    assert [ids(tracker.update(frame)) for frame in frames] == [[1], [1], [1], [2]]


@pytest.mark.parametrize("rate", [8, 15, 30])
def test_the_smallest_newcomer_is_found_in_the_same_time_at_any_rate(rate):
    tracker, newcomer = Tracker(rate=rate), collins(500 + 380j, 12)
    for number in range(1, round(1.2 * rate)):
        people = [newcomer] * (number > rate // 2)
        faces = tracker.update(scene(*people, pan=90 * number // rate))
    assert newcomer.among(faces)


def test_a_time_that_steps_back_a_little_keeps_what_is_known():
    tracker, frame = Tracker(), scene(collins())
    for number in range(180):
        (before,) = tracker.update(frame, number / 30)
    (after,) = tracker.update(frame, 179 / 30 - 0.001)
    assert before.blink_rate == after.blink_rate == 0


@pytest.mark.parametrize("time", [1e15, -1e15, float("inf")])
def test_a_time_that_cannot_be_seconds_is_refused(time):
    with pytest.raises(ValueError, match="time must be in seconds"):
        Tracker().update(scene(), time)


@pytest.mark.parametrize("duplicate", [pickle.dumps, copy.deepcopy])
def test_a_tracker_says_that_it_cannot_be_pickled(duplicate):
    with pytest.raises(TypeError, match="make a new one from its settings"):
        duplicate(Tracker())


def test_while_faces_take_turns_one_that_moves_is_not_passed_over():
    tracker, still = Tracker(), [hopper(complex(x, 380), 28) for x in (80, 240, 400, 560)]
    for number in range(40):
        walker = collins(complex(80 + 12 * number, 130), 30)
        faces = tracker.update(
            scene(*still, walker), None, WorkBudget(0, faces=1 + 4 * (number < 2))
        )
        assert walker.among(faces) and len(faces) == 5
    assert any(face.predicted for face in faces)
