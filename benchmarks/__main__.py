"""Speed and accuracy beside FaceMesh, which is installed in its own environment on first use.

With no table named, it times the demo clip, and goes on to those headline tables whose data is
there: see docs/data.md.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import accuracy, robustness, speed, stages, starting
from benchmarks.commands import run_benchmark
from benchmarks.tables import publish
from training.data import MissingData, require

MODEL, PERFORMANCE = "docs/model.md", "docs/performance.md"


class Table(NamedTuple):
    """`needs` names its data, as `require` takes it."""

    measure: Callable[[], str]
    page: str
    needs: Sequence[str] = ()


CLIPS = [f"videos/{name}.*" for name, _, _ in speed.ONE_FACE]
TABLES = {
    "clip": Table(speed.clip, PERFORMANCE),
    "accuracy": Table(accuracy.accuracy, MODEL, accuracy.SETS),
    "false-faces": Table(accuracy.false_faces, MODEL, ["negatives"]),
    "roll": Table(robustness.roll, MODEL, ["bioid"]),
    "groups": Table(robustness.groups, MODEL, ["fairface/attributes.csv"]),
    "clips": Table(robustness.clips, MODEL, ["videos"]),
    "rates": Table(robustness.rates, MODEL, ["videos/openface_multi_face.avi"]),
    "speed": Table(speed.speed, PERFORMANCE, [*CLIPS, "negatives", "bioid"]),
    "threads": Table(speed.threads, PERFORMANCE),
    "starting": Table(starting.starting, PERFORMANCE),
    "stages": Table(stages.stages, PERFORMANCE, ["videos/mediapipe_thumb_720p.mp4"]),
    "vectors": Table(stages.vectors, PERFORMANCE),
}
HEADLINE = "clip", "accuracy", "speed"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    names = f"all, or any of {', '.join(TABLES)}"
    parser.add_argument("tables", nargs="*", help=names)
    parser.add_argument("--clip", type=Path, metavar="VIDEO", help="time this video, and no more")
    parser.add_argument("--write", action="store_true", help="put the tables into the docs")
    given = parser.parse_args()
    if set(given.tables) - {"all", *TABLES}:
        parser.error(f"name {names}; a file of your own goes after --clip")
    if given.clip:
        if given.write or set(given.tables) - {"clip"}:
            parser.error("--clip goes with no other table, and not with --write")
        print(speed.clip(given.clip))
        return
    skipped = False
    for name in TABLES if "all" in given.tables else given.tables or HEADLINE:
        measure, page, needs = TABLES[name]
        try:
            require(needs)
        except MissingData as error:
            print(f"benchmarks: no table '{name}': {error}", file=sys.stderr)
            skipped = True
        else:
            publish(page, name, measure(), given.write)
    sys.exit(skipped and bool(given.tables))


if __name__ == "__main__":
    run_benchmark(main)
