"""Cameras, on a stand-in for OpenCV's drivers that misbehaves as they are reported to."""

import contextlib
import itertools
import logging
import os
import threading
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from benchmarks.rig import until
from foveate.config import load_settings
from foveate.config.errors import FoveateError
from foveate.realtime.sources import camera, devices, reconnecting
from foveate.realtime.sources.devices import Device
from foveate.realtime.sources.opening import open_source
from tests.realtime.media import foveate


class Bench:
    """The cameras that are plugged in. `fault` spoils the connection that is open at the time.

    The numbers in `mute` open and give nothing. `controls` outlive a connection.
    """

    def __init__(self, folder):
        self.folder, self.plugged, self.captures = folder, [], []
        self.busy, self.mute, self.starts_after, self.allowed_from = False, set(), 0.0, 0.0
        self.controls = {cv2.CAP_PROP_AUTO_EXPOSURE: 3, cv2.CAP_PROP_EXPOSURE: 77}
        self.controls |= {cv2.CAP_PROP_AUTOFOCUS: 1, cv2.CAP_PROP_FOCUS: 5}
        self.crashes = 0
        self.over = threading.Event()

    def plug(self, number, name="Logitech C920", port="usb-1"):
        path = self.folder / f"video{number}"
        path.touch()
        self.plugged.append(Device(number, name, str(path), 0x46D, 0x82D, port))

    def fault(self, kind):
        self.captures[-1].fault = kind

    def open(self, number, backend):
        self.captures.append(Capture(self, number))
        return self.captures[-1]


class Capture:
    def __init__(self, bench, number):
        self.bench, self.number, self.fault, self.released = bench, number, None, False
        self.began, self.reading, self.freed = time.perf_counter(), False, False
        held = any(each.reading and each.fault == "stalls" for each in bench.captures)
        self.opened = any(each.number == number for each in bench.plugged)
        self.opened &= not (bench.busy or held or self.began < bench.allowed_from)
        self.asked, self.reads = {}, 0

    def isOpened(self):
        return self.opened

    def set(self, key, value):
        if key in self.bench.controls:
            self.bench.controls[key] = value
        self.asked.setdefault(key, value)
        return True

    def get(self, key):
        return 15.0 if key == cv2.CAP_PROP_FPS else (self.asked | self.bench.controls)[key]

    def silent(self):
        early = time.perf_counter() < self.began + self.bench.starts_after
        return early or self.number in self.bench.mute or self.fault in ("fails", "stalls")

    def grab(self):
        self.bench.crashes += self.freed
        if self.fault == "hangs":
            self.bench.over.wait()
        if self.fault == "stalls":  # V4L2 holds the device while it waits.
            self.reading = True
            self.bench.over.wait(int(os.environ.get("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", 10)))
            self.reading = False
        self.freed = devices.BACKEND == cv2.CAP_AVFOUNDATION and self.silent() and self.reads > 0
        return devices.BACKEND == cv2.CAP_DSHOW or not self.silent()

    def retrieve(self):
        if self.fault == "raises":
            raise cv2.error("a broken JPEG")
        image = np.zeros((24, 32, 3) if self.fault == "shrinks" else (48, 64, 3), np.uint8)
        if self.silent():
            return False, image
        if self.fault != "repeats":
            time.sleep(0.005)
            self.reads += 1
        image[1, 1] = self.reads % 256  # As little noise as can be.
        return True, image

    def read(self):
        return (True, self.retrieve()[1]) if self.grab() else (False, None)

    def release(self):
        self.bench.crashes += self.freed
        self.released = True


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    monkeypatch.setattr(devices, "devices", lambda: sorted(bench.plugged))
    monkeypatch.setattr(devices, "BACKEND", cv2.CAP_V4L2)
    monkeypatch.setattr(cv2, "VideoCapture", bench.open)
    monkeypatch.setattr(camera, "FIRST_PICTURE", 1.5)
    monkeypatch.setattr(reconnecting, "PERMISSION", 1.0)
    monkeypatch.setattr(reconnecting, "ASK_AGAIN", 0.05)
    yield bench
    bench.over.set()


@contextlib.contextmanager
def watching(name=None, *sets, **options):
    source = open_source(name, load_settings(sets=["live.timeout=0.5", *sets]), **options)
    frames = []
    thread = threading.Thread(target=lambda: (frames.extend(source), source.close()))
    thread.start()
    try:
        yield source, frames
    finally:
        source.interrupt()
        thread.join()


