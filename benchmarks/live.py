"""`foveate live` as a whole process, with its window on an Xvfb screen.

    python -m benchmarks.live [pace] [budget] [recovery] [ending] [--seconds 30]

It needs Xvfb, xdotool, ffmpeg and mediamtx, and an idle machine. The clips are made from the
demo's portraits.
"""

import argparse
import itertools
import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from benchmarks import rig
from benchmarks.commands import run_benchmark
from benchmarks.limits import Row, publish_rows
from benchmarks.rig import STARTING, RtspServer, Screen, command, until
from benchmarks.scenes import encode
from foveate.realtime.drawing.paint import Image
from foveate.realtime.sources.video import VideoFile
from foveate.recordings import DEMO

SIZE = (1280, 720)
CROWD = 8
# Seconds for which a server stays away: longer than `live.timeout`, so that it is given up.
ABSENCE = 6.0
TRIALS = 3


class Bench(NamedTuple):
    folder: Path
    screen: Screen
    seconds: float

    def live(self, *arguments: object) -> dict[str, Any]:
        """The `--stats` of a run with the window on."""
        stats = self.folder / "stats.json"
        options = "--loop", "--seconds", self.seconds, "--stats", stats, "--overwrite"
        with command("live", *arguments, *options, env=self.screen.env) as run:
            complaint = run.stderr.read()
            if run.wait():
                raise subprocess.SubprocessError(complaint)
        return json.loads(stats.read_text())


def _as_a_camera(path: Path, images: Iterable[Image], rate: int) -> Path:
    """No B-frames, and a key frame every second."""
    return encode(path, images, rate, preset="veryfast", tune="zerolatency", crf="23", g=str(rate))


def demo(bench: Bench, rate: int) -> Path:
    """The demo clip at 720p: two faces, of which one leaves and returns."""
    path = bench.folder / f"demo-{rate}.mp4"
    if not path.exists():
        with closing(VideoFile(DEMO)) as video:
            _as_a_camera(path, (np.asarray(cv2.resize(each.image, SIZE)) for each in video), rate)
    return path


