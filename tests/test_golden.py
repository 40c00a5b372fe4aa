"""The demo clip gives the landmarks that are pinned in golden.json.

After a refit, or a change that is meant to move them: `python -m tests.test_golden`.
"""

import json
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from foveate.config import load_settings
from foveate.pipeline import Tracker, find_faces
from foveate.realtime.sources.video import VideoFile
from foveate.recordings import DEMO

GOLDEN = Path(__file__).with_name("golden.json")
EVERY = 15  # Frames between two whose landmarks are pinned.
# Processors round differently, and annealing then takes another path. In pixels and degrees:
WORST, USUAL = 0.05, 0.01


def frames():
    with closing(VideoFile(DEMO, grey=True, colour=False)) as video:
        yield from video


def tracked(preset, count=None):
    tracker = Tracker(load_settings(preset=preset))
    return [tracker.update(frame.image, frame.time) for frame in islice(frames(), count)]


def stills(preset):
    settings = load_settings(preset=preset)
    return [find_faces(frame.image, settings) for frame in islice(frames(), 0, None, 135)]


CASES = {
    "tracked": lambda: tracked("default"),
    "stills": lambda: stills("default"),
    "paper, tracked": lambda: tracked("paper", EVERY + 1),
    "paper, stills": lambda: stills("paper"),
}


def pinned(results):
    """Each frame's ids, and the points and the pose of some frames' faces."""
    some = results[::EVERY] if len(results) > EVERY else results
    rows = [[*face.points.ravel(), *(face.pose or [np.nan] * 3)] for each in some for face in each]
    return {
        "ids": " ".join("".join(str(face.id) for face in faces) or "-" for faces in results),
        "faces": [" ".join(f"{value:.3f}" for value in row) for row in rows],
    }


@pytest.mark.parametrize("case", CASES)
def test_the_demo_clip_gives_the_pinned_faces(case):
    golden, now = json.loads(GOLDEN.read_text(encoding="utf-8"))[case], pinned(CASES[case]())
    assert now["ids"] == golden["ids"]
    wanted, found = (np.loadtxt(each["faces"]) for each in (golden, now))
    np.testing.assert_allclose(found, wanted, atol=WORST, rtol=0)
    assert np.nanmean(np.abs(found - wanted)) < USUAL


if __name__ == "__main__":
    cases = {name: pinned(make()) for name, make in CASES.items()}
    GOLDEN.write_text(json.dumps(cases, indent=1) + "\n", encoding="utf-8")