def test_it_asks_for_mjpg_and_the_wanted_mode_and_reports_what_was_granted(bench, caplog):
    bench.plug(0)
    with caplog.at_level(logging.INFO, "foveate"), watching() as (_, frames):
        until(lambda: frames)
    asked = bench.captures[0].asked
    assert asked[cv2.CAP_PROP_FOURCC] == cv2.VideoWriter.fourcc(*"MJPG")
    assert (asked[cv2.CAP_PROP_FRAME_WIDTH], asked[cv2.CAP_PROP_FPS]) == (1280, 30)
    assert cv2.CAP_PROP_EXPOSURE not in asked
    assert "Logitech C920: 64×48 at 15 frames a second, MJPG" in caplog.text
    until(lambda: bench.captures[0].released)


def test_it_is_read_while_nobody_takes_its_frames_so_that_none_ages(bench):
    bench.plug(0)
    with contextlib.closing(open_source(0, load_settings())) as source:
        until(lambda: bench.captures[0].reads > 20)
        first = next(iter(source))
    assert (first.number, first.time) == (0, 0)
    assert first.image[1, 1, 0] >= 20


def test_a_camera_goes_by_number_name_or_path_and_the_default_is_a_real_one(bench):
    for number, name in enumerate(["OBS Virtual Camera", "Integrated IR Camera", "Brio", "Kiyo"]):
        bench.plug(number, name, port=f"usb-{number}")
    present = devices.devices()
    wanted = [None, 3, "kiyo", present[1].path]
    assert [devices.choose(each, present).number for each in wanted] == [2, 3, 3, 1]
    with pytest.raises(FoveateError, match="several"):
        devices.choose("camera", present)


def test_cameras_lists_them(bench, capsys):
    bench.plug(2)
    assert foveate("cameras") == 0
    assert capsys.readouterr().out.split()[:3] == ["2", "Logitech", "C920"]


def test_no_camera_a_busy_one_a_refusal_and_a_ribbon_each_get_their_own_message(bench, monkeypatch):
    def message(name=None):
        with pytest.raises(FoveateError) as raised:
            open_source(name, load_settings())
        return str(raised.value)

    assert "no camera found: plug a camera in" in message()
    bench.plug(0)
    assert "choose one of 0 (Logitech C920)" in message(3)
    bench.busy = True
    monkeypatch.setattr(devices.sys, "platform", "linux")
    assert "busy: close the program" in message()
    monkeypatch.setattr(devices.os, "access", lambda *_: False)
    assert "no permission" in message()
    assert "usermod" in message()
    monkeypatch.setattr(devices.sys, "platform", "darwin")
    assert "Privacy & Security" in message()
    bench.plug(1, "unicam-image")
    assert "ribbon camera" in message(1)


def test_macos_opens_it_first_on_the_main_thread(bench, monkeypatch):
    bench.plug(0)
    threads = []
    monkeypatch.setattr(devices.sys, "platform", "darwin")
    monkeypatch.setattr(
        cv2, "VideoCapture", lambda *a: threads.append(threading.current_thread()) or bench.open(*a)
    )
    open_source(0, load_settings()).close()
    assert threads == [threading.main_thread()]


@pytest.mark.parametrize("fault", ["fails", "raises", "hangs", "repeats", "shrinks"])
def test_a_camera_in_trouble_is_opened_again_with_its_settings(bench, fault):
    bench.plug(0)
    with watching(0, "camera.exposure=150", "camera.focus=30", "rotate=90") as (source, frames):
        until(lambda: frames)
        bench.fault(fault)
        until(lambda: source.reconnects and source.trouble is None)
        count = len(frames)
        until(lambda: len(frames) > count)
    first, last = bench.captures[0], bench.captures[-1]
    assert first.released == (fault != "hangs")
    assert last.asked == first.asked
    assert (last.asked[cv2.CAP_PROP_EXPOSURE], last.asked[cv2.CAP_PROP_FOCUS]) == (150, 30)
    assert {frame.image.shape for frame in frames} == {(64, 48, 3)}
    assert [frame.number for frame in frames] == list(range(len(frames)))
    assert all(a.time <= b.time for a, b in itertools.pairwise(frames))


def test_a_virtual_camera_may_stand_still(bench):
    bench.plug(0, "OBS Virtual Camera")
    with watching(0) as (_, frames):
        bench.fault("repeats")
        until(lambda: len(frames) > 500 and frames[-1].time > 0.7)
    assert len(bench.captures) == 1


