"""The `paper` preset, from a picture to its faces."""

import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from skimage import data

from foveate.config import load_settings
from foveate.pipeline import Tracker, find_faces
from foveate.pipeline.events import EdgeFollowed, Fixated, GraphMatched, Judged
from foveate.pipeline.paper.strategy import paper_model
from tests.realtime.media import foveate
from training.data import is_held_out

PAPER = load_settings(preset="paper", max_faces=1)
PORTRAIT = np.ascontiguousarray(data.astronaut()[20:220, 125:325, ::-1])
IRISES = np.array([[78.5, 81.3], [121.7, 83.6]])  # Read from the enlarged picture.


def irises(face):
    return np.array([face["right_iris"], face["left_iris"]])


def test_the_model_is_the_published_kind_of_graph():
    graph = paper_model().eye.graph
    assert graph.cosine and len(graph.nodes) == 12
    assert np.linalg.norm(graph.labels[:, :10], axis=1) == pytest.approx(1)
    assert 1000 <= PAPER.graphs.steps <= 6000


def test_a_portrait_gives_eyes_nose_and_mouth_and_leaves_out_the_rest():
    events = []
    [face] = find_faces(PORTRAIT, PAPER, observer=events.append)
    assert irises(face) == pytest.approx(IRISES, abs=1.5)
    assert np.isfinite([face["left_nose_wing"], face["right_mouth_corner"]]).all()
    assert np.isnan([face["chin"], face["left_brow_3"]]).all()
    fixations, graphs, verdicts, edges = (
        [event for event in events if isinstance(event, kind)]
        for kind in (Fixated, GraphMatched, Judged, EdgeFollowed)
    )
    numbers = list(range(1, len(fixations) + 1))
    assert [graph.fixation for graph in graphs] == sorted(v.fixation for v in verdicts) == numbers
    assert sum(graph.accepted for graph in graphs) == 2
    assert {edge.kind for edge in edges} == {"iris", "lid", "nose", "lip"}


def test_without_edge_following_the_graphs_nodes_stand_for_the_eyes():
    settings = load_settings(base=PAPER, sets=["structure.follow_edges=false"])
    [face] = find_faces(PORTRAIT, settings)
    assert irises(face) == pytest.approx(IRISES, abs=3)
    assert face["right_eye_outer"][0] < face["right_eye_inner"][0] < face["left_eye_inner"][0]
    assert np.isnan(face["upper_lip"]).all()


def test_a_face_keeps_its_id_from_frame_to_frame():
    tracker = Tracker(PAPER)
    assert [[f.id for f in tracker.update(np.roll(PORTRAIT, n, 1))] for n in range(3)] == [[1]] * 3


@pytest.mark.parametrize(
    "image",
    [
        cv2.resize(data.coffee(), (300, 200)),
        np.full((90, 120), 128, np.uint8),
        np.zeros((1, 1), np.uint8),
        np.random.default_rng(0).integers(0, 256, (3, 5000), np.uint8),
    ],
    ids=["coffee", "blank", "one pixel", "a strip"],
)
def test_a_picture_with_no_face_gives_none(image):
    assert find_faces(image, PAPER) == []


def test_nine_portraits_in_ten_have_both_irises_within_5_percent(shared, tmp_path):
    """On every portrait that people labelled, and on those kept out of fitting alone."""
    folder, found = shared / "data" / "portraits", tmp_path / "found.jsonl"
    lines = (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    pictures = [folder / json.loads(line)["image"] for line in lines]
    options = "--preset", "paper", "--max-faces", 1, "--jobs", 1, "--jsonl", found
    assert foveate("process", *pictures, *options) == 0
    for labels in (lines, [line for line in lines if is_held_out(json.loads(line)["image"])]):
        (tmp_path / "labels.jsonl").write_text("\n".join(labels), encoding="utf-8")
        command = [sys.executable, shared / "tools" / "score.py", tmp_path / "labels.jsonl", found]
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        assert json.loads(printed.partition(" ")[2])["iris<5"] >= 90
