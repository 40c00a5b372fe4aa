"""Videos, pictures and results made for tests, and ways to run `foveate` on them."""

import dataclasses
import json
import sys
from fractions import Fraction
from functools import cache
from unittest import mock

import av
import cv2
import numpy as np
from skimage import data

from foveate.pipeline.face import Blink, Box, Eye, Face, Gaze, Mouth, Pose
from foveate.pipeline.landmarks import NAMES
from foveate.realtime.cli import main
from foveate.realtime.frames import Frame, Result

RATE = 25
WIDTH, HEIGHT = 320, 240


@cache
def _astronaut():
    return cv2.resize(data.astronaut()[..., ::-1], None, fx=1.25, fy=1.25)


def portrait(number=0):
    """Frame `number` of a clip in which a face, off centre, sways a pixel a frame."""
    left = 130 + abs(number % 40 - 20)
    return _astronaut()[30 : 30 + HEIGHT, left : left + WIDTH].copy()


def clip(count=12):
    return [portrait(number) for number in range(count)]


def write_video(
    path,
    images,
    *,
    codec="libx264",
    pixels="yuv420p",
    times=None,
    rate=RATE,
    options=None,
    container=None,
    prepare=None,
    sound=None,
    **opening,
):
    """`prepare(container, stream)` may change what is about to be written. `sound` is a codec.

    The sound is silence with a beep from 0.2 to 0.3 s.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    if options is None:
        options = {"crf": "12", "preset": "veryfast"} if codec == "libx264" else {}
    tick = Fraction(1, 1000) if times else Fraction(1, rate)
    with av.open(str(path), "w", format=container, **opening) as output:
        stream = output.add_stream(codec, rate=rate, options=options)
        encoder = stream.codec_context
        encoder.height, encoder.width = images[0].shape[:2]
        encoder.pix_fmt, encoder.time_base = pixels, tick
        if "crf" not in options:
            encoder.bit_rate = 4_000_000
        voice = output.add_stream(sound, rate=48_000, layout="mono") if sound else None
        if prepare:
            prepare(output, stream)
        for number, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="bgr24")
            frame = frame.reformat(format=pixels, dst_colorspace=_matrix(encoder))
            frame.color_trc = encoder.color_trc
            frame.pts, frame.time_base = round(times[number] / tick) if times else number, tick
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
        if voice:
            time = np.arange(round(48_000 * len(images) / rate)) / 48_000
            wave = np.sin(2 * np.pi * 1000 * time) * ((time >= 0.2) & (time < 0.3)) / 2
            frame = av.AudioFrame.from_ndarray(wave[None].astype("f4"), "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = 48_000, 0, Fraction(1, 48_000)
            output.mux(voice.encode(frame) + voice.encode(None))
    return path


def _matrix(encoder):
    return av.video.reformatter.Colorspace.ITU709 if encoder.colorspace == 1 else None


def write_picture(path, image=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix.lower(), portrait() if image is None else image)[1])
    return path


def foveate(*arguments):
    """Run the command line in this process, and return its exit status."""
    with mock.patch.object(sys, "argv", ["foveate", *map(str, arguments)]):
        try:
            main()
        except SystemExit as stop:
            return stop.code


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def points_of(face):
    return np.array([point[:2] for point in face["landmarks"].values()])


def contents(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def made_up_face(id=1, **changes):
    """A face in which every field is known."""
    points = np.random.default_rng(id).uniform(60, 160, (len(NAMES), 2)).astype(np.float32)
    eye = Eye(True, 4.25, 0.31, Gaze(3.5, -2.0), 0.1)
    values = {
        "confidence": 0.9876,
        "box": Box(60.0, 60.0, 100.0, 100.0),
        "points": points,
        "point_confidence": np.full(len(NAMES), 0.75, np.float32),
        "right_eye": eye,
        "left_eye": eye._replace(openness=0.29),
        "mouth": Mouth(0.05, 0.4),
        "pose": Pose(10.0, -5.0, 1.5),
        "blinks": 3,
        "blink_rate": 12.0,
        "blink": Blink(0.1, 0.12),
    }
    return Face(id, **values | changes)


def without(face, points):
    """The face, with these points not found."""
    kept = face.points.copy()
    kept[points] = np.nan
    return dataclasses.replace(face, points=kept)


def result(number, faces, source="talk.mp4"):
    return Result(Frame(source, number, number / RATE, portrait(number)), faces)
