"""What holds for every source, and for every output."""

import socket
import time
from contextlib import ExitStack, closing
from itertools import count, islice
from unittest import mock

import cv2
import numpy as np
import pandas as pd
import pytest
from pythonosc.osc_packet import OscPacket

from foveate.config import Settings
from foveate.realtime.outputs.annotated import AnnotatedPicture, AnnotatedVideo
from foveate.realtime.outputs.csv import CsvOutput
from foveate.realtime.outputs.jsonl import JsonLinesOutput
from foveate.realtime.outputs.osc import OscOutput
from foveate.realtime.outputs.recorder import Recorder
from foveate.realtime.outputs.summary import Summary, Tally
from foveate.realtime.outputs.timeline import TimelineOutput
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

    def frames():
        with receiver:
            count = 0
            while count < FRAMES:
                messages = OscPacket(receiver.recv(2048)).messages
                count += sum(each.message.address == "/foveate/count" for each in messages)
        return count

    return OscOutput(f"127.0.0.1:{receiver.getsockname()[1]}", 2), frames


def tally(folder):
    summary = Summary("talk.mp4")
    return Tally(summary), lambda: summary.frames


def file(name, make, count):
    return lambda folder: (make(folder / name), lambda: count(folder / name))


def video_frames(path):
    with closing(VideoFile(path)) as video:
        return len(list(video))


def is_picture(path):
    return FRAMES * (cv2.imread(str(path)).std() > 0)


OUTPUTS = {
    "jsonl": file("a.jsonl", JsonLinesOutput, lambda path: len(read_lines(path))),
    "csv": file("a.csv", CsvOutput, lambda path: pd.read_csv(path).frame.nunique()),
    "video": file("a.mp4", AnnotatedVideo, video_frames),
    "recorder": file("a.mkv", lambda path: Recorder(path, "signals"), video_frames),
    "picture": file("a.jpg", AnnotatedPicture, is_picture),
    "timeline": file("a.png", lambda path: TimelineOutput(path, Summary("a", FRAMES)), is_picture),
    "summary": tally,
    "osc": osc,
}
"""Each gives an output, and a function that counts the frames that it has once it is closed."""


@pytest.mark.parametrize("kind", OUTPUTS)
def test_an_output_takes_any_result_leaves_it_alone_and_is_valid_when_closed(kind, tmp_path):
    whole, bare = made_up_face(1), made_up_face(2, pose=None, blink=None, blink_rate=None)
    bare.points[:30] = np.nan
    beyond_the_edge = made_up_face(3, points=whole.points - 150)
    shown = [[], [whole], [whole, bare], [beyond_the_edge]]
    output, frames = OUTPUTS[kind](tmp_path)
    for number, faces in enumerate(shown):
        output.write(each := result(number, faces))
        assert np.array_equal(each.frame.image, portrait(number))
    output.close()
    assert frames() == FRAMES
    assert np.array_equal(whole.points, made_up_face(1).points)
