"""`foveate measure`, as it is run."""

import json
import re

import cv2
import numpy as np
import pytest

from benchmarks.measurements import within_uncertainty
from foveate.pipeline import warm_up
from foveate.pipeline.anthropometry.measures import MEASURES
from foveate.realtime.sources.picture import read_picture
from tests.realtime.media import clip, foveate, portrait, write_picture, write_video


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    warm_up()
    monkeypatch.chdir(tmp_path)
    write_picture(tmp_path / "face.png", portrait())
    return tmp_path


@pytest.fixture
def measure(capfd):
    def run(*arguments):
        status = foveate("measure", *arguments)
        return status, *capfd.readouterr()

    return run


def values(line):
    [face] = json.loads(line)["faces"]
    return {name: measure["value"] for name, measure in face["measures"].items()}


def test_the_table_has_every_measure_with_its_uncertainty_and_judges_none(measure, folder):
    status, out, _ = measure("face.png")
    assert status == 0 and "no medical device" in out and "normal" not in out
    assert len(re.findall(r"\d ± \d+\.\d (mm|%|degrees)", out)) == len(MEASURES)
    assert [path.name for path in folder.iterdir()] == ["face.png"]


def test_json_gives_an_adults_sizes(measure):
    status, out, _ = measure("face.png", "--json")
    measures = json.loads(out)["faces"][0]["measures"]
    assert status == 0 and list(measures) == list(MEASURES)
    assert all(set(each) == {"value", "unit", "uncertainty"} for each in measures.values())
    found = values(out)
    assert 54 < found["interpupillary_distance"] < 74 and 26 < found["intercanthal_distance"] < 40
    ratio = found["intercanthal_distance"] / found["outer_canthal_distance"]
    assert found["canthal_index"] == pytest.approx(100 * ratio, abs=0.05)


def test_a_mirrored_picture_gives_the_same_with_the_sides_changed(measure, folder):
    write_picture(folder / "mirrored.png", portrait()[:, ::-1].copy())
    one = json.loads(measure("face.png", "--json")[1])["faces"][0]["measures"]
    other = values(measure("mirrored.png", "--json")[1])
    for name, each in one.items():
        partner = re.sub("right|left", lambda side: "left" if side[0] == "right" else "right", name)
        assert other[partner] == pytest.approx(each["value"], abs=each["uncertainty"]), name


def test_a_clip_is_measured_from_several_frames_in_which_the_face_is_clear(measure, folder):
    frames = clip(30)
    write_video(folder / "clip.mp4", [*[np.zeros_like(frames[0])] * 10, *frames])
    status, out, _ = measure("clip.mp4", "--json", "--pupil-distance", "61")
    used = json.loads(out)["faces"][0]["frames"]
    assert status == 0 and len(used) > 1 and min(used) >= 10
    still = values(measure("face.png", "--json", "--pupil-distance", "61")[1])
    assert values(out)["interpupillary_distance"] == 61
    assert values(out)["mouth_width"] == pytest.approx(still["mouth_width"], rel=0.06)


def test_a_small_face_is_refused_with_the_reason_and_gets_no_sheet(measure, folder):
    write_picture(folder / "small.png", cv2.resize(portrait(), None, fx=0.45, fy=0.45))
    status, out, error = measure("small.png", "--json", "--sheet", "sheet.png")
    assert status == 1 and "too small" in error and not (folder / "sheet.png").exists()
    assert json.loads(out)["faces"] == [] and json.loads(out)["refused"][0]["cause"] == "small"


def test_a_face_whose_mouth_is_out_of_the_picture_is_not_measured(measure, folder):
    write_picture(folder / "cut.png", portrait()[:135])
    status, out, error = measure("cut.png")
    assert (status, out) == (1, "") and len(error.splitlines()) == 1


def test_the_sheet_is_drawn_and_replaces_nothing_unasked(measure, folder):
    assert measure("face.png", "--sheet", "sheet.png")[0] == 0
    sheet = read_picture(folder / "sheet.png")
    assert sheet[:, :900].std() > 20 and (sheet[:, 1000:] < 100).any()
    status, _, error = measure("face.png", "--sheet", "sheet.png")
    assert status == 1 and "--overwrite" in error
    assert measure("face.png", "--sheet", "sheet.png", "--overwrite")[0] == 0
    assert measure("face.png", "--sheet", "face.png", "--overwrite")[0] == 2
    assert (read_picture(folder / "face.png") == portrait()).all()


def test_a_folder_gives_a_line_and_a_sheet_for_each_file_and_goes_past_bad_ones(measure, folder):
    (folder / "broken.jpg").write_bytes(b"no picture")
    write_picture(folder / "empty.png", np.zeros((90, 90, 3), np.uint8))
    for _ in range(2):
        status, out, error = measure(".", "--json", "--sheet", "sheets", "--overwrite")
        assert [json.loads(line)["source"] for line in out.splitlines()] == [
            "empty.png",
            "face.png",
        ]
    assert status == 1 and "broken.jpg" in error and "empty.png: no face" in error
    assert [path.name for path in (folder / "sheets").iterdir()] == ["face.png.measured.png"]


def test_one_pupil_distance_is_not_applied_to_two_people(measure, folder):
    write_picture(folder / "two.png", np.hstack([portrait(), portrait()]))
    assert len(json.loads(measure("two.png", "--json")[1])["faces"]) == 2
    status, out, error = measure("two.png", "--pupil-distance", "61")
    assert (status, out) == (1, "") and "--max-faces 1" in error
    assert measure("two.png", "--pupil-distance", "61", "--max-faces", "1")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--pupil-distance", "6.2"], "millimetres"),
        (["--pupil-distance", "nan"], "millimetres"),
        (["--sheet", "sheet.pdf"], ".png"),
        (["--set", "strategy=paper"], "fitted model"),
    ],
)
def test_wrong_usage_is_named(measure, arguments, words):
    status, out, error = measure("face.png", *arguments)
    assert (status, out) == (2, "") and words in error


@pytest.mark.usefixtures("shared")
def test_the_uncertainties_cover_the_human_labels_of_portraits_kept_out_of_fitting():
    one, two = within_uncertainty()
    assert one > 0.6 and two > 0.9
