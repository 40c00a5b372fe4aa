"""Ids in recordings of video calls, on gallery and speaker views composed from portraits."""

import cv2
import numpy as np
import pandas as pd
import pytest

from foveate.pipeline import Tracker
from foveate.realtime.sources.picture import read_picture
from tests.realtime.media import RATE, foveate, read_lines, write_video


@pytest.fixture(scope="module")
def people(shared):
    """49 different people, all photographed alike: the hardest case for telling them apart."""
    paths = sorted((shared / "data/portraits").glob("neutral_*.jpg"))
    return [read_picture(path) for path in paths[:49]]


def tile(portrait, side):
    return cv2.resize(portrait, (side, side), interpolation=cv2.INTER_AREA)


def turned_away(tile):
    """Hair, where the face was."""
    side = len(tile)
    centre, axes = (side // 2, side // 2), (side * 3 // 10, side * 4 // 10)
    return cv2.ellipse(tile.copy(), centre, axes, 0, 0, 360, (30, 40, 55), -1)


def gallery(tiles, columns):
    return np.vstack([np.hstack(tiles[n : n + columns]) for n in range(0, len(tiles), columns)])


class Call:
    """Shows a tracker one view after another, with a little noise as from a camera."""

    def __init__(self):
        self.tracker, self.time = Tracker(max_faces=49), 0.0
        self.random = np.random.default_rng(0)

    def show(self, view, frames=25, interval=1 / RATE):
        """The faces in each frame."""
        seen = []
        for _ in range(frames):
            noise = self.random.integers(0, 3, view.shape, np.uint8)
            seen.append(self.tracker.update(cv2.add(view, noise), self.time))
            self.time += interval
        return seen


def left_to_right(faces):
    return [face.id for face in sorted(faces, key=lambda face: face.box.x)]


def ids(frames):
    return {face.id for faces in frames for face in faces}


@pytest.mark.parametrize("seconds", [1, 30, 1200])
def test_a_face_that_returns_to_its_place_keeps_its_id_however_long_it_was_away(people, seconds):
    tiles = [tile(person, 240) for person in people[:4]]
    call = Call()
    before = left_to_right(call.show(gallery(tiles, 4))[-1])
    away = gallery([tiles[0], turned_away(tiles[1]), np.zeros_like(tiles[2]), tiles[3]], 4)
    assert len(before) == 4
    assert left_to_right(call.show(away, 40, seconds / 40)[-1]) == [before[0], before[3]]
    assert left_to_right(call.show(gallery(tiles, 4))[-1]) == before


@pytest.mark.parametrize("pause", [0, 10])
def test_another_person_in_the_same_tile_never_inherits_its_id(people, pause):
    host = tile(people[0], 240)
    call, known = Call(), set()
    (host_id,) = ids(call.show(gallery([host, np.zeros_like(host)], 2)))
    for person in people[1:13]:
        call.show(gallery([host, np.zeros_like(host)], 2), pause)
        shown = ids(call.show(gallery([host, tile(person, 240)], 2), 15))
        onlookers = shown - {host_id}
        assert host_id in shown and len(onlookers) == 1
        assert not onlookers & known
        known |= onlookers


def test_in_speaker_view_each_speaker_has_one_id_through_all_cuts(people):
    call, seen = Call(), {}
    for speaker in [0, 1, 2, 0, 3, 1, 4, 5, 2, 0, 5, 3]:
        view = cv2.copyMakeBorder(tile(people[speaker], 360), 0, 0, 140, 140, cv2.BORDER_CONSTANT)
        seen.setdefault(speaker, set()).update(ids(call.show(view, 15)))
    assert [len(each) for each in seen.values()] == [1] * 6
    assert len(set.union(*seen.values())) == 6


@pytest.fixture(scope="module")
def full_gallery(people, tmp_path_factory):
    view = gallery([tile(person, 154) for person in people], 7)
    return write_video(tmp_path_factory.mktemp("call") / "gallery.mp4", [view] * 30)


def test_process_follows_a_gallery_of_49_by_default(full_gallery, tmp_path):
    assert foveate("process", full_gallery.parent, "--out", tmp_path) == 0
    assert len(read_lines(tmp_path / "gallery.mp4.jsonl")[-1]["faces"]) == 49
    assert len(pd.read_csv(tmp_path / "summary.csv")) == 49


def test_process_says_when_it_hit_the_limit(full_gallery, tmp_path, capfd):
    assert foveate("process", full_gallery.parent, "--out", tmp_path, "--max-faces", 9) == 0
    assert "limit of 9 faces was reached in gallery.mp4" in capfd.readouterr().err
    assert (pd.read_csv(tmp_path / "summary.csv").limit_frames > 0).all()
