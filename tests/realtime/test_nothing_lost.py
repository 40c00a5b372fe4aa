"""Rival runs, slow readers, reruns and unreachable inputs."""

import errno
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from benchmarks.rig import COMMAND, STARTING, command, until
from foveate.config.errors import FoveateError
from foveate.realtime.batch.record import read_record
from foveate.realtime.outputs import background, lines
from foveate.realtime.outputs.claims import claimed
from tests.pipeline.scenes import collins, hopper, scene
from tests.realtime.media import (
    clip,
    contents,
    foveate,
    made_up_face,
    read_lines,
    result,
    write_picture,
    write_video,
)

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and links")
SOURCES = ["a.mp4", "b.mp4", "c.png", "deep/d.mp4"]


@pytest.fixture(autouse=True)
def batch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "study"
    for name in SOURCES:
        write_picture(folder / name) if "png" in name else write_video(folder / name, clip(8))
    return folder


def statuses():
    return pd.read_csv("out/summary.csv").set_index("source").status.to_dict()


@pytest.mark.parametrize(
    ("taken", "arguments"),
    [
        ("out/x.csv", "process study --csv out/x.csv"),
        ("out/x.mp4", "process study/a.mp4 --video out/x.mp4"),
        ("out/summary.csv", "process study --out out"),
        ("out/a.mp4.jsonl", "process study/a.mp4 --out out"),
        ("out/x.csv", "live study/a.mp4 --no-window --csv out/../out/x.csv"),
        ("out/x.mp4", "live study/a.mp4 --no-window --record out/x.mp4"),
    ],
)
def test_a_second_run_on_an_output_is_refused_and_touches_nothing(
    taken, arguments, tmp_path, capfd
):
    (out := tmp_path / "out").mkdir()
    path = tmp_path / taken
    for begun in (path, path.with_suffix(f".partial{path.suffix}")):
        begun.write_text("the first run's")
    with claimed(path):
        before = contents(out)
        assert foveate(*arguments.split(), "--overwrite") == 1
        assert contents(out) == before
    assert "another run is writing" in capfd.readouterr().err.splitlines()[-1]


def test_runs_on_other_files_share_a_folder(tmp_path):
    (tmp_path / "out").mkdir()
    with claimed(tmp_path / "out/a.mp4.csv"):
        assert foveate("process", "study/b.mp4", "--out", "out") == 0


def test_a_killed_run_keeps_no_later_one_out(tmp_path):
    arguments = "live", "study/a.mp4", "--no-window", "--csv", "x.csv", "--overwrite"
    with command(*arguments, "--loop") as first:
        until((tmp_path / "x.csv").exists, seconds=STARTING)
        assert foveate(*arguments) == 1
        first.kill()
        first.wait()
    assert foveate(*arguments) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["study", "x.csv"]


@pytest.mark.parametrize("again", [["a.mp4", "c.png"], ["a.mp4"], ["a.mp4", "deep/d.mp4"]])
def test_doing_some_files_again_keeps_the_others_in_the_summary(again, batch):
    (batch / "bad.mp4").write_bytes(b"")
    foveate("process", "study", "--out", "out")
    write_video(batch / "a.mp4", clip(5))
    assert foveate("process", *(batch / name for name in again), "--out", "out", "--overwrite") == 0
    assert list(pd.read_csv("out/summary.csv").frames) == [5, 8, 0, 1, 8]


def test_the_summary_drops_a_file_only_with_its_results(batch, tmp_path):
    (batch / "bad.mp4").write_bytes(b"")
    foveate("process", "study", "--out", "out")
    for path in (batch / "bad.mp4", batch / "a.mp4", batch / "b.mp4", *tmp_path.glob("out/b.*")):
        path.unlink()
    assert foveate("process", "study", "--out", "out") == 0
    assert list(statuses()) == ["a.mp4", "c.png", "deep/d.mp4"]


def test_records_of_format_1_open_whole_and_their_rows_are_kept(tmp_path, capfd):
    foveate("process", "study", "--out", "out")
    for path in tmp_path.glob("out/**/*.foveate.json"):
        record = json.loads(path.read_text())
        del record["sequence"]
        for outcome in record["inputs"]:
            del outcome["place"]
        record["settings"] |= {"max_faces": 49, "search.min_eye_fraction": 0.02}
        path.write_text(json.dumps(record | {"version": "0.1.0"}))
    assert len(read_record(tmp_path / "out/summary.csv").inputs) == 4
    assert foveate("process", "study", "--out", "out") == 1
    assert "another version" in capfd.readouterr().err
    assert foveate("process", "study/a.mp4", "study/b.mp4", "--out", "out", "--overwrite") == 0
    assert list(statuses()) == SOURCES


@posix
def test_a_link_to_a_disk_that_is_gone_is_told_and_its_rows_stay(batch, tmp_path, capfd):
    shutil.move(batch / "deep", tmp_path / "disk")
    (batch / "deep").symlink_to(tmp_path / "disk")
    assert foveate("process", "study", "--out", "out") == 0
    (tmp_path / "disk").rename(tmp_path / "unmounted")
    assert foveate("process", "study", "--out", "out") == 1
    assert f"deep: it is a link to {tmp_path / 'disk'}, which is not" in capfd.readouterr().err
    assert statuses() == dict.fromkeys(SOURCES, "ok") | {"deep": "failed"}


