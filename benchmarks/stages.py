"""Where a frame's time goes, what its arithmetic alone would take, and how kernels are compiled."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import scenes
from benchmarks.speed import ONE_FACE, one_core, time_frames
from benchmarks.tables import ROOT, table
from foveate.pipeline import Tracker, warm_up
from foveate.pipeline.features import filters, labels, perceptron, windows
from foveate.pipeline.fitted import fitter, following, saliency, scan
from foveate.pipeline.fitted.model import default_model
from foveate.pipeline.fitted.regression import Regressor
from foveate.pipeline.fitted.scheduler import TileScheduler
from foveate.pipeline.geometry import Floats
from foveate.pipeline.jit.compiler import loop
from foveate.pipeline.jit.simd import load16, total
from foveate.pipeline.tracking.track import Track
from foveate.recordings import DEMO

STAGES = {
    "noticing change, choosing tiles": (TileScheduler, "advance"),
    "saliency": (scan, "map_saliency"),
    "fixations and their verdicts": (scan.Scanner, "examine"),
    "face graph, rough shape": (following, "fit_rough"),
    "whole face, check": (following, "fit_face"),
    "eye graphs, eyes, edges, mouth": (following, "fit_fine"),
    "smoothing, signals": (Track, "report"),
}
HOT_LOOPS = (
    *(windows._add_grey, windows._resample, filters.correlate, labels._steer, labels._pool),
    *(labels.sample, perceptron._sum_label, perceptron._sum_active, saliency.first_pass),
)
# Multiply-adds for a cell of four pixels: to warp them, filter them, steer them, and to pool.
FOR_A_CELL = 4 * (3 + 5) + 4 * 12 + 4 * 8 * 3 + 8 * 8 + 14
FOR_A_SAMPLE = 3 * filters.DIRECTIONS
WITHOUT_AVX512 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}


@loop
def _multiply_add(numbers: Floats, rounds: int) -> float:
    a, b, c, d = load16(numbers, 0), load16(numbers, 1), load16(numbers, 2), load16(numbers, 3)
    e, f, g, h = load16(numbers, 4), load16(numbers, 5), load16(numbers, 6), load16(numbers, 7)
    x = load16(numbers, 8)
    for _ in range(rounds):
        a, b, c, d = a * x + x, b * x + x, c * x + x, d * x + x
        e, f, g, h = e * x + x, f * x + x, g * x + x, h * x + x
    return total(a + b + c + d + e + f + g + h)


def _peak() -> float:
    """The multiply-adds that this core does in a second, on registers alone."""
    numbers, rounds, seconds = np.linspace(0.1, 0.9, 24, dtype=np.float32), 10**7, []
    for _ in range(5):
        began = time.perf_counter()
        _multiply_add(numbers, rounds)
        seconds.append(time.perf_counter() - began)
    return 8 * 16 * rounds / min(seconds)


def _arithmetic() -> int:
    """The multiply-adds of following one face, with every weight counted."""

    def of(window: labels.WindowSpec, *regressors: Regressor) -> int:
        samples = sum(len(one.labelled) * len(one.offsets) for one in regressors)
        weights = sum(one.perceptron.weights.size for one in regressors)
        return window.width * window.height * FOR_A_CELL + samples * FOR_A_SAMPLE + weights

    _, rough, face, fine = default_model()
    whole = of(rough.window, rough.matcher.classifier, rough.second) + of(*face.points, face.check)
    return (
        whole
        + face.embedder.weights.size
        + of(*fine.mouth)
        + 2 * of(*fine.eye, fine.matcher.classifier)
    )


def _mean_time(max_faces: int | None, frames: Any) -> float:
    rounds = [time_frames(Tracker(max_faces=max_faces).update, frames) for _ in range(5)]
    return float(np.median(rounds, axis=0)[:, 0].mean())


def stages() -> str:
    warm_up()
    frames, spent = scenes.clip(*ONE_FACE[2]), Counter[str]()

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            began = time.perf_counter_ns()
            result = function(*arguments)
            spent[name] += time.perf_counter_ns() - began
            return result

        return call

    with one_core():
        one, default, peak = _mean_time(1, frames), _mean_time(None, frames), _peak()
        with ExitStack() as patches:
            in_python = following.follow_face.__wrapped__  # type: ignore[attr-defined]
            patches.enter_context(patch.object(fitter, "follow_face", in_python))
            for name, (home, function) in STAGES.items():
                patches.enter_context(
                    patch.object(home, function, timed(name, getattr(home, function)))
                )
            whole = sum(
                seconds for _ in range(5) for seconds, _ in time_frames(Tracker().update, frames)
            )
    shares = {name: 1e-9 * spent[name] / whole for name in STAGES}
    shares["tracks and other Python"] = 1 - sum(shares.values())
    rows = [
        [name, f"{1e6 * default * share:.0f}", f"{share:.0%}"] for name, share in shares.items()
    ]
    rows += [
        ["**a frame, default settings**", f"**{1e6 * default:.0f}**", "100%"],
        ["a frame, `max_faces=1`", f"{1e6 * one:.0f}", ""],
        ["its floor", f"{1e6 * _arithmetic() / peak:.0f}", ""],
    ]
    return table(["", "µs", "share"], rows)


def _widest_arithmetic(function: Any) -> str:
    """The widest registers on which a freshly compiled kernel multiplies or adds many floats."""
    code = "".join(function.inspect_asm().values())
    widths = {"512": r"ps\s.*%zmm", "256": r"ps\s.*%ymm", "128": r"(ps\s.*%xmm|.*\.4s)"}
    found = (bits for bits, end in widths.items() if re.search(rf"(mul|add|mla)\w*{end}", code))
    return next(found, "scalar")


def vectors() -> str:
    columns = []
    for target in ({}, WITHOUT_AVX512):
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | target | {"NUMBA_CACHE_DIR": cache}
            command = [sys.executable, "-m", "benchmarks.stages"]
            columns.append(json.loads(subprocess.check_output(command, env=environment, cwd=ROOT)))
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return table(["", "this processor", "AVX2 alone"], rows)


def _report_compilation() -> None:
    warm_up()
    widths = Counter(_widest_arithmetic(one) for one in HOT_LOOPS)
    frames = scenes.first_frames(DEMO)
    with one_core():
        one, default = (f"{1e6 * _mean_time(most, frames):.0f}" for most in (1, None))
    report = {
        **{f"hot loops with {bits}-bit arithmetic": widths[bits] for bits in ("512", "256", "128")},
        "hot loops that are scalar": widths["scalar"],
        "a frame, `max_faces=1`, µs": one,
        "a frame, default settings, µs": default,
    }
    json.dump(report, sys.stdout)


if __name__ == "__main__":
    _report_compilation()
