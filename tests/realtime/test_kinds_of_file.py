"""Each kind of file that people really have gives what its clean version gives."""

import os
import shutil
import struct
import subprocess
import sys
from fractions import Fraction
from functools import partial

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from foveate.realtime.sources.picture import read_picture
from foveate.realtime.sources.video import VideoFile
from tests.conftest import need
from tests.realtime.media import (
    RATE,
    clip,
    foveate,
    points_of,
    portrait,
    read_lines,
    write_picture,
    write_video,
)

EVEN = [number / RATE for number in range(12)]
UNEVEN = [0, 0.01, 0.05, 0.06, 0.2, 0.21, 0.25, 0.3, 0.5, 0.51, 0.6, 0.7]
EYE_DISTANCE = 52


def turned(path, degrees, mirrored):
    """The metadata says: turn anticlockwise, then mirror."""
    stored = [np.rot90(each[:, ::-1] if mirrored else each, -degrees // 90) for each in clip()]
    return write_video(path, stored, prepare=lambda _, s: s.set_display_rotation(degrees, mirrored))


def squeezed(path):
    def prepare(_, stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    narrow = [cv2.resize(each, (240, 240), interpolation=cv2.INTER_AREA) for each in clip()]
    return write_video(path, narrow, prepare=prepare)


def interlaced(path):
    """The second field is from a moment in which the picture has moved far."""
    frames = clip()
    for number, frame in enumerate(frames):
        frame[::2] = np.roll(frame, 8 + 6 * (number % 2), axis=1)[::2]
    return write_video(path, frames, options={"crf": "10", "x264-params": "bff=1"})


def high_range(path, transfer):
    """By BT.2100, with white at 203 nits."""
    to_2020 = np.array([[0.896, 0.088, 0.016], [0.011, 0.92, 0.069], [0.043, 0.33, 0.627]])
    nits = 203 * (np.array(clip()) / 255) ** 2.4 @ to_2020.T
    if transfer == 16:
        power = (nits / 1e4) ** 0.1593017578125
        code = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        scene = (nits / 1000) ** (1 / 1.2)
        bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        code = np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)

    def prepare(_, stream):
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9

    images = list(np.round(255 * code).astype(np.uint8))
    return write_video(path, images, pixels="yuv420p10le", prepare=prepare)


def several_tracks(path):
    """A small preview comes first."""
    main = write_video(path.with_name("main.mkv"), clip(), sound="aac")
    preview = write_video(path.with_name("preview.mkv"), [np.zeros((32, 32, 3), np.uint8)] * 3)
    with av.open(str(path), "w") as output, av.open(preview) as first, av.open(main) as second:
        copies = {s: output.add_stream_from_template(s) for s in [*first.streams, *second.streams]}
        for stream in copies.values():
            stream.disposition = 0
        for packet in [*first.demux(), *second.demux()]:
            if packet.size:
                packet.stream = copies[packet.stream]
                output.mux(packet)
    return path


def latin_metadata(path):
    write_video(path, clip(), prepare=lambda output, _: output.metadata.update(title="cafX!"))
    path.write_bytes(path.read_bytes().replace(b"cafX!", b"caf\xe9!"))
    return path


def joined(path):
    halves = [write_video(path, part).read_bytes() for part in (clip(72)[:60], clip(72)[60:])]
    path.write_bytes(b"".join(halves))
    return path


def plain(**arguments):
    return lambda path: write_video(path, clip(), **arguments)


def in_709(_, stream):
    stream.codec_context.colorspace = 1


VIDEOS = {
    **{
        f"turned {degrees}{' mirrored' * mirrored}.mp4": partial(
            turned, degrees=degrees, mirrored=mirrored
        )
        for degrees in (0, 90, 180, 270)
        for mirrored in (False, True)
    },
    "variable rate.mp4": plain(times=UNEVEN),
    "wrong rate.mkv": plain(times=EVEN, rate=1000),
    "browser.webm": plain(codec="libvpx", container_options={"live": "1"}),
    "ten bits.mp4": plain(pixels="yuv420p10le"),
    "full range.avi": plain(codec="mjpeg", pixels="yuvj420p"),
    "709.mp4": plain(prepare=in_709),
    "odd colour tags.mp4": plain(
        options={"crf": "12", "x264-params": "colormatrix=YCgCo:transfer=log100"}
    ),
    "lossless.mkv": plain(codec="ffv1", pixels="bgr0"),
    "uncompressed.avi": plain(codec="rawvideo", pixels="bgr24"),
    "pq.mp4": partial(high_range, transfer=16),
    "hlg.MOV": partial(high_range, transfer=18),
    "av1.mp4": plain(codec="libsvtav1", options={"crf": "8", "preset": "10"}),
    "non-square.mp4": squeezed,
    "interlaced.mp4": interlaced,
    "odd size.mkv": lambda path: write_video(
        path, [each[:-1, :-1] for each in clip()], pixels="yuv444p"
    ),
    "several tracks.mkv": several_tracks,
    "latin-1.mkv": latin_metadata,
    "late start.ts": plain(codec="mpeg2video"),
    "reordered.avi": plain(),
    "reordered divx.avi": plain(codec="mpeg4", options={"bf": "2"}),
    "reordered.flv": plain(),
    "bare.h264": plain(),
    "Видео 動画 %03d: it's.Mp4".replace(":", ":" * (sys.platform != "win32")): plain(),
}


def with_exif(path, orientation):
    undo = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}
    exif = Image.Exif()
    exif[0x112] = orientation
    rgb().transpose(undo[orientation]).save(path, exif=exif.tobytes(), quality=95)


def rgb():
    return Image.fromarray(portrait()[..., ::-1])


def deep_grey(path, white):
    Image.fromarray((np.asarray(rgb().convert("L")) / 255 * white).astype(np.uint16)).save(path)


PICTURES = {
    **{f"exif {n}.JPG": partial(with_exif, orientation=n) for n in range(2, 9)},
    **{
        f"exif.{kind}": partial(with_exif, orientation=6) for kind in ("png", "tif", "heic", "webp")
    },
    "cmyk.jpg": lambda path: rgb().convert("CMYK").save(path, quality=95),
    "16 bits.png": lambda path: write_picture(path, portrait().astype(np.uint16) * 257),
    "grey 16 bits.png": partial(deep_grey, white=65535),
    "grey 12 bits.tiff": partial(deep_grey, white=4095),
    "alpha.png": lambda path: rgb().convert("RGBA").save(path),
    "palette.png": lambda path: rgb().quantize().save(path),
    "really a png.jpg": lambda path: rgb().save(path, "PNG"),
    "no ending": lambda path: rgb().save(path, "PNG"),
    "صورة.jpeg": lambda path: rgb().save(path, quality=95),
}


def difference(image, clean):
    return np.abs(image.astype(int) - clean[: image.shape[0], : image.shape[1]]).mean()


def lines_of(path, *options):
    assert foveate("process", path, "--jsonl", path.with_name("out.jsonl"), *options) == 0
    return read_lines(path.with_name("out.jsonl"))


def assert_same_landmarks(lines, clean):
    assert [line["frame"] for line in lines] == [line["frame"] for line in clean]
    assert clean[-1]["faces"]
    for line, expected in list(zip(lines, clean, strict=True))[-8:]:
        (face,), (truth,) = line["faces"], expected["faces"]
        assert np.hypot(*(points_of(face) - points_of(truth)).T).mean() < 0.025 * EYE_DISTANCE


@pytest.fixture(scope="module")
def clean_video(tmp_path_factory):
    return lines_of(write_video(tmp_path_factory.mktemp("clean") / "clean.mp4", clip()))


@pytest.fixture(scope="module")
def clean_picture(tmp_path_factory):
    return lines_of(write_picture(tmp_path_factory.mktemp("clean") / "clean.png"))


@pytest.mark.parametrize("name", VIDEOS)
def test_a_video_gives_the_frames_times_and_landmarks_of_its_clean_version(
    name, tmp_path, clean_video
):
    path = VIDEOS[name](tmp_path / name)
    video = VideoFile(path)
    frames = list(video)
    video.close()
    assert video.losses == []
    assert max(map(difference, (each.image for each in frames), clip())) < 7
    lines = lines_of(path)
    times = UNEVEN if name.startswith("variable") else EVEN
    assert [line["time"] for line in lines] == pytest.approx(times, abs=1e-3)
    assert {line["source"] for line in lines} == {name}
    assert_same_landmarks(lines, clean_video)


@pytest.mark.parametrize("name", PICTURES)
def test_a_picture_gives_the_pixels_and_landmarks_of_its_clean_version(
    name, tmp_path, clean_picture
):
    PICTURES[name](path := tmp_path / name)
    clean = np.asarray(rgb().convert("L"))[..., None] if "grey" in name else portrait()
    assert difference(read_picture(path), clean) < 4
    assert_same_landmarks(lines_of(path), clean_picture)


def test_rotate_serves_a_sideways_file_with_no_metadata(tmp_path, clean_video):
    path = write_video(tmp_path / "sideways.mp4", [np.rot90(each) for each in clip()])
    assert_same_landmarks(lines_of(path, "--rotate", 90), clean_video)


def test_time_runs_on_through_recordings_that_were_joined(tmp_path):
    times = [frame.time for frame in VideoFile(joined(tmp_path / "joined.ts"))]
    assert times == pytest.approx([number / RATE for number in range(72)], abs=1e-3)


def test_a_part_keeps_the_frame_numbers_and_times_of_the_whole(tmp_path):
    path = write_video(tmp_path / "talk.mp4", clip(), times=UNEVEN)
    lines = lines_of(path, "--start", "0.2", "--end", "0:00.5")
    assert [(line["frame"], line["time"]) for line in lines] == list(enumerate(UNEVEN))[4:8]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("open_gop", [0, 1])
def test_a_late_part_has_the_very_frames_of_the_whole(name, open_gop, tmp_path):
    options = {"crf": "20", "x264-params": f"keyint=10:open-gop={open_gop}:b-adapt=0"}
    whole = list(VideoFile(path := write_video(tmp_path / name, clip(40), options=options)))
    for first in (9, 10, 11, 19, 28, 39):
        part = VideoFile(path, start=whole[first].time)
        for frame, expected in zip(part, whole[first:], strict=True):
            assert frame[:3] == expected[:3] and np.array_equal(frame.image, expected.image)
        assert part.losses == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf8_is_spelled_out(tmp_path):
    path = write_video(tmp_path / "a.mp4", clip(2)).rename(tmp_path / os.fsdecode(b"caf\xe9.mp4"))
    assert [line["source"] for line in lines_of(path)] == ["caf\\xe9.mp4"] * 2


def test_a_huge_frame_or_picture_is_refused_from_its_header(tmp_path, capfd):
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W15360 H8640 F25:1 C420\nFRAME\n" + bytes(99))
    bitmap = bytearray(write_picture(tmp_path / "huge.bmp").read_bytes())
    bitmap[18:26] = struct.pack("<ii", 15_000, 15_000)
    (tmp_path / "huge.bmp").write_bytes(bitmap)
    assert foveate("process", tmp_path, "--jsonl", "-") == 1
    said = capfd.readouterr().err
    assert "15360×8640 are above the limit of 8K" in said
    assert "15000×15000 is above the limit of 200 megapixels" in said


def test_the_awkward_files_all_pass(shared, tmp_path):
    frames_and_face = {
        "sideways movie.mov": (25, True),
        "faces_vp8.webm": (31, True),
        "face_av1.mp4": (30, True),
        "face_wrong_fps.mkv": (30, True),
        "face_mpeg2.ts": (3, True),
        "face_sideways_no_metadata.mp4": (30, None),
        "dolbyvision_hlg_rot90.MOV": (4, False),
        "hdr10_av1.mp4": (127, False),
        "mediarecorder_chrome57.webm": (185, False),
        "vfr_screen_recording.mp4": (63, None),
        "sar_2x1.mp4": (150, False),
        "old_webcam.avi": (90, True),
        **dict.fromkeys(("face_exif3.jpg", "face_exif5.jpg", "face_exif6.jpg"), (1, True)),
        **dict.fromkeys(("face_gray.jpg", "face.heif"), (1, True)),
        **dict.fromkeys(("cmyk_small.jpg", "rgb16.png"), (1, False)),
    }
    assert foveate("process", shared / "data/awkward", "--out", tmp_path) == 0
    found = {}
    for name, (_, has_face) in frames_and_face.items():
        lines = read_lines(tmp_path / f"{name}.jsonl")
        times = [line["time"] for line in lines]
        assert times == sorted(times)
        seen = any(line["faces"] for line in lines)
        found[name] = len(lines), None if has_face is None else seen
    assert found == frames_and_face


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_of_a_motion_photo_the_moving_track_is_read(tmp_path, suffix):
    need(shutil.which("ffmpeg"), "ffmpeg")
    moving = write_video(tmp_path / "moving.mp4", clip())
    sharp = write_video(tmp_path / "sharp.mp4", [cv2.resize(portrait(), None, fx=2, fy=2)])
    both = ["-i", sharp, "-i", moving, "-map", "0", "-map", "1", "-c", "copy"]
    both += ["-disposition:v", "default", path := tmp_path / f"photo{suffix}"]
    subprocess.run(["ffmpeg", "-v", "error", *both], check=True)
    assert [frame.image.shape for frame in VideoFile(path)] == [(240, 320, 3)] * 12


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [("a.mkv", "ffv1", "gray16le"), ("a.mov", "png", "gray16be"), ("a.mov", "png", "rgb48be")],
)
def test_a_video_or_picture_that_uses_few_of_its_16_bits_is_as_bright(
    tmp_path, bits, name, codec, pixels
):
    clean = portrait() if "rgb" in pixels else cv2.cvtColor(portrait(), cv2.COLOR_BGR2GRAY)
    values = np.round(clean * ((2**bits - 1) / 255)).astype(np.uint16)
    with av.open(str(tmp_path / name), "w") as output:
        stream = output.add_stream(codec, rate=RATE)
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = 320, 240, pixels
        stored = np.ascontiguousarray(values[..., ::-1]) if "rgb" in pixels else values
        output.mux(stream.encode(av.VideoFrame.from_ndarray(stored, pixels)) + stream.encode(None))
    (frame,) = VideoFile(tmp_path / name)
    for image in (frame.image, read_picture(write_picture(tmp_path / "a.png", values))):
        assert np.abs(image - np.atleast_3d(clean).astype(int)).max() <= 2
