"""The annotated video and picture, and the timeline."""

import av
import cv2
import numpy as np
import pytest

from foveate.realtime.drawing import timeline as plot
from foveate.realtime.frames import Frame, Result
from foveate.realtime.outputs import timeline
from foveate.realtime.outputs.h264 import H264Encoder
from foveate.realtime.outputs.table import OUTPUTS, OutputOptions
from foveate.realtime.sources.video import VideoFile
from tests.realtime.media import clip, made_up_face, portrait, result, write_video


def annotate(original, path, **part):
    video = VideoFile(original, **part)
    output = OUTPUTS["video"].open(path, OutputOptions(original=video))
    for frame in video:
        output.write(Result(frame, [made_up_face()]))
    output.close()
    video.close()
    return list(VideoFile(path))


def beep_time(path):
    with av.open(path) as container:
        assert container.streams.audio[0].codec_context.name == "aac"
        for frame in container.decode(audio=0):
            if (loud := np.flatnonzero(np.abs(frame.to_ndarray()[0]) > 0.15)).size:
                return frame.time + loud[0] / frame.sample_rate


def test_the_video_is_plain_h264_with_the_original_times_and_the_overlay(tmp_path):
    times = [0, 0.01, 0.5, 0.52, 2.0, 2.04]
    odd = [each[:-1, :-1] for each in clip(6)]
    original = write_video(tmp_path / "a.mkv", odd, times=times, pixels="yuv444p")
    frames = annotate(original, tmp_path / "b.mp4")
    assert [frame.time for frame in frames] == pytest.approx(times, abs=1e-3)
    change = np.abs(frames[0].image.astype(int) - portrait()).mean(axis=2)
    assert np.median(change) < 4 and change[60:160, 60:160].max() > 80
    with av.open(tmp_path / "b.mp4") as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, container.streams.video[0].frames) == (
            "h264",
            "yuv420p",
            6,
        )


@pytest.mark.parametrize("start", [0, 0.12])
@pytest.mark.parametrize(
    ("name", "sound"),
    [("a.mp4", "aac"), ("a.mkv", "libopus"), ("a.mov", "pcm_s16le"), ("a.ts", "aac")],
)
def test_the_sound_stays_in_step_with_the_pictures(name, sound, start, tmp_path):
    original = write_video(tmp_path / name, clip(25), sound=sound, options={"bf": "0"})
    frames = annotate(original, tmp_path / "b.mp4", start=start)
    first_shown = (25 - len(frames)) / 25
    assert beep_time(tmp_path / "b.mp4") - frames[0].time == pytest.approx(
        0.2 - first_shown, abs=0.01
    )


def test_a_picture_of_another_size_is_fitted_into_the_video(tmp_path):
    encoder = H264Encoder(tmp_path / "a.mp4")
    encoder.write(portrait(), 0)
    encoder.write(np.full((100, 50, 3), 255, np.uint8), 0)
    encoder.close()
    _, second = VideoFile(tmp_path / "a.mp4")
    assert second.image[120, 160].min() > 240 and second.image[120, 20].max() < 15


def drawn(path, results):
    output = timeline.TimelineOutput(path)
    for each in results:
        output.write(each)
    output.close()
    return cv2.imread(str(path))[..., ::-1]


@pytest.mark.parametrize("count", [40, 3 * timeline.SLOTS])
def test_the_timeline_shows_who_is_there_when_with_a_thumbnail(count, tmp_path):
    first, second = made_up_face(1, blink=None), made_up_face(2, blink=None, pose=None)
    image = portrait()
    results = (
        Result(Frame("talk.mp4", n, n / 25, image), [first] + [second] * (n >= count * 3 // 4))
        for n in range(count)
    )
    picture = drawn(tmp_path / "a.png", results)
    for row, share in enumerate((1, 0.25)):
        top = plot.HEADER + row * plot.ROW
        there = (picture[top + 5, plot.LEFT : plot.RIGHT] == plot.PRESENT).all(axis=1)
        assert there.mean() == pytest.approx(share, abs=0.01) and there[-1]
        assert picture[top : top + 100, plot.MARGIN : plot.MARGIN + 100].std() > 30


def test_a_clip_with_nobody_gets_a_timeline_with_no_rows(tmp_path):
    assert len(drawn(tmp_path / "a.png", [result(0, [])])) < plot.HEADER + plot.ROW
