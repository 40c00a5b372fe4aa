"""Every stage does its job, can be watched, and gives the same result each time."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from foveate.config import load_settings
from foveate.pipeline import Tracker, find_faces
from foveate.pipeline.budget import WorkBudget
from foveate.pipeline.events import EdgeFollowed, Fixated, GraphMatched, Judged, SaliencyMapped
from foveate.pipeline.geometry import log_odds
from tests.pipeline.scenes import collins, exactly, follow, hopper, ids, scene, two_people
from tests.realtime.media import portrait


def results(*changes, observer=None):
    tracker = Tracker(load_settings(sets=changes), observer=observer)
    return follow(tracker, two_people())


def of_kind(kind, events):
    return [event for event in events if isinstance(event, kind)]


def test_the_same_frames_give_the_same_faces_also_on_several_threads():
    first = list(map(exactly, results()))
    assert all(len(faces) == 2 for faces in first)
    with ThreadPoolExecutor(2) as pool:
        for again in pool.map(lambda _: results(), range(4)):
            assert list(map(exactly, again)) == first


def test_a_picture_gives_the_same_faces_whatever_came_before():
    first = exactly(find_faces(scene(collins())))
    find_faces(scene(hopper()))
    assert first and exactly(find_faces(scene(collins()))) == first


def test_watching_changes_nothing():
    events, frame = [], two_people()[0]
    assert list(map(exactly, results(observer=events.append))) == list(map(exactly, results()))
    assert exactly(find_faces(frame, observer=events.append)) == exactly(find_faces(frame))
    assert events


def test_a_face_is_attended_to_then_verified_then_analysed():
    events = []
    (face,) = find_faces(scene(collins()), observer=events.append)
    kinds = [type(event) for event in events]
    stages = [kinds.index(kind) for kind in (SaliencyMapped, Fixated, GraphMatched, EdgeFollowed)]
    assert stages == sorted(stages)
    ellipse = of_kind(Fixated, events)[0].ellipse
    assert np.hypot(*(face["nose_tip"] - ellipse[:2])) < 0.6 * face.eye_distance
    assert of_kind(Judged, events)[0] == (1, face.confidence, None)
    assert {edge.kind for edge in of_kind(EdgeFollowed, events)} >= {"iris", "lid"}


def test_every_tracked_face_is_annealed_in_every_frame_and_so_are_its_eyes():
    tracker, events = Tracker(), []
    first, *later = two_people()
    tracker.update(first)
    tracker.observer = events.append
    for frame in later:
        events.clear()
        tracker.update(frame)
        matches = [match for match in of_kind(GraphMatched, events) if match.fixation == 0]
        assert sorted(match.kind for match in matches) == ["eye"] * 4 + ["face"] * 2
        faces = [match for match in matches if match.kind == "face"]
        assert all(match.accepted and (match.path[-1] != match.path[0]).any() for match in faces)


@pytest.mark.parametrize(
    "change",
    [
        "graphs.tracking_steps=0",
        "graphs.face=false",
        "structure.follow_edges=false",
        "tracking.smoothing=false",
    ],
)
def test_switching_a_step_off_moves_the_landmarks(change):
    usual, changed = results(), results(change)
    assert ids(changed[-1]) == ids(usual[-1]) == [1, 2]
    moves = [
        abs(one.points - other.points).max()
        for pair in zip(usual, changed, strict=True)
        for one, other in zip(*pair, strict=True)
    ]
    assert max(moves) > 0.01


@pytest.mark.parametrize(("setting", "tracked"), [("steps", False), ("tracking_steps", True)])
def test_annealing_bends_the_graph_and_weighs_in_the_verdict(setting, tracked):
    noise = np.random.default_rng(0).normal(0, 12, two_people()[0].shape)
    frames = [(frame + noise).clip(0, 255).astype(np.uint8) for frame in two_people()]
    bends, verdicts = [], []
    for changes in ([], [f"graphs.{setting}=0"]):
        events = []
        follow(Tracker(load_settings(sets=changes), observer=events.append), frames)
        events = [one for one in events if (getattr(one, "fixation", None) == 0) == tracked]
        paths = [m.path for m in of_kind(GraphMatched, events) if m.kind == "face" and m.accepted]
        bends.append(np.mean([np.abs(path[-1] - path[0]).max() for path in paths]))
        verdicts.append(
            [log_odds(v.confidence) for v in of_kind(Judged, events) if not v.refused_by]
        )
    assert bends[0] > 1 and bends[1] == 0
    assert np.abs(np.subtract(*verdicts)).max() > 0.1


def test_switching_the_eye_graph_off_changes_the_confidence_in_a_fading_eye():
    frames, confidences = [scene(collins()) for _ in range(11)], []
    for veil, frame in zip(np.linspace(0, 1, 11), frames, strict=True):
        patch = frame[185:215, 158:195]
        patch[:] = (1 - veil) * patch + veil * patch.mean(axis=(0, 1))
    for switch in ("true", "false"):
        tracker = Tracker(load_settings(sets=[f"graphs.eye={switch}"]))
        confidences.append([faces[0].point_confidence[36:42] for faces in follow(tracker, frames)])
    assert np.ptp(confidences, axis=0).max() > 0.01


def test_a_covered_eye_is_not_visible():
    frame = scene(collins())
    frame[178:222, 150:197] = (120, 150, 200)
    tracker = Tracker()
    (face,) = follow(tracker, [scene(collins())] * 3 + [frame] * 3)[-1]
    assert not face.right_eye.visible and face.right_eye.iris_radius is None
    assert face.left_eye.visible


def test_with_time_for_one_face_they_take_turns_and_the_other_is_predicted():
    tracker, (first, *later) = Tracker(), two_people()
    tracker.update(first)
    scant = WorkBudget(search=0.0, annealing=0.0, fine=False, faces=1)
    passed_over = [
        [face.id for face in tracker.update(frame, budget=scant) if face.predicted]
        for frame in later[:4]
    ]
    assert passed_over in ([[1], [2], [1], [2]], [[2], [1], [2], [1]])


def test_the_paper_strategy_passes_no_face_over_since_it_finds_them_all_anyway():
    tracker, frame = Tracker(load_settings(preset="paper")), portrait()
    assert tracker.update(frame)
    (face,) = tracker.update(frame, budget=WorkBudget(faces=0))
    assert not face.predicted and not tracker.update(0 * frame, budget=WorkBudget(faces=0))
