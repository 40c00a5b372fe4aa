"""Keeping two runs from writing to one file."""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from foveate.config.errors import FoveateError
from foveate.pipeline.locks import Locked, locked


class InUse(FoveateError):
    """Another run is writing this output."""


@contextlib.contextmanager
def claimed(output: Path, patience: float = 0.0) -> Iterator[None]:
    """Be the only run that writes this file, under whatever link. Its folder must exist."""
    real = Path(os.path.realpath(output))
    # By a digest, the name is short enough wherever the output's own is.
    lock = real.with_name(f".foveate-{hashlib.sha256(_spelling(real)).hexdigest()[:16]}.lock")
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(lock, patience))
        except Locked:
            raise InUse(f"another run is writing {output}; let it end, or name another") from None
        yield


def _spelling(path: Path) -> bytes:
    return os.fsencode(os.path.normcase(path.name))


def refuse_existing(result: Path) -> None:
    if os.path.exists(result):  # noqa: PTH110  It never raises.
        raise FoveateError(f"{result} exists already; --overwrite replaces it")
