"""A progress bar with the rate and the time left, for a terminal."""

import threading
import time
from collections.abc import Sequence
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from foveate.realtime.batch.job import Job
from foveate.realtime.batch.record import stamp


class ProgressBar:
    """Weighs each file by its size, which is known without opening it."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._sizes = {job.number: stamp(job.input.files)[0] + 1 for job in jobs}
        self._reached = dict.fromkeys(self._sizes, (0, 0.0))
        self._frames = self._files = 0
        self._began = time.perf_counter()
        self._lock = threading.Lock()
        self._bar = Progress(
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.description}"),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task("starting", total=sum(self._sizes.values()))

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def report(self, number: int, frames: int, share: float) -> None:
        with self._lock:
            frames_before, share_before = self._reached[number]
            frames, share = max(frames, frames_before), max(share, share_before)
            self._reached[number] = frames, share
            self._frames += frames - frames_before
            self._files += share == 1 and share_before < 1
            rate = self._frames / (time.perf_counter() - self._began)
            files = f"{self._files}/{len(self._sizes)} files, " if len(self._sizes) > 1 else ""
            self._bar.update(
                self._task,
                advance=(share - share_before) * self._sizes[number],
                description=f"{files}{self._frames:,} frames, {rate:,.0f} a second,",
            )
