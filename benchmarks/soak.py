"""Weeks of the kiosk in minutes: its memory, threads and open files must stay flat.

    python -m benchmarks.soak [--frames 200000] [--reconnections 100]

The real reconnecting source, runner, tracker, scenes and window (on SDL's dummy driver) run on a
made-up camera. Its pictures are small, and each comes as soon as the last has been drawn. The
clocks stand at 60 days, and halfway through, the wall clock jumps back by a year.
"""

import argparse
import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from types import SimpleNamespace
from typing import Literal, NamedTuple, Self
from unittest import mock

import cv2
import numpy as np
import psutil

from benchmarks.limits import Row, publish_rows
from foveate.config import load_settings
from foveate.config.errors import FoveateError
from foveate.realtime.cli import running
from foveate.realtime.cli.warming import warm_up
from foveate.realtime.drawing.paint import Image
from foveate.realtime.kiosk import health
from foveate.realtime.kiosk.drawing.theme import Theme
from foveate.realtime.kiosk.exhibit import Kiosk
from foveate.realtime.outputs.window import Window
from foveate.realtime.runner.session import Session
from foveate.realtime.sources.feed import RawFrame
from foveate.realtime.sources.reconnecting import Reconnecting
from foveate.realtime.sources.video import VideoFile
from foveate.recordings import DEMO

RATE = 30
FRAME, SCREEN = (256, 144), (160, 90)
DAY = 86_400.0
# Frames of an empty room between two showings of the demo clip.
EMPTY = 270
SAMPLES = 200
# Megabytes by which the last quarter may lie above the second; the first fills the caches.
FLAT = 5.0


class MadeUpCamera:
    """A feed, and each of its connections. It gives a picture when `asked` is set."""

    name = description = "made-up camera"
    kind: Literal["camera", "stream"] = "camera"
    longest_wait, closing = 0.05, 0.25

    def __init__(self) -> None:
        self.asked = threading.Event()
        self.unplugged = False
        self.given = 0
        with closing(VideoFile(DEMO)) as video:
            self._clip: list[Image] = [
                np.asarray(cv2.resize(each.image, FRAME, interpolation=cv2.INTER_AREA))
                for each in video
            ]
        self._clip += [np.asarray(cv2.GaussianBlur(self._clip[0][::-1], (0, 0), 5))] * EMPTY

    def open(self) -> Self:
        self.unplugged = False
        return self

    def raw_frames(self, ended: threading.Event) -> Iterator[RawFrame]:
        while not ended.is_set():
            if self.unplugged:
                raise FoveateError(f"{self.name} is unplugged")
            if self.asked.wait(0.1):
                self.asked.clear()
                self.given += 1
                yield RawFrame(self._clip[self.given % len(self._clip)].copy())

    def close(self) -> None:
        pass


class Sample(NamedTuple):
    megabytes: float
    threads: int
    files: int


class Soak:
    def __init__(self, frames: int, reconnections: int) -> None:
        self._frames, self._reconnections = frames, reconnections
        self._camera = MadeUpCamera()
        self._samples: list[Sample] = []
        self._pulled = self._visits = self._visitors = 0
        self._settings = load_settings(preset="kiosk")
        source = Reconnecting(self._camera, 60, patient=True, clock=self._frame_clock)
        self._session = Session(source, self._settings)
        self._counted = self._session.statistics

    def run(self) -> None:
        monotonic, wall = time.perf_counter, time.time

        def jumping() -> float:
            return wall() - 365 * DAY * (2 * self._counted.analysed > self._frames)

        with (
            mock.patch("pygame.display.get_desktop_sizes", lambda: [SCREEN]),
            mock.patch("time.perf_counter", lambda: monotonic() + 60 * DAY),
            mock.patch("time.time", jumping),
            mock.patch("time.time_ns", lambda: int(jumping() * 1e9)),
            mock.patch.object(health, "time", SimpleNamespace(perf_counter=self._frame_clock)),
            Window("soak") as window,
        ):
            kiosk = Kiosk(window, self._session, Theme(self._settings.kiosk), None)
            running.run_session(self._session, lambda: self._step(kiosk), [], None, None)

    def rows(self) -> Iterator[Row]:
        analysed, reconnects = self._counted.analysed, self._session.source.reconnects
        yield Row("frames analysed and drawn", f"{analysed:,}", "", analysed >= self._frames)
        yield Row("reconnections", str(reconnects), "", reconnects >= self._reconnections)
        yield Row("arrivals of a visitor", f"{self._visits:,}", "", self._visits > 0)
        _, early, _, late = (np.median(part, axis=0) for part in np.array_split(self._samples, 4))
        for name, before, after, slack in zip(
            ("memory, MB", "threads", "open files"), early, late, (FLAT, 0, 0), strict=True
        ):
            limit = f"at most {slack:g} more" if slack else "no more"
            yield Row(f"{name}: median of the second quarter", f"{before:.4g}")
            yield Row(f"{name}: median of the last", f"{after:.4g}", limit, after <= before + slack)

    def _frame_clock(self) -> float:
        """A source counts from its first frame, so 60 days pass right after that one."""
        return self._camera.given / RATE + 60 * DAY * (self._counted.analysed > 0)

    def _step(self, kiosk: Kiosk) -> bool:
        self._camera.asked.set()
        kiosk.step()
        visitors = len(kiosk.scene.visitors.present(self._frame_clock()))
        self._visits += max(visitors - self._visitors, 0)
        self._visitors = visitors

        done = self._counted.analysed / self._frames
        if self._pulled < min(int(done * (self._reconnections + 1)), self._reconnections):
            self._pulled += 1
            self._camera.unplugged = True
        if len(self._samples) < done * SAMPLES:
            process = psutil.Process()
            memory = process.memory_info().rss / 1e6
            self._samples.append(Sample(memory, process.num_threads(), process.num_fds()))
            if sys.stderr.isatty():
                print(f"{done:.0%}, {memory:.0f} MB", end="\r", file=sys.stderr)
        return done < 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=200_000)
    parser.add_argument("--reconnections", type=int, default=100)
    parser.add_argument("--write", action="store_true", help="put the figures into the docs")
    arguments = parser.parse_args()
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    log = logging.getLogger("foveate")
    log.setLevel(logging.INFO)
    log.addHandler(logging.FileHandler(os.devnull))
    warm_up(drawing=True)
    soak = Soak(arguments.frames, arguments.reconnections)
    soak.run()
    sys.exit(not publish_rows("soak", soak.rows(), arguments.write))


if __name__ == "__main__":
    main()
