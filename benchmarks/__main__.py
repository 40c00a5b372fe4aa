"""Accuracy and speed beside FaceMesh, which is installed in its own environment on first use."""

import argparse

from benchmarks import accuracy, robustness, speed, stages, starting
from benchmarks.tables import publish

MODEL, PERFORMANCE = "docs/model.md", "docs/performance.md"
TABLES = {
    "accuracy": (accuracy.accuracy, MODEL),
    "roll": (robustness.roll, MODEL),
    "groups": (robustness.groups, MODEL),
    "clips": (robustness.clips, MODEL),
    "rates": (robustness.rates, MODEL),
    "speed": (speed.speed, PERFORMANCE),
    "threads": (speed.threads, PERFORMANCE),
    "starting": (starting.starting, PERFORMANCE),
    "stages": (stages.stages, PERFORMANCE),
    "vectors": (stages.vectors, PERFORMANCE),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    names = f"all, or any of {', '.join(TABLES)}"
    parser.add_argument("tables", nargs="*", default=["accuracy", "speed"], help=names)
    parser.add_argument("--write", action="store_true", help="put the tables into the docs")
    given = parser.parse_args()
    if set(given.tables) - {"all", *TABLES}:
        parser.error(f"name {names}")
    for name in TABLES if "all" in given.tables else given.tables:
        measure, page = TABLES[name]
        publish(page, name, measure(), given.write)


if __name__ == "__main__":
    main()
