"""One run of training, from the data to the model files and their score."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import cv2

from foveate.config.errors import FoveateError
from foveate.pipeline.locks import Locked, locked
from foveate.pipeline.models import SHIPPED, model_fingerprint, model_folder
from training.data import require
from training.pictures import Pictures
from training.runner import StageRunner
from training.score import print_score
from training.stages import STAGES, read_models, write_models


def refit(
    data: Path,
    more: Sequence[Path],
    share: float,
    only: Sequence[str] | None,
    work: Path,
    out: Path,
    report: Callable[[str], None],
) -> None:
    """Train every stage, or `only` some, with the other parts from `out` or else as shipped.

    The process must not have loaded a model yet: late stages, and the score, run the new ones.
    """
    require(
        (
            "fairface/mesh.npz",
            "portraits/mesh.npz",
            "portraits/labels.jsonl",
            "negatives",
        ),
        data,
    )
    for folder in (work, out):
        folder.mkdir(parents=True, exist_ok=True)
    os.environ["FOVEATE_MODELS"] = str(work / "models-so-far")
    model_folder.cache_clear()
    cv2.setNumThreads(0)
    with ExitStack() as locks:
        for folder in {work.resolve(), out.resolve()}:
            try:
                locks.enter_context(locked(folder / ".foveate-training.lock"))
            except Locked:
                raise FoveateError(f"another training is using {folder}") from None
        before = read_models(out if any(out.glob("*.npz")) else SHIPPED) if only else {}
        kept = {name: part for name, part in before.items() if name not in (only or ())}
        pictures = Pictures(data, more, share, work)
        install = partial(write_models, folder=model_folder())
        parts = StageRunner(STAGES, pictures, work / "checkpoints", install, report).run(kept)
        write_models(parts, out)
        report(f"the models are in {out}")
        changed = {n for n in before if model_fingerprint(before[n]) != model_fingerprint(parts[n])}
        if older := [name for name in kept if changed & set(STAGES[name].needs)]:
            report(f"trained on the earlier parts, and kept: {', '.join(older)}")
        print_score(data, pictures.count // 5)
