"""`foveate process --jsonl` as a whole process: its time beside FaceMesh's, and its memory.

    python -m benchmarks.process [--clip VIDEO] [--seconds 300] [--runs 1] [--write]

The clip, which should show one face, is played forwards and backwards until it is long enough.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import cv2

from benchmarks.commands import run_benchmark
from benchmarks.rig import COMMAND
from benchmarks.scenes import encode
from foveate.pipeline.geometry import Pixels
from training.data import DATA, require

# isort: split
import av
import psutil

from benchmarks.limits import Row, publish_rows
from benchmarks.peer import peer_python
from foveate.config.analysis import FACES_RECORDED
from foveate.pipeline import Tracker, warm_up
from foveate.pipeline.landmarks import NAMES
from foveate.realtime.sources.video import VideoFile

CLIP = "videos/mediapipe_thumb_720p.mp4"
RATE = 30
FRAMES_TAKEN = 150
AS_FAST, AS_SLOW, MOST_MB, LEVEL = 1.7, 1.3, 400, 1.05


class Cost(NamedTuple):
    """Of a whole process: seconds by the clock and of CPU time, and the most megabytes held."""

    seconds: float
    cpu: float
    mb: float


def there_and_back(clip: Path, path: Path, height: int) -> Path:
    """The clip forwards and backwards, so that it can be repeated without a cut."""
    frames = [frame.image for frame in islice(VideoFile(clip), FRAMES_TAKEN)]
    width = height * 16 // 9
    scale = min(width / frames[0].shape[1], height / frames[0].shape[0])

    def padded(image: Pixels) -> Pixels:
        fitted = cv2.resize(image, None, fx=scale, fy=scale)
        below, beside = height - fitted.shape[0], width - fitted.shape[1]
        return cv2.copyMakeBorder(fitted, 0, below, 0, beside, cv2.BORDER_CONSTANT).astype("u1")

    return encode(path, map(padded, frames + frames[::-1]), RATE, preset="fast", crf="23")


def repeated(short: Path, path: Path, seconds: float) -> Path:
    with av.open(str(path), "w") as output:
        stream, start = None, Fraction(0)
        while start < seconds:
            with av.open(str(short)) as source:
                track = source.streams.video[0]
                stream = stream or output.add_stream_from_template(track)
                for packet in source.demux(track):
                    if packet.pts is not None and packet.dts is not None:
                        shift = round(start / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = stream
                        output.mux(packet)
                start += Fraction(track.frames, RATE)
    return path


def whole_process(command: Sequence[object], folder: str | None = None) -> Cost:
    began, cpu, peak = time.perf_counter(), 0.0, 0
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
            time.sleep(0.02)
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(log.read().decode())
    return Cost(time.perf_counter() - began, cpu, peak / 1e6)


def decoding_alone(video: Path) -> float:
    """On one thread, with no conversion of colour."""
    began = time.perf_counter()
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for _ in container.decode(video=0):
            pass
    return time.perf_counter() - began


def analysis_alone(video: Path) -> float:
    """By the clock of this thread, so that the decoder's threads do not count."""
    warm_up()
    tracker, seconds = Tracker(max_faces=FACES_RECORDED), 0.0
    for frame in VideoFile(video, grey=True, colour=False):
        began = time.thread_time()
        tracker.update(frame.image, frame.time)
        seconds += time.thread_time() - began
    return seconds


def speed(clip: Path, folder: Path, seconds: float, runs: int) -> Iterator[Row]:
    short = there_and_back(clip, folder / "short.mp4", 720)
    video = repeated(short, folder / "720p.mp4", seconds)
    ours, theirs = folder / "foveate.jsonl", folder / "facemesh.jsonl"
    script = Path(__file__).with_name("process_facemesh.py")
    whole_process([*COMMAND, "process", short, "--jsonl", ours])  # Compiles, if nothing has yet.
    peer = [peer_python(), script, video, theirs, 1, *NAMES]
    rounds = [
        (
            whole_process([*COMMAND, "process", video, "--jsonl", ours, "--overwrite"]).seconds,
            whole_process(peer).seconds,
            decoding_alone(video),
            analysis_alone(video),
        )
        for _ in range(runs)
    ]
    foveate, facemesh, decoding, analysis = map(min, zip(*rounds, strict=True))
    for name, taken, result in (("foveate", foveate, ours), ("FaceMesh", facemesh, theirs)):
        lines = result.read_bytes().splitlines()
        seen = sum(b"landmarks" in line for line in lines)
        yield Row(f"{name}: {len(lines):,} frames of 720p", f"{taken:.1f} s")
        yield Row(f"{name}: of those, with a face", f"{seen:,}")
    yield Row("decoding alone, on one thread", f"{decoding:.1f} s")
    yield Row("analysis alone", f"{analysis:.1f} s")
    ratio = facemesh / foveate
    yield Row("as fast as FaceMesh", f"{ratio:.2f}×", f"at least {AS_FAST}×", ratio >= AS_FAST)
    ratio = foveate / max(decoding, analysis)
    measure = "time over the slower of decoding and analysis"
    yield Row(measure, f"{ratio:.2f}×", f"at most {AS_SLOW}×", ratio <= AS_SLOW)


def memory(clip: Path, folder: Path, seconds: float) -> Iterator[Row]:
    short, most = there_and_back(clip, folder / "short.mp4", 1080), float(MOST_MB)
    for length in (seconds / 10, seconds):
        video = repeated(short, folder / "1080p.mp4", length)
        peak = whole_process(
            [*COMMAND, "process", video, "--jsonl", folder / "a.jsonl", "--overwrite"]
        ).mb
        measure = f"peak memory for {length:.0f} s of 1080p"
        yield Row(measure, f"{peak:.0f} MB", f"under {most:.0f} MB", peak < most)
        most = min(most, LEVEL * peak)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clip", type=Path, help=f"in place of the data's {CLIP}")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--runs", type=int, default=1, help="the best of these counts")
    parser.add_argument("--write", action="store_true", help="put the figures into the docs")
    arguments = parser.parse_args()
    require([] if arguments.clip else [CLIP])
    with tempfile.TemporaryDirectory() as folder:
        given = arguments.clip or DATA / CLIP, Path(folder), arguments.seconds
        rows = chain(speed(*given, arguments.runs), memory(*given))
        met = publish_rows("process", rows, arguments.write)
    sys.exit(not met)


if __name__ == "__main__":
    run_benchmark(main)