def test_an_unplugged_camera_is_found_under_another_number_and_no_other_is_taken(bench):
    bench.plug(0)
    with watching(0) as (source, frames):
        until(lambda: frames)
        bench.plugged.clear()
        bench.plug(0, "Another Camera", port="usb-2")
        bench.fault("fails")
        until(lambda: source.trouble == "Logitech C920 is unplugged")
        bench.plug(4, port="usb-3")
        until(lambda: source.reconnects)
    assert [capture.number for capture in bench.captures] == [0, 4]


def test_a_cameras_twin_does_not_stand_in_for_it(bench):
    bench.plug(0)
    bench.plug(2, port="usb-2")
    with watching(2) as (source, frames):
        until(lambda: frames)
        bench.plugged.pop()
        bench.fault("fails")
        until(lambda: "unplugged" in (source.trouble or ""))
    assert {capture.number for capture in bench.captures} == {2}


def test_a_patient_source_waits_with_back_off_for_a_camera_that_is_not_there_yet(bench):
    with watching(patient=True) as (source, frames):
        time.sleep(0.8)
        assert "no camera" in until(lambda: source.trouble)
        assert len(bench.captures) < 10
        bench.plug(0)
        until(lambda: frames)
    assert (frames[0].source, source.reconnects) == ("Logitech C920", 0)


def test_on_macos_a_stalled_camera_is_neither_read_nor_closed_again(bench, monkeypatch):
    monkeypatch.setattr(devices, "BACKEND", cv2.CAP_AVFOUNDATION)
    bench.plug(0)
    bench.starts_after = 0.1
    with watching(0) as (source, frames):
        until(lambda: frames)
        bench.fault("fails")
        until(lambda: source.reconnects)
    assert (bench.crashes, len(bench.captures)) == (0, 2)


def test_on_macos_the_first_start_waits_for_the_permission_dialog(bench, monkeypatch, caplog):
    monkeypatch.setattr(devices.sys, "platform", "darwin")
    bench.plug(0)
    bench.allowed_from = time.perf_counter() + 0.3
    with watching(0) as (_, frames):
        until(lambda: frames)
    assert caplog.text.count("Privacy & Security") == 1


def test_on_windows_a_camera_that_gives_nothing_gets_its_message_and_no_black_frames(
    bench, monkeypatch
):
    monkeypatch.setattr(devices, "BACKEND", cv2.CAP_DSHOW)
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(devices, "_permission", lambda *_, **__: None)
    bench.plug(0)
    bench.mute.add(0)
    with pytest.raises(FoveateError, match="busy: close the program"):
        open_source(0, load_settings())


def test_on_linux_a_stall_is_called_one_and_is_soon_over(bench, caplog):
    bench.plug(0)
    with watching(0) as (source, frames):
        until(lambda: frames)
        bench.fault("stalls")
        until(lambda: source.reconnects, seconds=8)
    assert "stalled" in caplog.text and "busy" not in caplog.text


@pytest.mark.parametrize("name", ["unicam-image", "Capture card"])
def test_a_device_that_gives_no_picture_does_not_keep_out_a_later_camera(bench, name):
    bench.plug(0, name, port="platform")
    bench.mute.add(0)
    with watching(patient=True) as (_, frames):
        until(lambda: bench.captures)
        bench.plug(2)
        until(lambda: frames)
    assert frames[0].source == "Logitech C920"


def test_a_slow_camera_is_given_longer_for_its_first_picture_than_for_later_ones(bench):
    bench.plug(0)
    bench.starts_after = 1.0
    with watching(0) as (_, frames):
        until(lambda: frames)
    assert len(bench.captures) == 1


@pytest.mark.parametrize("fault", [None, "hangs"])
def test_exposure_and_focus_are_put_back(bench, fault):
    bench.plug(0)
    before = dict(bench.controls)
    with watching(0, "camera.exposure=150", "camera.focus=30") as (source, frames):
        until(lambda: frames)
        bench.fault(fault)
        until(lambda: source.reconnects or not fault)
        assert list(bench.controls.values()) == [1, 150, 0, 30]
    assert bench.controls == before


def test_they_are_put_back_too_if_the_run_never_starts(bench, tmp_path):
    bench.plug(0)
    before = dict(bench.controls)
    assert foveate("live", "--no-window", "--set", "camera.exposure=9", "--csv", tmp_path) == 1
    assert bench.captures and bench.controls == before
