"""The live window and the kiosk, on a real X server and with real key presses."""

import os
import socket
import subprocess
import sys
import tempfile
import time

import cv2
import numpy as np
import pytest

from benchmarks.rig import COMMAND, STARTING, command, running, until
from foveate.realtime.drawing.overlay import COLOURS
from foveate.realtime.sources.video import VideoFile
from tests.realtime.media import clip, read_lines, write_video


@pytest.fixture(autouse=True)
def video(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_video(tmp_path / "talk.mp4", clip(40))


def overlay(picture, tolerance=30):
    """The columns of the pixels that have the first face's colour."""
    return np.nonzero(np.abs(picture - np.array(COLOURS[0])).max(axis=2) < tolerance)[1]


def shows_a_face(screen):
    screen.window()
    until(lambda: len(overlay(screen.shot())) > 100)


def test_every_key_does_what_the_help_says(screen, tmp_path):
    def changes(*keys, part=np.s_[:]):
        before = screen.shot()[part].astype(int)
        screen.press(*keys)
        until(lambda: np.abs(screen.shot()[part] - before).mean() > 8)

    def stands_still():
        before = screen.shot()[:-80]
        time.sleep(0.3)
        return np.array_equal(before, screen.shot()[:-80])

    with command("live", "talk.mp4", "--loop", env=screen.env) as run:
        shows_a_face(screen)
        screen.press("space")
        until(stands_still)
        changes("h", part=np.s_[:200, -250:])
        changes("p", part=np.s_[:200, :250])
        screen.press("h", "p", "s")
        snapshot = until(lambda: next(tmp_path.glob("foveate-*.png"), None))
        assert len(
            overlay(until(lambda: [cv2.imread(snapshot)] * bool(snapshot.stat().st_size))[0], 60)
        )
        screen.press("o", "o", "o")
        until(lambda: not len(overlay(screen.shot())))
        screen.press("space", "a")
        until(lambda: np.median(screen.shot()) < 110)
        assert not stands_still()

        screen.press("a", "o", "r")
        recording = until(lambda: next(tmp_path.glob("foveate-*.mp4"), None))
        until(lambda: recording.stat().st_size > 2000)  # The first second has been written.
        screen.press("r")
        screen.xdotool("windowsize", screen.window(), 500, 500)
        until(
            lambda: (
                (shot := screen.shot()).shape[:2] == (500, 500) and shot[100].any() > shot[0].any()
            )
        )
        screen.press("f")
        until(lambda: screen.shot().shape[:2] == (800, 1280))
        screen.press("f")
        until(lambda: screen.shot().shape[:2] == (500, 500))
        screen.press("q")
        assert run.wait(10) == 0
    assert list(VideoFile(recording))[-1].time > 0.5


def test_the_mirror_turns_the_display_but_not_the_data_and_closing_ends_the_run(screen, tmp_path):
    sides, data = [], []
    for mirror in ("false", "true"):
        options = ["--set", f"live.mirror={mirror}", "--jsonl", f"{mirror}.jsonl"]
        with command("live", "talk.mp4", "--loop", *options, env=screen.env) as run:
            shows_a_face(screen)
            shot = screen.shot()
            sides.append(np.median(overlay(shot)) > shot.shape[1] / 2)
            screen.click_close()
            assert run.wait(10) == 0
        data.append(read_lines(tmp_path / f"{mirror}.jsonl")[-1]["faces"][0]["landmarks"])
    assert sides == [False, True]
    assert all(each["left_iris"][0] > each["right_iris"][0] for each in data)


def test_track_works_in_a_loop_with_opencvs_own_window(screen):
    script = """
from foveate.realtime import draw, track
import cv2
for frame, faces in track("talk.mp4", loop=True):
    cv2.imshow("foveate, my way", draw(frame, faces))
    if cv2.waitKey(1) == ord("q"):
        break
"""
    with running([sys.executable, "-c", script], env=screen.env) as run:
        screen.window()
        until(lambda: len(overlay(screen.shot(), 60)) > 20)
        screen.press("q")
        assert run.wait(10) == 0


def test_the_kiosk_fills_the_screen_stores_nothing_and_quits_only_on_its_chord(screen, tmp_path):
    with command(
        "kiosk", "talk.mp4", "--loop", "--set", "kiosk.timing.stage=0.2", env=screen.env
    ) as run:
        shows_a_face(screen)
        assert screen.shot().shape[:2] == (800, 1280)
        screen.press("q", "Escape", "ctrl+q", "ctrl+c", "alt+F4", "s", "r", "f")
        screen.click_close()
        time.sleep(0.5)
        assert run.poll() is None
        screen.press("ctrl+shift+q")
        assert run.wait(10) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["talk.mp4"]


def test_the_kiosk_waits_for_its_camera_feeds_the_watchdog_and_heeds_sigterm(screen):
    with (
        tempfile.TemporaryDirectory() as short,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
    ):
        systemd.bind(f"{short}/notify")
        systemd.settimeout(STARTING)
        env = screen.env | {"NOTIFY_SOCKET": f"{short}/notify"}
        with command("kiosk", "a camera that is not there", env=env) as run:
            assert [systemd.recv(64) for _ in range(3)] == [b"READY=1", *[b"WATCHDOG=1"] * 2]
            assert screen.shot().max() > 200
            run.terminate()
            assert run.wait(10) == 130
            assert run.stderr.read().count("there is no camera") == 1


def test_the_kiosks_statistics_count_its_visitors(tmp_path):
    stats, environment = tmp_path / "stats.json", os.environ | {"SDL_VIDEODRIVER": "dummy"}
    video = write_video(tmp_path / "visit.mp4", clip(50))
    subprocess.run([*COMMAND, "kiosk", video, "--stats", stats], env=environment, check=True)
    (counted,) = read_lines(stats)
    assert (counted["visitors"], counted["captured"]) == (1, 50)
