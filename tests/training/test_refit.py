"""`python -m training` from end to end, on a hundredth of the pictures: `pytest -m refit`."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.rig import COMMAND
from benchmarks.tables import ROOT
from foveate.pipeline.models import SHIPPED, model_fingerprint
from foveate.recordings import DEMO
from tests.realtime.media import points_of, read_lines
from training.stages import STAGES, read_models

pytestmark = pytest.mark.refit


def start(folder, *options):
    places = "--work", folder / "work", "--out", folder / "models"
    command = [sys.executable, "-m", "training", "--share", "0.01", *places, *options]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8")


def finish(run):
    said = run.communicate()[0]
    assert run.returncode == 0, said
    return said


@pytest.fixture(scope="module")
def tiny(shared, tmp_path_factory):
    """The folder of a run that was killed after some stages, and what it said on going on."""
    folder = tmp_path_factory.mktemp("tiny")
    with start(folder) as run:
        assert any("face: trained" in line for line in run.stdout)
        rival = start(folder, "--work", folder / "elsewhere")
        assert rival.communicate()[0] == "" and rival.returncode == 1
        run.kill()
    assert not list((folder / "models").glob("*.npz"))
    return folder, finish(start(folder))


def test_a_killed_run_goes_on_and_ends_with_a_model_that_finds_most_faces(tiny):
    _, said = tiny
    assert all(f"{name}: from its checkpoint" in said for name in ("shapes", "rough", "face"))
    assert "check: trained" in said
    assert float(re.search(r"([\d.]+)  found", said)[1]) > 80


def test_the_new_model_follows_the_demo_nearly_as_the_shipped_one_does(tiny, tmp_path):
    points = []
    for models in (tiny[0] / "models", SHIPPED):
        lines = tmp_path / f"{len(points)}.jsonl"
        environment = os.environ | {"FOVEATE_MODELS": str(models)}
        command = [*COMMAND, "process", DEMO, "--end", "2", "--jsonl", lines]
        subprocess.run(command, env=environment, check=True)
        faces = map(points_of, read_lines(lines)[-1]["faces"])
        points.append(sorted(faces, key=lambda face: face[0, 0]))
    assert np.shape(points) == (2, 2, 76, 2)
    assert 0.1 < np.linalg.norm(np.subtract(*points), axis=-1).mean() < 5


def test_one_part_is_refitted_and_the_others_stay(tiny, tmp_path):
    said = finish(start(tmp_path, "--only", "mouth"))
    assert "error of the mouth" in said
    new, old = read_models(tmp_path / "models"), read_models(SHIPPED)
    changed = [n for n in STAGES if model_fingerprint(new[n]) != model_fingerprint(old[n])]
    assert changed == ["mouth"]
