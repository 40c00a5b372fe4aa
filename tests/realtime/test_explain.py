"""`foveate explain`, as it is run."""

import cv2
import numpy as np
import pytest
from skimage import data

from foveate.config import load_settings
from foveate.pipeline.events import Fixated, Judged, SaliencyMapped
from foveate.pipeline.fitted import scan
from foveate.realtime.drawing import text
from foveate.realtime.explain.explanation import Explanation, explain
from foveate.realtime.explain.sheet import draw_sheet
from tests.realtime.media import foveate, portrait, write_picture

PRESETS = pytest.mark.parametrize("preset", [None, "paper"])
BLANK = np.full((120, 160, 3), 90, np.uint8)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_picture(tmp_path / "face.png", portrait())
    return tmp_path


@pytest.fixture
def written(monkeypatch):
    """Gives all words that have been set in type."""
    lines, real = [], text._set
    monkeypatch.setattr(text, "_set", lambda line, *font: lines.append(line) or real(line, *font))
    return lambda: " ".join(lines)


@pytest.fixture
def run(capfd):
    def run(*arguments, preset=None):
        status = foveate("explain", *arguments, *(["--preset", preset] if preset else []))
        out, said = capfd.readouterr()
        assert out == ""
        return status, said

    return run


@PRESETS
def test_the_sheet_shows_every_stage(run, written, preset):
    status, said = run("face.png", "--out", "new/sheet.png", preset=preset)
    assert status == 0 and "No face" not in said
    assert cv2.imread("new/sheet.png").shape[1] == 1600
    for words in (
        *("face.png", "1 face in", "Filters", "Saliency pyramid", "Fixations", "Control map"),
        *("rigid start", "annealed", "cost", "Edges followed", "Landmarks"),
        *(("polar, m = 5", "an eye", "anticipated") if preset else ("edge, 45°", "eye visible")),
    ):
        assert words in written()


@PRESETS
def test_every_fixation_has_an_outcome_and_its_graph(written, preset):
    explained = explain("face.png", portrait(), load_settings(preset=preset))
    draw_sheet(explained)
    numbers = [fixation.number for fixation in explained.all(Fixated)]
    outcomes = explained.outcomes()
    assert sorted(outcomes) == numbers
    for number in (n for n in numbers if outcomes[n] in ("face", "eye")):
        assert f"Fixation {number}, " in written()


@pytest.mark.parametrize(
    ("image", "options", "words"),
    [
        (BLANK, [], ("attention said no", "Come closer")),
        (data.coffee()[::2, ::2], ["--preset", "paper"], ("verification said no", "Crop")),
        (portrait(), ["--preset", "paper", "--set", "search.min_eye_distance=90"], ("a setting",)),
    ],
    ids=["blank", "coffee", "too small"],
)
def test_with_no_face_it_says_which_stage_refused_and_what_to_try(
    run, written, folder, image, options, words
):
    write_picture(folder / "none.png", image)
    status, said = run("none.png", "--out", "sheet.png", *options)
    assert status == 0 and (folder / "sheet.png").exists()
    assert all(word in said and word in written() for word in words)


@pytest.mark.parametrize(
    ("refusals", "stage"),
    [
        ([], "attention"),
        (["graph", "graph"], "verification"),
        (["graph", "structure", "graph"], "structural analysis"),
    ],
)
def test_the_stage_that_said_no_is_the_furthest_that_a_region_reached(refusals, stage):
    events = [Judged(number, 0.1, by) for number, by in enumerate(refusals, 1)]
    assert Explanation("", BLANK, load_settings(), events, []).refusal().stage == stage


@PRESETS
@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 2)])
def test_a_picture_of_any_shape_gets_a_sheet(run, folder, preset, shape):
    write_picture(folder / "odd.png", np.random.default_rng(0).integers(0, 256, shape, np.uint8))
    status, said = run("odd.png", "--out", "sheet.jpg", preset=preset)
    assert status == 0 and "No face" in said


@PRESETS
def test_parts_that_are_switched_off_leave_their_panels_empty(written, preset):
    off = ["graphs.face=false", "graphs.eye=false", "structure.follow_edges=false"]
    draw_sheet(explain("face.png", portrait(), load_settings(preset=preset, sets=off)))
    assert "No edge was followed." in written()


@pytest.mark.parametrize(
    ("arguments", "expected", "words"),
    [
        (["missing.png", "--out", "sheet.png"], 1, "missing.png"),
        (["kept.png", "--out", "sheet.png"], 1, "kept.png"),
        (["face.png", "--out", "sheet.pdf"], 2, "must end in"),
        (["face.png", "--out", "face.png", "--overwrite"], 2, "would replace the picture"),
        (["face.png", "--out", "kept.png"], 1, "--overwrite"),
        (["face.png", "--out", "kept.png/sheet.png"], 1, "kept.png"),
    ],
)
def test_bad_input_gets_one_line_and_nothing_is_lost(run, folder, arguments, expected, words):
    (folder / "kept.png").write_text("no picture")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    status, said = run(*arguments)
    assert status == expected and words in said and len(said.splitlines()) == 1
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_overwrite_replaces_a_sheet(run, folder):
    (folder / "sheet.png").write_text("old")
    assert run("face.png", "--out", "sheet.png", "--overwrite")[0] == 0
    assert cv2.imread("sheet.png") is not None


def test_the_sheet_is_drawn_from_one_analysis_and_shows_the_suspension_left_by_it(monkeypatch):
    tiles, real = [], scan.map_saliency
    monkeypatch.setattr(scan, "map_saliency", lambda *a: tiles.append(a[2]) or real(*a))
    explained = explain("face.png", portrait(), load_settings())
    draw_sheet(explained)
    assert len(tiles) == len(set(tiles))
    controls = [each.control.min() for each in explained.all(SaliencyMapped)]
    assert min(controls[: len(tiles)]) == 1 and min(controls[len(tiles) :]) == 0
