"""Every command and output, on a small input and on one ten times the size.

    python -m benchmarks.wide [outputs] [commands] [--only WORD] [--write]

`outputs` sets the cost of writing a frame's results beside that of finding them. `commands` runs
whole processes. Windows open on SDL's dummy driver, and OSC goes to a socket of this program.
"""

import argparse
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.commands import run_benchmark
from benchmarks.process import RATE, whole_process
from benchmarks.rig import COMMAND
from benchmarks.tables import publish, table
from benchmarks.wide_inputs import FULL_HD, HD, UHD, clip, photograph, pictures, scene
from foveate.pipeline import Tracker, warm_up
from foveate.realtime.drawing import paint
from foveate.realtime.drawing.overlay import draw, draw_faces
from foveate.realtime.drawing.viewport import Viewport
from foveate.realtime.frames import Frame, Result
from foveate.realtime.outputs.table import OUTPUTS, OutputOptions
from foveate.realtime.outputs.window import Window

CROWDS = (1, HD), (5, FULL_HD), (50, FULL_HD)
ROUNDS = 4  # Of a second each. The first finds the faces, and is not timed.


class Case(NamedTuple):
    """`command` is for an input of `amount`, or ten times that; `make` gives the input's path."""

    command: str
    amount: float
    unit: str
    make: Callable[..., Path]


def _gallery(folder: Path, faces: int) -> Path:
    return clip(folder, 3, FULL_HD, faces)


LIVE = "--loop --seconds {amount}"
CASES = (
    Case("process {input} --jsonl a.jsonl", 3, "s of 720p", clip),
    Case("process {input} --csv a.csv", 3, "s of 720p", clip),
    Case("process {input} --plot a.png", 3, "s of 720p", clip),
    Case("process {input} --video a.mp4", 2, "s of 720p", clip),
    Case("process {input} --out a", 1, "s of 4K", partial(clip, size=UHD)),
    Case("process {input} --out a --max-faces 50", 5, "faces in 3 s of 1080p", _gallery),
    Case("process {input} --out a", 500, "pictures", pictures),
    Case("process {input} --out a --video a", 4.8, "megapixels", photograph),
    Case("measure {input} --sheet a.png", 4.8, "megapixels", photograph),
    Case("measure {input} --json", 3, "s of 720p", clip),
    Case("explain {input} --out a.png", 4.8, "megapixels", photograph),
    Case(f"live {{input}} --jsonl a.jsonl --osc {{port}} --record a.mp4 {LIVE}", 1, "s", clip),
    Case(f"kiosk {{input}} {LIVE}", 1, "s", clip),
    Case("demo --seconds {amount}", 1, "s", clip),
)


def commands(folder: Path, port: int, only: str) -> Iterator[Sequence[object]]:
    yield ("command", "input", "seconds", "CPU seconds", "peak MB")
    whole_process([*COMMAND, "demo", "--seconds", 0])  # Compiles, if nothing has yet.
    for command in ("config", "cameras"):
        try:
            cost = whole_process([*COMMAND, command])
            yield (f"`{command}`", "", f"{cost.seconds:.1f}", f"{cost.cpu:.1f}", round(cost.mb))
        except subprocess.SubprocessError as error:
            yield (f"`{command}`", " ".join(str(error).split()), "", "", "")
    for case in CASES:
        if only not in f"{case.command} {case.unit}":
            continue
        for amount in (case.amount, round(10 * case.amount)):
            given = {"input": case.make(folder, amount), "amount": amount, "port": port}
            words = [word.format(**given) for word in case.command.split()]
            with tempfile.TemporaryDirectory(dir=folder) as results:
                seconds, cpu, mb = whole_process([*COMMAND, *words], results)
            shown = f"`{case.command.format(input='INPUT', amount='N', port='PORT')}`"
            name = shown if amount == case.amount else ""
            yield name, f"{amount:,} {case.unit}", f"{seconds:.1f}", f"{cpu:.1f}", round(mb)


def _show(window: Window, result: Result) -> None:
    canvas, image = window.canvas, result.frame.image
    view = Viewport.fitting(image, canvas, False)
    view.show(image, canvas)
    draw_faces(canvas, result.faces, view, "signals")
    window.present()


def _writers(
    stack: ExitStack, folder: Path, port: int, faces: int
) -> Iterator[tuple[str, Callable[[Result], object]]]:
    for title, name, to in (
        ("JSON Lines", "jsonl", folder / "a.jsonl"),
        ("CSV", "csv", folder / "a.csv"),
        ("OSC", "osc", port),
        ("timeline", "plot", folder / "a.png"),
        ("annotated video", "video", folder / "a.mp4"),
    ):
        output = OUTPUTS[name].open(str(to), OutputOptions(slots=faces))
        yield title, stack.enter_context(closing(output)).write
    yield "window", partial(_show, stack.enter_context(Window("foveate")))
    yield "overlay", lambda result: draw(result.frame.image, result.faces)


def _frame_costs(folder: Path, port: int, faces: int, size: tuple[int, int]) -> dict[str, float]:
    """Milliseconds of CPU time a frame, on all threads, in the best round."""
    tracker, costs = Tracker(max_faces=faces), dict[str, list[float]]()

    def note(name: str, began: float) -> None:
        costs.setdefault(name, []).append(1000 * (time.process_time() - began) / RATE)

    with ExitStack() as stack:
        writers = list(_writers(stack, folder, port, faces))
        for start in range(0, ROUNDS * RATE, RATE):
            numbers = range(start, start + RATE)
            frames = [Frame("a", n, n / RATE, scene(size, faces, n / RATE)) for n in numbers]
            began = time.process_time()
            results = [Result(each, tracker.update(each.image, each.time)) for each in frames]
            note("finding the faces", began)
            for name, write in writers:
                began = time.process_time()
                for result in results:
                    write(result)
                note(name, began)
    if (found := len(results[-1].faces)) != faces:
        raise RuntimeError(f"{found} of {faces} faces were followed")
    return {name: min(rounds[1:]) for name, rounds in costs.items()}


def outputs(folder: Path, port: int, _: str) -> Iterator[Sequence[object]]:
    warm_up()
    paint.warm_up()
    yield ("ms of CPU a frame", *(f"{faces} in {size[1]}p" for faces, size in CROWDS))
    columns = [_frame_costs(folder, port, *crowd) for crowd in CROWDS]
    for name in columns[0]:
        yield (name, *(f"{column[name]:.2f}" for column in columns))


def main() -> None:
    tables = {"outputs": outputs, "commands": commands}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=" or ".join(tables))
    parser.add_argument("--only", default="", metavar="WORD", help="commands with this word alone")
    parser.add_argument("--write", action="store_true", help="put the figures into the docs")
    given = parser.parse_args()
    if set(given.tables) - set(tables):
        parser.error(f"the tables are {' and '.join(tables)}")
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    with tempfile.TemporaryDirectory() as folder, socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        for name in given.tables or tables:
            head, *rows = tables[name](Path(folder), receiver.getsockname()[1], given.only)
            publish("docs/performance.md", name, table(head, rows), given.write)


if __name__ == "__main__":
    run_benchmark(main)
