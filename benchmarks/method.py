"""The papers' claims measured with both presets, and what each part of the default earns.

python -m benchmarks.method [--write] [--every N] [TABLE ...]

`--write` also puts each table between its markers in docs/claims.md.
"""

import argparse
from collections.abc import Callable, Iterator

import cv2

from benchmarks.commands import run_benchmark
from benchmarks.method_ablation import ablation
from benchmarks.method_graphs import annealing, invariance, regions, threshold
from benchmarks.method_pictures import corners, fixations
from benchmarks.tables import Cells, publish, table
from foveate.pipeline import warm_up
from training.data import require

TABLES: dict[str, Callable[[int], Iterator[Cells]]] = {
    rows.__name__: rows
    for rows in (fixations, regions, threshold, invariance, annealing, corners, ablation)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}")
    parser.add_argument("--write", action="store_true", help="rewrite the tables in the docs")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth picture")
    given = parser.parse_args()
    if set(given.tables) - set(TABLES):
        parser.error(f"the tables are {', '.join(TABLES)}")
    if given.every < 1 or (given.write and given.every > 1):
        parser.error("--every must be 1 or more, and 1 with --write")
    require(["portraits", "bioid", "wild-hard", "negatives"])
    cv2.setNumThreads(0)
    warm_up()
    for name in given.tables or TABLES:
        head, *rows = TABLES[name](given.every)
        publish("docs/claims.md", name, table(head, rows), given.write)


if __name__ == "__main__":
    run_benchmark(main)
