"""The project's scorers, and the benchmarks in a clone that has no data."""

import json
import math
import os
import subprocess
import sys

import numpy as np
import pytest

from benchmarks import peer, scenes, speed
from benchmarks.scorers import blinks
from benchmarks.scorers.landmarks import SCORED, Truth, named, score
from benchmarks.scorers.steadiness import FRAMES, KnownMotion
from benchmarks.sets import json_lines, labelled
from benchmarks.tables import ROOT
from tests.realtime.media import clip, foveate, write_video

TRUTH = dict.fromkeys(SCORED, 50j) | dict(zip(SCORED, (-60, -40, 60, 40), strict=False))


def moved(shift, **single):
    return {name: point + single.get(name, shift) for name, point in TRUTH.items()}


def test_a_constant_offset_counts_in_the_raw_error_alone():
    scored = score([(Truth(TRUTH), [moved(3 + 4j)])] * 3)
    assert (scored.found, scored.error, scored.raw, scored.irises_within_5) == (100, 0, 5, 100)
    assert math.isnan(scored.ibug68)


def test_a_face_that_is_far_off_is_not_found_but_extra():
    faces = [[moved(30), moved(0)], [moved(0, left_iris=11)], [moved(0)], [moved(30)]]
    scored = score((Truth(TRUTH), each) for each in faces)
    assert (scored.found, scored.extra, scored.irises_within_5) == (75, 50, 50)
    assert scored.error == pytest.approx(1 / 3)


def test_the_landmark_scorer_agrees_with_the_one_that_comes_with_the_data(shared, tmp_path):
    folder, lines = shared / "data" / "wild-hard", tmp_path / "ours.jsonl"
    assert foveate("process", folder, "--jsonl", lines) == 0
    command = [sys.executable, shared / "tools" / "score.py", folder / "labels.jsonl", lines]
    theirs = json.loads(subprocess.check_output(command, text=True).removeprefix("ours"))
    found = {
        row["source"]: [named(np.array([*face["landmarks"].values()])) for face in row["faces"]]
        for row in json_lines(lines)
    }
    ours = score((one.truth, found[one.path.name]) for one in labelled("wild-hard"))
    for key in ("found", "error", "raw", "ibug68", "extra"):
        assert getattr(ours, key) == pytest.approx(theirs[key], abs=0.006)


def test_a_blink_is_counted_once_and_at_most_six_frames_late():
    clips = [([(10, 15), (12, 18)], [14]), ([(10, 15), (40, 45)], [9, 21, 21, 52])]
    assert blinks.score(clips) == pytest.approx((40, 50, 400 / 9))


def test_wander_is_what_is_left_once_the_known_motion_is_undone():
    picture = np.zeros((240, 320, 3), np.uint8)
    jittering = [moved((-1) ** n * 2) for n in range(FRAMES)]
    assert KnownMotion(picture, moving=False).wander(jittering) == pytest.approx(2)
    motion, followed = KnownMotion(picture, moving=True), []
    picture[98:103, 208:213] = 255
    for frame in motion.frames():
        y, x = np.nonzero(frame[..., 0] > 128)
        followed.append(complex(x.mean(), y.mean()))
    undone = [
        (z - b) / a
        for z, (a, b) in zip(followed, map(motion.similarity, range(FRAMES)), strict=True)
    ]
    assert np.std(followed) > 15 and np.abs(np.array(undone) - (210 + 100j)).max() < 1


def test_any_clip_is_timed_with_no_data_and_no_peer(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(peer, "HOME", tmp_path / "peer")
    monkeypatch.setattr(scenes, "DATA", tmp_path / "nothing")
    monkeypatch.setenv("PATH", "")
    rows = speed.clip(write_video(tmp_path / "mine.mp4", clip())).splitlines()[2:]
    assert [row.split(" | ")[:4] for row in rows] == [
        ["| `mine.mp4`, 240p", limit, "1.0", "–"] for limit in ("one", "default")
    ]
    assert "timed alone" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command",
    [
        *("benchmarks speed", "benchmarks stages", "benchmarks.signals", "benchmarks.method"),
        *("benchmarks.process", "training", "training.score"),
    ],
)
def test_missing_data_is_named_in_one_line(command, tmp_path):
    run = subprocess.run(
        [sys.executable, "-m", *command.split()],
        env=os.environ | {"FOVEATE_DATA": str(tmp_path)},
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
    )
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1 and f"{tmp_path} lacks " in line and "docs/data.md" in line