def crowd() -> Iterator[Image]:
    """Eight faces in two rows, each swaying at its own phase, for three seconds that loop."""
    with closing(VideoFile(DEMO)) as video:
        first = next(iter(video)).image
    for number in range(90):
        cells = []
        for place in range(CROWD):
            turn = 2 * np.pi * (number / 90 + place / CROWD)
            middle = (275, 695)[place % 2] + 20 * np.sin(turn), 270 + 10 * np.cos(2 * turn)
            cells.append(cv2.getRectSubPix(first, (SIZE[0] // 4, SIZE[1] // 2), middle))
        yield np.vstack([np.hstack(cells[:4]), np.hstack(cells[4:])])


def pace(bench: Bench) -> Iterator[Row]:
    for rate in (30, 60):
        stats = bench.live(demo(bench, rate))
        name = f"720p at {rate} frames a second"
        missed = 100 * (1 - stats["analysed"] / stats["captured"])
        kept_up = 100 * stats["captured"] / (rate * bench.seconds)
        latency, limit = stats["latency_ms"]["p99"], 500 / rate
        yield Row(f"{name}: frames played", f"{kept_up:.1f}%", "all, to 1%", kept_up >= 99)
        yield Row(f"{name}: not analysed", f"{missed:.2f}%", "under 1%", missed < 1)
        yield Row(
            f"{name}: capture to landmarks, p99",
            f"{latency:.1f} ms",
            f"under {limit:.1f} ms",
            latency < limit,
        )


def budget(bench: Bench) -> Iterator[Row]:
    video, lines = (
        _as_a_camera(bench.folder / "crowd.mp4", crowd(), 30),
        bench.folder / "crowd.jsonl",
    )
    options = video, "--jsonl", lines, "--fields", "predicted", "--set"
    need = bench.live(*options, "live.budget_ms=1000")["analysis_ms"]["p50"]
    spent = bench.live(*options, f"live.budget_ms={need / 2}")["analysis_ms"]["p99"]
    ids = [{face["id"] for face in json.loads(each)["faces"]} for each in lines.open()]
    # A new face is reported only once it is confirmed, so the count starts when all eight are.
    followed = list(itertools.dropwhile(lambda each: len(each) < CROWD, ids))
    whole = sum(each == followed[0] for each in followed)
    yield Row("8 faces, all work done: analysis, median", f"{need:.2f} ms")
    ratio = spent / (need / 2)
    yield Row("8 faces on half of that: analysis, p99", f"{spent:.2f} ms")
    yield Row("that p99 over the budget", f"{ratio:.2f}×", "at most 1.25×", ratio <= 1.25)
    yield Row("frames before all 8 are found", str(len(ids) - len(followed)))
    kept = whole / max(len(followed), 1)
    yield Row("later frames with the same 8 ids", f"{kept:.1%}", "all", kept == 1)


def recovery(bench: Bench) -> Iterator[Row]:
    """Timed from when the server has its publisher again, or runs again, to a line with a face."""
    server, lines = RtspServer(bench.folder, demo(bench, 30)), bench.folder / "stream.jsonl"

    def faces_seen() -> int:
        return lines.read_bytes().count(b'"id"') if lines.exists() else 0

    def outage(leave: Callable[[], None], absence: float, come_back: Callable[[], None]) -> float:
        time.sleep(2)
        leave()
        time.sleep(absence)
        come_back()
        began, before = time.perf_counter(), faces_seen()
        until(lambda: faces_seen() > before)
        return time.perf_counter() - began

    def sending(number: int) -> Callable[[], None]:
        return lambda: server.process.send_signal(number)

    outages = {
        "restarted at once": (server.kill, 0.0, server.start),
        f"killed for {ABSENCE:.0f} s": (server.kill, ABSENCE, server.start),
        f"frozen for {ABSENCE:.0f} s": (sending(signal.SIGSTOP), ABSENCE, sending(signal.SIGCONT)),
    }
    options = "--jsonl", lines, "--fields", "box"
    try:
        server.start()
        with command("live", server.url, *options, env=bench.screen.env):
            until(faces_seen, STARTING)
            for name, steps in outages.items():
                worst = max(outage(*steps) for _ in range(TRIALS))
                name = f"RTSP server {name}: tracking is back after"
                yield Row(name, f"{worst:.2f} s", "at most 3 s", worst <= 3)
    finally:
        server.kill()


def ending(bench: Bench) -> Iterator[Row]:
    """While JSON Lines, CSV and a recording are being written."""
    video = demo(bench, 30)

    def ended_by(end: Callable[[Any], None]) -> float:
        with tempfile.TemporaryDirectory() as folder:
            options = "--loop", "--jsonl", "a.jsonl", "--csv", "a.csv", "--record", "a.mp4"
            with command("live", video, *options, env=bench.screen.env, cwd=folder) as run:
                bench.screen.window()
                time.sleep(2)
                end(run)
                began = time.perf_counter()
                if run.wait() not in (0, 130):
                    raise subprocess.SubprocessError(run.stderr.read())
                return time.perf_counter() - began

    endings: dict[str, Callable[[Any], None]] = {
        "Ctrl-C": lambda run: run.send_signal(signal.SIGINT),
        "SIGTERM": lambda run: run.terminate(),
        "closing the window": lambda _: bench.screen.click_close(),
    }
    for name, end in endings.items():
        worst = max(ended_by(end) for _ in range(TRIALS))
        yield Row(f"{name}: the process is gone after", f"{worst:.2f} s", "at most 1 s", worst <= 1)


def main() -> None:
    parts = {part.__name__: part for part in (pace, budget, recovery, ending)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--seconds", type=float, default=30, help="of each timed run")
    parser.add_argument("--write", action="store_true", help="put the figures into the docs")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder, rig.screen(1920, 1080) as screen:
        bench = Bench(Path(folder), screen, arguments.seconds)
        rows = (row for name in arguments.parts or parts for row in parts[name](bench))
        met = publish_rows("live", rows, arguments.write)
    sys.exit(not met)


if __name__ == "__main__":
    run_benchmark(main)
