"""Running stages on two threads, each ending in a checkpoint from which a later run goes on."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from foveate.pipeline.models import load_model, model_fingerprint, save_model
from training.context import Context
from training.pictures import Pictures
from training.sources import code_digest, digest, product_digest
from training.stages import Stage

THREADS = 2


class StageRunner:
    """A checkpoint is used as long as the pictures, the code and the parts behind it are the same.

    Args:
        folder: for the checkpoints.
        on_part: is given all parts so far, at the start and after each stage.
        report: is told of each stage that has ended.
    """

    def __init__(
        self,
        stages: Mapping[str, Stage],
        pictures: Pictures,
        folder: Path,
        on_part: Callable[[Mapping[str, Any]], None],
        report: Callable[[str], None],
    ) -> None:
        self._stages, self._pictures, self._folder = stages, pictures, folder.absolute()
        self._on_part, self._report = on_part, report
        # Taken now, since a file that is edited later is not the code that runs.
        self._product = product_digest()
        self._code = {name: code_digest(stage.train.__module__) for name, stage in stages.items()}

    def run(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """All parts: those that are `given`, and the others trained."""
        self._folder.mkdir(parents=True, exist_ok=True)
        parts, running = dict(given), dict[Future[Any], str]()
        with ThreadPoolExecutor(THREADS) as pool:
            while True:
                self._on_part(parts)
                for name, stage in self._stages.items():
                    due = name not in parts and name not in running.values()
                    if due and len(running) < THREADS and parts.keys() >= set(stage.needs):
                        needed = {need: parts[need] for need in stage.needs}
                        running[pool.submit(self._part, name, needed)] = name
                if not running:
                    return parts
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    parts[running.pop(done)] = done.result()

    def _part(self, name: str, needed: dict[str, Any]) -> Any:
        stage, behind = self._stages[name], [model_fingerprint(part) for part in needed.values()]
        path = (
            self._folder
            / f"{name}.{digest(self._pictures.key, self._code[name], self._product, behind)}.npz"
        )
        if path.exists():
            self._report(f"{name}: from its checkpoint")
        else:
            began = time.monotonic()
            save_model(stage.train(Context(self._pictures, needed)), path)
            for stale in set(self._folder.glob(f"{name}.{'?' * 16}.npz")) - {path}:
                stale.unlink()
            self._report(f"{name}: trained in {time.monotonic() - began:.0f} s")
        return load_model(stage.kind, path)  # So a run that goes on has the very same part.
