"""What holds for every source, and for every output."""

import socket
import time
from contextlib import ExitStack, closing
from functools import partial
from itertools import count, islice
from unittest import mock

import cv2
import numpy as np
import pandas as pd
import pytest
from pythonosc.osc_packet import OscPacket

from foveate.config import Settings
from foveate.realtime import draw
from foveate.realtime.drawing import timeline
from foveate.realtime.outputs.fields import Field, Selection
from foveate.realtime.outputs.table import OUTPUTS, OutputOptions, in_background
from foveate.realtime.sources import devices
from foveate.realtime.sources.opening import open_source
from foveate.realtime.sources.picture import PictureFile
from foveate.realtime.sources.sequence import FrameSequence
from foveate.realtime.sources.video import VideoFile
from tests.realtime.media import (
    clip,
    made_up_face,
    portrait,
    read_lines,
    result,
    without,
    write_picture,
    write_video,
)
from tests.realtime.servers import PASSWORD, USER, mjpeg_camera

FRAMES = 4


def sideways(number):
    return np.ascontiguousarray(np.rot90(portrait(number)))


def sideways_video(folder):
    return write_video(folder / "a.mp4", [sideways(number) for number in range(FRAMES)])


def camera(folder, stack):
    capture = mock.Mock(**{"get.return_value": 30.0})
    capture.retrieve.side_effect = ((time.sleep(0.01) or True, sideways(n)) for n in count())
    stack.enter_context(mock.patch.object(cv2, "VideoCapture", return_value=capture))
    stack.enter_context(mock.patch.object(devices, "devices", return_value=[]))
    return open_source(0, Settings(rotate=90))


def stream(folder, stack):
    address = stack.enter_context(mjpeg_camera())
    return open_source(f"http://{USER}:{PASSWORD}@{address}/", Settings())


SOURCES = {
    "picture": lambda folder, _: PictureFile(
        write_picture(folder / "a.png", sideways(0)), rotate=90
    ),
    "video": lambda folder, _: VideoFile(sideways_video(folder), rotate=90),
    "paced video": lambda folder, _: open_source(sideways_video(folder), Settings(rotate=90)),
    "sequence": lambda folder, _: FrameSequence(
        [write_picture(folder / f"{n}.png", sideways(n)) for n in range(FRAMES)], 25, "a", rotate=90
    ),
    "camera": camera,
    "stream": stream,
}


@pytest.mark.parametrize("kind", SOURCES)
def test_a_source_gives_upright_bgr_frames_of_their_own_in_order(kind, tmp_path):
    with ExitStack() as stack:
        source = stack.enter_context(closing(SOURCES[kind](tmp_path, stack)))
        frames = list(islice(source, FRAMES))
    assert len(frames) == (1 if kind == "picture" else FRAMES)
    # A camera or a stream passes over frames that were not taken in time.
    steps = np.diff([(frame.number, frame.time) for frame in frames], axis=0)
    assert frames[0].number >= 0 and frames[0].time >= 0
    assert (steps[:, 0] > 0).all() and (steps[:, 1] >= 0).all()
    assert {frame.source for frame in frames} == {source.name}
    for frame in frames:
        assert frame.image.dtype == np.uint8 and frame.image.flags.c_contiguous
        assert min(np.abs(frame.image.astype(int) - each).mean() for each in clip(21)) < 5
        frame.image[:] = 0  # Drawing on one frame must not show in the next.


def osc(folder):
    receiver = socket.socket(type=socket.SOCK_DGRAM)
    receiver.bind(("127.0.0.1", 0))
    receiver.settimeout(10)

    def counts():
        with receiver:
            found = []
            while len(found) < FRAMES:
                messages = (each.message for each in OscPacket(receiver.recv(2048)).messages)
                found += [each.params[0] for each in messages if each.address == "/foveate/count"]
        return found

    return f"127.0.0.1:{receiver.getsockname()[1]}", lambda: counts() == COUNTS


