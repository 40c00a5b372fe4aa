"""The programs in examples/, run as a user runs them, and the package's front door."""

import subprocess
import sys
from importlib import metadata

import cv2
import numpy as np
import pytest

import foveate
from benchmarks.rig import running, until
from benchmarks.tables import ROOT
from foveate.recordings import DEMO
from tests.pipeline.scenes import collins, hopper, scene
from tests.realtime.media import write_picture

EXAMPLES = ROOT / "examples"


def run(*arguments):
    return subprocess.check_output([sys.executable, *arguments], encoding="utf-8").splitlines()


@pytest.fixture
def picture(tmp_path):
    return write_picture(tmp_path / "two.png", scene(collins(roll=25), hopper(size=40)))


def test_every_example_has_a_test_here_and_a_row_in_the_docs():
    listed = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    for path in EXAMPLES.glob("*.py"):
        assert path.name in listed and f"test_{path.stem}" in globals()


def test_count_blinks(shared):
    script = EXAMPLES / "count_blinks.py"
    assert run(script) == ["face 1: 0 blinks", "face 2: 0 blinks"]
    *blinks, total = run(script, shared / "data/blinks/000001M_FBN.mp4")
    assert len(blinks) == 3 and total == "face 1: 3 blinks"


def test_align_faces(picture, tmp_path):
    run(EXAMPLES / "align_faces.py", picture, tmp_path / "cut")
    for number in (1, 2):
        (face,) = foveate.find_faces(cv2.imread(str(tmp_path / "cut" / f"two-{number}.png")))
        eyes = face["right_iris"], face["left_iris"]
        np.testing.assert_allclose(eyes, [[92, 107.5], [164, 107.5]], atol=3)


def test_why_there(picture):
    lines = run(EXAMPLES / "why_there.py", picture)
    assert lines[0].startswith("fixation 1 at (")
    assert sum(line.endswith(": a face") for line in lines) == 2


def test_look_at_me(screen):
    with running([sys.executable, EXAMPLES / "look_at_me.py", DEMO], env=screen.env) as shown:
        until(lambda: screen.shot().std() > 30)
        screen.press("q")
        assert shown.wait(30) == 0


def test_the_front_door_gives_what_the_rooms_do():
    from foveate import config, pipeline, realtime

    assert foveate.__version__ == metadata.version("foveate")
    for name in foveate.__all__:
        room = next(room for room in (config, pipeline, realtime) if name in room.__all__)
        assert getattr(foveate, name) is getattr(room, name)
    assert not hasattr(foveate, "Nothing")


def test_importing_the_package_loads_nothing_heavy():
    program = "import sys, foveate; foveate.__version__; print(*sys.modules)"
    assert not {"numpy", "numba", "cv2", "av"} & set(run("-c", program)[0].split())
