"""Refit the shipped models from the training data, and score them: `python -m training`.

A run that was stopped goes on where it was. docs/training.md lists the stages.
"""

import argparse
import os
import signal
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
SHIPPED = ROOT / "pipeline" / "models"


def _arguments() -> argparse.Namespace:
    from training.data import DATA
    from training.stages import STAGES

    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    add = parser.add_argument
    add("more", nargs="*", type=Path, help="folders labelled by training.label")
    add("--data", type=Path, default=DATA, help="the training data")
    add("--out", type=Path, default=SHIPPED, help="the folder for the models")
    add("--work", type=Path, default=ROOT / "training-work", help="for pictures and checkpoints")
    add("--share", type=float, default=1.0, help="of the usual pictures to make")
    add(
        "--only",
        action="append",
        choices=STAGES,
        metavar="STAGE",
        help=f"refit this alone, and keep the other parts; may be repeated: {', '.join(STAGES)}",
    )
    given = parser.parse_args()
    if not 0.01 <= given.share <= 4:
        parser.error(f"--share must lie between 0.01 and 4, not {given.share}")
    for folder in given.more:
        if not (folder / "mesh.npz").is_file():
            parser.error(f"{folder} has no mesh.npz; python -m training.label makes one")
    return given


def main() -> None:
    # The training runs two threads of its own, and one BLAS thread makes sums repeatable.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from foveate.config.errors import FoveateError
    from training.refit import refit

    given, began = _arguments(), time.monotonic()

    def report(done: str) -> None:
        print(f"{(time.monotonic() - began) / 60:5.1f} min  {done}", flush=True)

    # Ctrl-C ends it at once, as a kill does: the stages' threads would go on for minutes.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        refit(given.data, given.more, given.share, given.only, given.work, given.out, report)
    except (FoveateError, OSError) as error:
        sys.exit(f"training: {error}")


if __name__ == "__main__":
    main()
