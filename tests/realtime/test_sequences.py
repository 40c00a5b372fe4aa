"""`foveate process --sequence`: a folder's pictures as one video."""

import pandas as pd
import pytest

from foveate.realtime.sources.video import VideoFile
from tests.realtime.media import clip, foveate, portrait, read_lines, write_picture, write_video


@pytest.fixture(autouse=True)
def frames(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return [write_picture(tmp_path / f"take/{n}.png", portrait(3 * n)) for n in range(12)]


@pytest.mark.parametrize("named", ["the folder", "its pictures"])
def test_the_pictures_are_frames_in_natural_order_with_lasting_ids(named, frames, tmp_path):
    inputs = ["take"] if named == "the folder" else sorted(frames)
    assert (
        foveate("process", *inputs, "--sequence", 2, "--jsonl", "a.jsonl", "--video", "a.mp4") == 0
    )
    lines = read_lines(tmp_path / "a.jsonl")
    assert [(line["source"], line["frame"], line["time"]) for line in lines] == [
        ("take", n, n / 2) for n in range(12)
    ]
    assert [[face["id"] for face in line["faces"]] for line in lines] == [[1]] * 12
    noses = [line["faces"][0]["landmarks"]["nose_tip"][0] for line in lines]
    assert [x - noses[0] for x in noses] == pytest.approx(
        [20 - abs(3 * n - 20) for n in range(12)], abs=1.5
    )
    assert [frame.time for frame in VideoFile("a.mp4")] == [n / 2 for n in range(12)]


def test_each_folder_is_a_video_of_its_own_and_is_not_done_twice(tmp_path, capfd):
    write_picture(tmp_path / "take/side/0.jpg")
    write_video(tmp_path / "take/talk.mp4", clip(5))
    for _ in range(2):
        assert foveate("process", "take", "--sequence", 1, "--out", "out") == 0
    assert "3 done before" in capfd.readouterr().err
    summary = pd.read_csv("out/summary.csv").set_index("source")
    assert summary.frames.to_dict() == {"take": 12, "side": 1, "talk.mp4": 5}
    assert list(summary.blink_rate.isna()) == [True, True, False]
    assert foveate("process", "take", "--sequence", 2, "--out", "out") == 1
    assert "sequence was 1.0, is 2.0" in capfd.readouterr().err
    write_picture(tmp_path / "take/12.png")
    assert foveate("process", "take", "--sequence", 1, "--out", "out") == 1
    assert "another input" in capfd.readouterr().err


def test_a_spoilt_picture_is_named_and_the_others_keep_their_times(frames, tmp_path, capfd):
    frames[3].write_bytes(b"")
    part = "--start", 0.2, "--end", 0.6
    assert foveate("process", "take", "--sequence", 10, *part, "--jsonl", "a.jsonl") == 1
    assert "3.png: the file is empty" in capfd.readouterr().err
    assert [line["time"] for line in read_lines(tmp_path / "a.jsonl")] == [0.2, 0.4, 0.5]


@pytest.mark.parametrize("rate", ["0", "-1", "nan", "1e9"])
def test_a_wrong_rate_is_refused(rate, capfd):
    assert foveate("process", "take", f"--sequence={rate}") == 2
    assert "frames a second" in capfd.readouterr().err
