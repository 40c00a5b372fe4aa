"""Time a frame beside FaceMesh: the two take turns on one pinned core, decoding aside."""

import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import scenes
from benchmarks.peer import NoPeer, ask_facemesh, peer_python
from benchmarks.tables import figure, table
from foveate.config.analysis import SearchSettings
from foveate.config.errors import FoveateError
from foveate.config.settings import Settings
from foveate.pipeline import Face, Tracker, find_faces, warm_up
from foveate.pipeline.geometry import Pixels
from foveate.recordings import DEMO

ROUNDS, FEWEST_FRAMES = 3, 10
LARGE_FACES = Settings(search=SearchSettings(min_eye_fraction=0.06))
ONE_FACE = (
    ("clm_cap12", 640, 480),
    ("streamio_lowlight_talk", 640, 480),
    ("mediapipe_thumb_720p", 1280, 720),
    ("grid_swiz3n", 1280, 720),
    ("latentsync_woman_1080p", 1080, 1920),
    ("pyfeat_pexels_langer", 1920, 1080),
)

Analyse = Callable[[Pixels], list[Face]]


class Race(NamedTuple):
    """`start` makes our analyser; `peer` is FaceMesh's still mode and number of faces."""

    name: str
    limits: str
    frames: Pixels
    start: Callable[[], Analyse]
    peer: tuple[bool, int]


@contextmanager
def one_core() -> Iterator[None]:
    """Pin this process and those that it starts, where the system can."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _tracking(max_faces: int | None = None) -> Callable[[], Analyse]:
    return lambda: Tracker(max_faces=max_faces).update


def _races_on(title: str, frames: Pixels) -> Iterator[Race]:
    yield Race(title, "one", frames, _tracking(1), (False, 1))
    yield Race(title, "default", frames, _tracking(), (False, 4))


def races() -> Iterator[Race]:
    for name, width, height in ONE_FACE:
        yield from _races_on(f"`{name}`, {min(width, height)}p", scenes.clip(name, width, height))
    yield Race("four faces, 720p", "default", scenes.four_faces(1280, 720), _tracking(), (False, 4))
    for number, (width, height) in enumerate(((640, 480), (1280, 720), (1920, 1080))):
        frames = scenes.empty(number, width, height)
        yield Race(f"an empty, still scene, {height}p", "default", frames, _tracking(), (False, 1))
    stills = partial(find_faces, settings=LARGE_FACES)
    yield Race("`find_faces` on `bioid`", "default", scenes.bioid(), lambda: stills, (True, 1))


def time_frames(analyse: Analyse, frames: Pixels) -> list[tuple[float, int]]:
    """Seconds and faces for each frame. Like FaceMesh's, each is freshly written when it comes."""
    answers = []
    for stored in frames:
        frame, began = stored.copy(), time.perf_counter()
        faces = analyse(frame)
        answers.append((time.perf_counter() - began, len(faces)))
    return answers


def _run(race: Race, folder: Path, with_peer: bool) -> list[str]:
    np.save(path := folder / "frames.npy", race.frames)
    alone = [(math.nan, math.nan)] * len(race.frames)
    turns = [
        (
            time_frames(race.start(), race.frames),
            ask_facemesh("timing", str(path), *race.peer) if with_peer else alone,
        )
        for _ in range(ROUNDS)
    ]
    # The median of a frame's rounds leaves out what the machine did meanwhile, for both alike.
    seconds, faces = np.median(turns, axis=0).transpose(2, 0, 1)
    (mean, its_mean), (p99, its_p99) = 1e3 * seconds.mean(1), 1e3 * np.percentile(seconds, 99, 1)
    counts = (figure(count, 1) for count in faces.mean(axis=1))
    means = figure(mean), figure(its_mean), figure(its_mean / mean, 1)
    return [race.name, race.limits, *counts, *means, figure(p99), figure(its_p99 / p99, 1)]


def _table(all_races: Iterable[Race], with_peer: bool = True) -> str:
    warm_up()
    with tempfile.TemporaryDirectory() as folder, one_core():
        rows = [_run(race, Path(folder), with_peer) for race in all_races]
    head = "frames", "limit", "faces", "FaceMesh's faces", "ms", "FaceMesh's ms", "times as fast"
    return table([*head, "p99, ms", "times as fast at p99"], rows)


def speed() -> str:
    return _table(races())


def clip(path: Path = DEMO) -> str:
    """Any video, at its own size. Where FaceMesh cannot be installed, it times foveate alone."""
    frames, with_peer = scenes.first_frames(path), True
    if len(frames) < FEWEST_FRAMES:
        raise FoveateError(f"{path} has under {FEWEST_FRAMES} frames: name a video")
    try:
        peer_python()
    except NoPeer as error:
        print(f"benchmarks: {error}, so foveate is timed alone", file=sys.stderr)
        with_peer = False
    return _table(_races_on(f"`{path.name}`, {min(frames.shape[1:3])}p", frames), with_peer)


def threads() -> str:
    warm_up()
    frames = scenes.first_frames(DEMO)

    def follow(_: int) -> None:
        tracker = Tracker()
        for _ in range(5):
            for frame in frames:
                tracker.update(frame)

    def rate(count: int) -> float:
        began = time.perf_counter()
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(follow, range(count)))
        return count * 5 * len(frames) / (time.perf_counter() - began)

    one, two = np.median([(rate(1), rate(2)) for _ in range(5)], axis=0)
    row = ["frames a second, on the demo clip", f"{one:.0f}", f"{two:.0f}", f"**{two / one:.2f}×**"]
    return table(["", "one tracker", "two, on two threads", "ratio"], [row])