def file(name, holds):
    return lambda folder: (folder / name, lambda: holds(folder / name))


def overlaid(image, number):
    """Whether a picture is frame `number`, with the lines of its faces drawn on."""
    plain = portrait(number).astype(int)
    wanted = draw(portrait(number), SHOWN[number])
    lines = np.abs(wanted - plain).max(axis=2) > 60
    from_wanted, from_plain = (np.abs(image.astype(int) - each) for each in (wanted, plain))
    if not SHOWN[number]:
        return from_plain.mean() < 6
    return lines.sum() > 100 and from_wanted[lines].mean() < 0.5 * from_plain[lines].mean()


def video_is_overlaid(path):
    with closing(VideoFile(path)) as video:
        return [overlaid(frame.image, frame.number) for frame in video] == [True] * FRAMES


def plot_has_a_row_for_each_id(path):
    return cv2.imread(str(path)).shape[0] >= timeline.HEADER + 3 * timeline.ROW - timeline.MARGIN


WHOLE, BEYOND_THE_EDGE = made_up_face(1), made_up_face(3, points=made_up_face(1).points - 100)
BARE = without(made_up_face(2, pose=None, blink=None, blink_rate=None), slice(30))
SHOWN = [[], [WHOLE], [WHOLE, BARE], [BEYOND_THE_EDGE]]
COUNTS = [len(faces) for faces in SHOWN]
DESTINATIONS = {
    "jsonl": file(
        "a.jsonl", lambda path: [len(row["faces"]) for row in read_lines(path)] == COUNTS
    ),
    "csv": file(
        "a.csv", lambda path: [*pd.read_csv(path).groupby("frame").success.sum()] == COUNTS
    ),
    "video": file("a.mp4", video_is_overlaid),
    "picture": file("a.jpg", lambda path: overlaid(cv2.imread(str(path)), FRAMES - 1)),
    "plot": file("a.png", plot_has_a_row_for_each_id),
    "osc": osc,
}
"""Each gives where to write, and a function that tells whether all of `SHOWN` has come there."""
WAYS = {
    "directly": lambda kind, *where: OUTPUTS[kind].open(*where),
    "in the background": partial(in_background, lossy=False),
    "lossy, with room for all": partial(in_background, lossy=True),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", OUTPUTS)
def test_an_output_takes_any_result_leaves_it_alone_and_is_whole_when_closed(kind, way, tmp_path):
    destination, is_whole = DESTINATIONS[kind](tmp_path)
    results = [result(number, faces) for number, faces in enumerate(SHOWN)]
    with closing(WAYS[way](kind, destination, OutputOptions())) as output:
        for each in results:
            output.write(each)
    assert is_whole()
    assert all(np.array_equal(each.frame.image, portrait(each.frame.number)) for each in results)


def test_a_field_may_be_a_vector_in_every_format(tmp_path):
    turn = Field(("pose",), "pose", "degrees", 1, ("a", "b", "c"))
    options = OutputOptions(Selection(turn.columns[::2], []))
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        port = str(receiver.getsockname()[1])
        for kind, to in (("jsonl", tmp_path / "a"), ("csv", tmp_path / "b"), ("osc", port)):
            with closing(OUTPUTS[kind].open(to, options)) as output:
                output.write(result(0, SHOWN[2]))
        messages = [each.message for each in OscPacket(receiver.recv(2048)).messages]
    faces = read_lines(tmp_path / "a")[0]["faces"]
    assert [face.get("pose") for face in faces] == [[10, -5, 1.5], None]
    np.testing.assert_equal(
        pd.read_csv(tmp_path / "b").filter(like="pose").values, [[10, 1.5], [np.nan] * 2]
    )
    sent = {each.address: each.params for each in messages if "pose" in each.address}
    assert sent == {"/foveate/face/0/pose/a": [10], "/foveate/face/0/pose/c": [1.5]}