@pytest.mark.parametrize("mode", [0o000, 0o444, 0o111], ids=oct)
@pytest.mark.parametrize("named", [["study"], ["study/deep", "study/a.mp4", "study/b.mp4"]])
def test_an_unreadable_folder_is_told_and_the_rest_is_done(mode, named, batch, unprivileged):
    (batch / "deep/deeper").mkdir()
    (batch / "deep").chmod(mode)
    arguments = [*unprivileged, *COMMAND, "process", *named, "--out", "out"]
    run = subprocess.run(arguments, capture_output=True, text=True)
    (batch / "deep").chmod(0o755)
    assert run.returncode == 1 and ": permission denied" in run.stderr
    assert (statuses()["a.mp4"], statuses()["b.mp4"]) == ("ok", "ok")
    assert "failed" in statuses().values()


def test_a_latecomer_beyond_the_limit_is_counted_and_told(tmp_path, capfd):
    write_video(tmp_path / "late.mp4", [scene(collins())] * 10 + [scene(collins(), hopper())] * 30)
    assert foveate("process", "late.mp4", "study/a.mp4", "--out", "out", "--max-faces", 1) == 0
    assert "limit of 1 face was reached in late.mp4;" in capfd.readouterr().err
    late, alone = pd.read_csv("out/summary.csv").limit_frames
    assert 25 <= late <= 30 and alone == 0
    with command("live", "late.mp4", "--no-window", "--max-faces", 1) as run:
        assert run.stderr.read().count("a face is left out") == 1


@pytest.mark.parametrize("arguments", ["process", "live --no-window"])
def test_a_video_with_no_face_says_what_to_try(arguments, tmp_path, capfd):
    write_video(tmp_path / "empty.mp4", [np.full((64, 64, 3), 90, np.uint8)] * 5)
    assert foveate(*arguments.split(), "empty.mp4") == 0
    assert "No face was found in empty.mp4. If it lies on its side" in capfd.readouterr().err


def unread(*more):
    """A run whose standard output nobody reads yet."""
    outputs = "--jsonl", "-", "--csv", "x.csv", "--stats", "s.json"
    return command(
        "live", "study/a.mp4", "--loop", "--no-window", *outputs, *more, stdout=subprocess.PIPE
    )


def test_a_slow_reader_gets_every_analysed_frame_and_so_does_the_csv(tmp_path):
    with unread("--seconds", 3) as run:
        while "Waiting for standard output" not in (line := run.stderr.readline()):
            assert line
        frames = [json.loads(line)["frame"] for line in run.stdout]
        assert run.wait() == 0
    (stats,) = read_lines(tmp_path / "s.json")
    assert frames == list(pd.read_csv("x.csv").frame) and len(frames) == stats["analysed"]
    assert stats["dropped"] > 0, "without OSC, a slow reader gets gaps and no growing delay"


@posix
def test_a_stuck_reader_delays_no_osc_and_after_a_signal_its_loss_is_told(tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(STARTING)
        with unread("--osc", receiver.getsockname()[1]) as run:
            heard = 0
            while heard < 100:  # A pipe holds 25 frames.
                heard += b"/foveate/frame" in receiver.recv(2000)
                receiver.settimeout(10)
            run.send_signal(signal.SIGTERM)
            assert run.wait(30) == 1
            assert "standard output takes no more: its last" in run.stderr.read()
    assert len(pd.read_csv("x.csv")) == read_lines(tmp_path / "s.json")[0]["analysed"] >= 100


def test_a_file_that_falls_too_far_behind_ends_the_run_before_memory_does(monkeypatch):
    monkeypatch.setattr(background, "MOST_FACES_BEHIND", 20)
    freed = threading.Event()
    file = background.DataFile(SimpleNamespace(write=lambda _: freed.wait(), close=list), "a.csv")
    with pytest.raises(FoveateError, match=r"a\.csv is too slow: 11 frames"):
        for number in range(100):
            file.write(result(number, [made_up_face(1), made_up_face(2)]))
    file.close()
    freed.set()


@pytest.mark.parametrize(
    ("platform", "raised"), [("win32", BrokenPipeError), ("linux", FoveateError)]
)
def test_on_windows_an_invalid_argument_is_a_closed_pipe(platform, raised, monkeypatch, capfd):
    def write(_):
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    file = lines.LineFile("-")
    file._file = SimpleNamespace(write=write)
    monkeypatch.setattr(lines, "sys", SimpleNamespace(platform=platform))
    with pytest.raises(raised):
        file.write(b"line\n")


@pytest.mark.parametrize(
    ("library", "package"), [("libGL.so.1", "libgl1"), ("libgthread-2.0.so.0", "libglib2.0-0")]
)
@pytest.mark.parametrize("arguments", ["process study", "live", "demo", "cameras", "measure study"])
def test_a_missing_system_library_is_one_line_that_names_its_package(
    library, package, arguments, tmp_path
):
    failure = f"{library}: cannot open shared object file: No such file or directory"
    (tmp_path / "cv2.py").write_text(f"raise ImportError({failure!r})")
    run = subprocess.run([*COMMAND, *arguments.split()], capture_output=True, text=True)
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1 and f"apt install {package}" in line
