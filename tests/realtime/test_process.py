"""`foveate process`: where results go, and that nothing is lost."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from benchmarks.rig import COMMAND
from foveate.config import Settings
from foveate.config.printing import as_yaml
from foveate.pipeline import warm_up
from foveate.pipeline.models import model_digest
from foveate.realtime.sources.picture import read_picture
from foveate.realtime.sources.video import VideoFile
from tests.realtime.media import (
    clip,
    contents,
    foveate,
    portrait,
    read_lines,
    write_picture,
    write_video,
)

SOURCES = ["p2/take2.mp4", "p2/Take10.MP4", "p10/deep/face.png", "p10/take2.mp4"]


@pytest.fixture(scope="module", autouse=True)
def compiled():
    """A first start says that it compiles, and these tests read all that is said."""
    warm_up()


@pytest.fixture(autouse=True)
def batch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "study"
    for name in SOURCES:
        write_picture(folder / name) if "png" in name else write_video(folder / name, clip(8))
    for name in ("notes.txt", "p2/._take2.mp4", ".trash/old.mp4"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("not a recording")
    return folder


def sources_in(path):
    return list(dict.fromkeys(line["source"] for line in read_lines(path)))


def stamps(folder):
    return {
        path: path.stat().st_mtime_ns for path in folder.rglob("*.*") if "summary" not in path.name
    }


def test_a_folder_is_searched_to_any_depth_in_natural_order_past_what_is_no_media(tmp_path):
    assert foveate("process", "study", "--jsonl", "all.jsonl", "--csv", "all.csv") == 0
    assert sources_in(tmp_path / "all.jsonl") == SOURCES
    assert len(pd.read_csv("all.csv")) == len(read_lines(tmp_path / "all.jsonl")) == 25
    assert not (tmp_path / "foveate-out").exists()


def test_with_no_output_named_results_mirror_the_tree_in_foveate_out(tmp_path, capfd):
    assert foveate("process", "study") == 0
    out, said = capfd.readouterr()
    assert out == "" and "./foveate-out/" in said and "\x1b" not in said
    results = [f"{name}.{kind}" for name in SOURCES for kind in ("csv", "jsonl")] + ["summary.csv"]
    records = [f"{name}.foveate.json" for name in results]
    assert set(contents(tmp_path / "foveate-out")) == {*results, *records}
    summary = pd.read_csv("foveate-out/summary.csv")
    assert list(summary.source) == SOURCES and (summary.coverage > 0.6).all()


def test_a_record_names_version_model_and_settings_and_256_faces_is_the_default(tmp_path):
    (tmp_path / "mine.yaml").write_text("max_faces: 8")
    (tmp_path / "printed.yaml").write_text(as_yaml(Settings()), encoding="utf-8")
    for options, faces in (
        ([], 256),
        (["--config", "printed.yaml"], 256),
        (["--config", "mine.yaml"], 8),
    ):
        foveate("process", "study/p2/take2.mp4", "--csv", "a.csv", "--overwrite", *options)
        record = json.loads((tmp_path / "a.csv.foveate.json").read_text())
        assert record["settings"]["max_faces"] == faces
        assert record["model"] == model_digest() and record["version"][0].isdigit()


def test_equal_names_from_several_inputs_do_not_collide(tmp_path):
    assert foveate("process", "study/p2", "study/p10", "--out", "out", "--jsonl", "all.jsonl") == 0
    assert sources_in(tmp_path / "all.jsonl") == SOURCES
    assert (tmp_path / "out/p2/take2.mp4.csv").exists()
    assert (tmp_path / "out/p10/take2.mp4.csv").exists()


def test_a_folder_gives_annotated_videos_and_pictures_that_are_never_taken_as_input(batch):
    for _ in range(2):
        assert foveate("process", ".", "--out", ".", "--video", ".", "--plot", ".") == 0
    assert len(pd.read_csv("summary.csv")) == len(SOURCES)
    assert len(list(VideoFile(batch / "p2/take2.mp4.annotated.mp4"))) == 8
    assert (batch / "p2/take2.mp4.timeline.png").exists()
    annotated = read_picture(batch / "p10/deep/face.png.annotated.jpg")
    assert abs(annotated.astype(int) - portrait()).max() > 80


def test_standard_output_carries_data_alone(tmp_path, capfd):
    assert foveate("process", "study", "--jsonl", "-") == 0
    assert len([json.loads(line) for line in capfd.readouterr().out.splitlines()]) == 25
    assert os.listdir(tmp_path) == ["study"]  # noqa: PTH208


def test_a_reader_that_has_had_enough_ends_it_quietly():
    command = [*COMMAND, "process", "study", "--jsonl", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.parametrize("option", ["--video", "--jsonl"])
def test_an_input_is_never_overwritten_under_any_name(option, batch, capfd):
    os.link(batch / "p2/take2.mp4", "same.mp4")
    before = contents(batch)
    for name in ("study/p10/../p2/take2.mp4", "same.mp4"):
        assert foveate("process", "study/p2/take2.mp4", option, name, "--overwrite") == 2
        assert "never overwritten" in capfd.readouterr().err
    assert contents(batch) == before


def test_an_existing_result_is_replaced_only_with_overwrite_and_only_by_a_whole_one(
    tmp_path, capfd
):
    (result := tmp_path / "a.jsonl").write_text("precious")
    assert foveate("process", "study", "--jsonl", result) == 1
    assert "--overwrite" in capfd.readouterr().err
    assert foveate("process", "study/notes.txt", "--jsonl", result, "--overwrite") == 1
    assert result.read_text() == "precious"
    assert foveate("process", "study", "--jsonl", result, "--overwrite") == 0
    assert sources_in(result) == SOURCES


def test_running_again_does_only_what_is_missing_even_on_a_copy_of_the_inputs(tmp_path, capfd):
    foveate("process", "study", "--out", "out")
    whole = contents(out := tmp_path / "out")
    (out / "p2/take2.mp4.csv").unlink()
    before = stamps(out)
    assert foveate("process", "study", "--out", "out") == 0
    assert "3 done before" in capfd.readouterr().err
    assert contents(out) == whole
    changed = {path.name for path, stamp in stamps(out).items() if before.get(path) != stamp}
    assert changed == {"take2.mp4.csv", "take2.mp4.csv.foveate.json"}
    shutil.copytree("study", "copy", copy_function=shutil.copy)
    assert foveate("process", "copy", "--out", "out") == 0
    assert "4 done before" in capfd.readouterr().err


@pytest.mark.parametrize("change", ["settings", "fields", "part", "input", "model", "study"])
def test_results_made_otherwise_are_not_mixed_in(change, tmp_path, batch, capfd, monkeypatch):
    foveate("process", "study", "--out", "out")
    before = contents(tmp_path / "out")
    arguments, cause = {
        "settings": (["study", "--max-faces", 2], "max_faces was 256, is 2"),
        "fields": (["study", "--fields", "pose"], "other --fields"),
        "part": (["study", "--start", 0.1], "start was 0.0, is 0.1"),
        "input": (["study"], "another input"),
        "model": (["study"], "another model"),
        "study": (["study/p2"], "other inputs"),
    }[change]
    if change == "input":
        write_video(batch / "p10/take2.mp4", clip(8)[::-1])
    if change == "model":
        monkeypatch.setattr("foveate.realtime.batch.record.model_digest", lambda: "refitted")
    assert foveate("process", *arguments, "--out", "out") == 1
    assert cause in capfd.readouterr().err
    assert contents(tmp_path / "out") == before


def test_one_bad_file_does_not_stop_the_rest_and_is_tried_again(tmp_path, batch, capfd):
    (batch / "p2/bad.mp4").write_bytes(b"")
    assert foveate("process", "study", "--out", "out") == 1
    assert "p2/bad.mp4: the file is empty" in capfd.readouterr().err
    assert list(pd.read_csv("out/summary.csv").status) == ["failed", "ok", "ok", "ok", "ok"]
    assert not list((tmp_path / "out").rglob("bad*"))
    write_video(batch / "p2/bad.mp4", clip(2))
    assert foveate("process", "study", "--out", "out") == 0


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("gone.mp4", 1, "no such file"),
        ("study --start 5 --end 2", 2, "--end must come after"),
        ("study --start soon", 2, "seconds or [H:]M:S"),
        ("study/p2/take2.mp4 --start 60 --csv a.csv", 1, "no frame between"),
        ("study --video all.mp4", 2, "must name a folder"),
        ("study/p2/take2.mp4 --video a.avi", 2, "must end in .mp4"),
        ("study --jsonl - --csv -", 2, "two outputs"),
        ("study --csv other.MP4 --overwrite", 2, "names a recording"),
        ("study --jsonl study", 2, "is a folder"),
        ("study --rotate 80", 2, "the nearest is 90"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(arguments, status, cause, tmp_path, capfd):
    assert foveate("process", *arguments.split()) == status
    (line,) = capfd.readouterr().err.splitlines()
    assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["study"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_with_rate_and_time_left():
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(
        [*COMMAND, "process", "study"], stderr=theirs, env=environment
    ) as process:
        shown = b""
        while b"faces." not in shown and b"foveate:" not in shown and b"Traceback" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0
    assert b"4/4 files, 25 frames" in shown and b"a second" in shown and b"left" in shown


def test_help_imports_nothing_heavy():
    check = (
        "import sys, foveate.realtime.cli; sys.exit(bool({'numpy', 'cv2', 'av'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_lines_are_the_same_whether_or_not_pictures_are_written_too(tmp_path):
    video = write_video(tmp_path / "a.mp4", [portrait(number) for number in range(6)])
    alone, beside = tmp_path / "alone.jsonl", tmp_path / "beside.jsonl"
    assert foveate("process", video, "--jsonl", alone) == 0
    assert foveate("process", video, "--jsonl", beside, "--video", tmp_path / "seen.mp4") == 0
    assert b"left_iris" in alone.read_bytes() and alone.read_bytes() == beside.read_bytes()


def test_models_that_are_not_there_end_a_batch_at_once_and_blame_no_input(tmp_path):
    for name in ("a.png", "b.png"):
        write_picture(tmp_path / "pictures" / name)
    command = [*COMMAND, "process", tmp_path / "pictures", "--out", tmp_path / "results"]
    environment = os.environ | {"FOVEATE_MODELS": str(tmp_path / "nowhere")}
    run = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert run.returncode == 1 and run.stderr.count("foveate: cannot read the model") == 1
    assert "a.png" not in run.stderr and not list((tmp_path / "results").iterdir())
