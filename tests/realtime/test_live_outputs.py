"""OSC, as a real receiver sees it, and the recorder."""

import socket
import threading

import numpy as np
import pytest
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer

from foveate.config.errors import UsageError
from foveate.pipeline.face import Eye
from foveate.pipeline.landmarks import NAMES
from foveate.realtime.frames import Frame, Result
from foveate.realtime.outputs.fields import ALL, COLUMNS, select
from foveate.realtime.outputs.h264 import H264Encoder
from foveate.realtime.outputs.osc import OscOutput
from foveate.realtime.outputs.table import OutputOptions, open_live
from foveate.realtime.sources.video import VideoFile
from tests.realtime.media import HEIGHT, WIDTH, made_up_face, portrait, without


class Receiver(BlockingOSCUDPServer):
    def __init__(self):
        dispatcher = Dispatcher()
        dispatcher.set_default_handler(lambda name, *values: self.heard.update({name: values}))
        super().__init__(("127.0.0.1", 0), dispatcher)
        self.port, self.sizes, self.timeout = self.server_address[1], [], 0.1

    def verify_request(self, request, address):
        self.sizes.append(len(request[0]))
        return True

    def frame(self):
        self.heard, count = {}, -1
        while count < len(self.sizes):
            count = len(self.sizes)
            self.handle_request()
        return self.heard


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


def result(faces, number=0, time=0.0):
    return Result(Frame("test", number, time, portrait()), faces)


def sent(receiver, faces, selection=ALL):
    output = OscOutput(str(receiver.port), 2, selection)
    output.write(result(faces))
    output.close()
    return receiver.frame()


def test_osc_gives_every_field_and_landmark_in_small_datagrams(receiver):
    face = made_up_face(7)
    heard = sent(receiver, [face])
    slot = "/foveate/face/0/"
    assert (heard["/foveate/count"], heard[slot + "present"], heard[slot + "id"]) == (
        (1,),
        (1,),
        (7,),
    )
    assert heard["/foveate/face/1/present"] == (0,)
    assert all(slot + "/".join(each.path) in heard for each in COLUMNS)
    points = np.array([heard[f"{slot}landmarks/{name}"] for name in NAMES])
    assert np.allclose(points[:, :2], np.clip((face.points + 0.5) / (WIDTH, HEIGHT), 0, 1))
    assert np.allclose(points[:, 2], face.point_confidence)
    assert heard[slot + "box/height"][0] == pytest.approx(face.box.height / HEIGHT, abs=1e-3)
    assert heard[slot + "pose/yaw"][0] == pytest.approx(face.pose.yaw, abs=0.01)
    assert max(receiver.sizes) < 1400


def test_osc_leaves_out_what_is_not_known_or_not_chosen(receiver):
    face = without(made_up_face(left_eye=Eye()), 68)
    heard = sent(receiver, [face], select("eyes,left_iris,right_iris"))
    names = {name.removeprefix("/foveate/face/0/") for name in heard}
    assert {"left_eye/visible", "right_eye/openness", "landmarks/left_iris"} <= names
    assert not {"left_eye/openness", "landmarks/right_iris", "pose/yaw"} & names


def test_a_face_keeps_its_osc_slot_and_a_free_slot_is_reused(receiver):
    output = OscOutput(f"localhost:{receiver.port}", 2, select("box"))
    slots = []
    for ids in ([1, 2], [2], [2, 3], []):
        output.write(result([made_up_face(each) for each in ids]))
        heard = receiver.frame()
        assert heard["/foveate/count"] == (len(ids),)
        slots.append([heard.get(f"/foveate/face/{slot}/id", [None])[0] for slot in range(2)])
    output.close()
    assert slots == [[1, 2], [None, 2], [3, 2], [None, None]]


def test_a_receiver_that_starts_late_is_no_error():
    with socket.socket(type=socket.SOCK_DGRAM) as late:
        late.bind(("127.0.0.1", 0))
        address = late.getsockname()
    output = OscOutput(f":{address[1]}", 1)
    output.write(result([]))
    with socket.socket(type=socket.SOCK_DGRAM) as late:
        late.bind(address)
        late.settimeout(5)
        output.write(result([]))
        assert late.recv(2000).startswith(b"#bundle")
    output.close()


@pytest.mark.parametrize("target", ["", "localhost", "localhost:0", "70000", "localhost:port"])
def test_a_wrong_osc_target_is_named(target):
    with pytest.raises(UsageError, match="HOST:PORT"):
        OscOutput(target, 1)


def test_a_recorder_that_falls_behind_holds_nobody_up_and_keeps_true_time(tmp_path, monkeypatch):
    write, begun, freed = H264Encoder.write, threading.Event(), threading.Event()
    monkeypatch.setattr(H264Encoder, "write", lambda *a: (begun.set(), freed.wait(), write(*a)))
    recorder = open_live("video", tmp_path / "take.mp4", OutputOptions())
    results = [result([made_up_face()], number, 100 + number / 10) for number in range(50)]
    for each in results:
        recorder.write(each)
        begun.wait()
    freed.set()
    recorder.close()
    times = [frame.time for frame in VideoFile(tmp_path / "take.mp4")]
    assert len(times) < 50
    assert (times[0], *times[-2:]) == pytest.approx((0, 4.8, 4.9), abs=0.002)
    assert np.array_equal(results[-1].frame.image, portrait())
