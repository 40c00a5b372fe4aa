"""What `live` and `kiosk` share: their options, and how a run is held and ended."""

import contextlib
import gc
import json
import logging
import math
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from foveate.config.errors import FoveateError, UsageError
from foveate.realtime.cli.shell import say
from foveate.realtime.outputs.claims import claimed, refuse_existing
from foveate.realtime.outputs.lines import STANDARD_OUTPUT, LineFile

if TYPE_CHECKING:
    from foveate.realtime.outputs.background import DataFile
    from foveate.realtime.runner.session import Session

SourceArgument = Annotated[
    str | None,
    Argument(
        metavar="[SOURCE]",
        help="A camera's number, name or path, a stream's URL, or a video. Default: the camera.",
    ),
]
Loop = Annotated[bool, Option("--loop", help="Play a file again and again.")]
Seconds = Annotated[float | None, Option(metavar="N", min=0, help="Stop after so many seconds.")]
Stats = Annotated[
    Path | None, Option(metavar="PATH", help="At the end, write counts and times as JSON.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace existing files.")]

ENDINGS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
# Seconds that analysis may have to wait for the GIL; Python's default is most of a frame's budget.
SWITCH_INTERVAL = 0.0002
# Seconds of waiting for a file: between looks, until that is said, and with nothing taken.
POLL, WORTH_TELLING, STUCK = 0.1, 1.0, 5.0


def prepare() -> None:
    """Show the log, and let SIGTERM end the start as Ctrl-C does."""
    log = logging.getLogger("foveate")
    log.setLevel(logging.INFO)
    log.handlers = [logging.StreamHandler()]
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def check_targets(source: str | None, targets: list[Path | None]) -> None:
    """Refuse what would lose data, before any file is touched."""
    seen: set[Path] = set()
    for target in filter(None, targets):
        if target.resolve() in seen:
            raise UsageError(f"two outputs are both to go to {target}")
        seen.add(target.resolve())
        if str(target) == STANDARD_OUTPUT:
            continue
        if not target.parent.is_dir():
            raise FoveateError(f"cannot write {target}: there is no folder {target.parent}")
        if target.is_file():
            with contextlib.suppress(OSError):
                if source and target.samefile(Path(source).expanduser()):
                    raise UsageError(f"{target} is the source, and cannot be an output too")


@contextlib.contextmanager
def claimed_targets(targets: list[Path | None], overwrite: bool) -> Iterator[None]:
    """Keep other runs from the files, and refuse those that hold something already."""
    with contextlib.ExitStack() as claims:
        for target in filter(None, targets):
            if str(target) != STANDARD_OUTPUT and (target.is_file() or not target.exists()):
                claims.enter_context(claimed(target))
                if not overwrite and target.is_file() and target.stat().st_size:
                    refuse_existing(target)
        yield


def drain(files: Sequence["DataFile"], signals: list[int]) -> None:
    """Wait until all is written. After a signal, give up on a file that takes nothing more."""
    heard, lost = len(signals), []
    for file in files:
        behind, since = file.behind, time.perf_counter()
        tell_at = since + WORTH_TELLING
        while not file.finish(POLL):
            now = time.perf_counter()
            if file.behind < behind:
                behind, since = file.behind, now
            if len(signals) > max(heard, 1) or (signals and now - since > STUCK):
                file.abandon()
                lost.append(f"{file.name} takes no more: its last {behind:,} frames are missing")
            elif now > tell_at:
                say(f"Waiting for {file.name} to take its last {behind:,} frames.")
                tell_at = math.inf
    if lost:
        raise FoveateError("; ".join(lost))


@contextlib.contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Note signals in the list, so that none cuts a write short; raise for them at the end."""
    received: list[int] = []
    caught = [
        each
        for each in ENDINGS
        if each == signal.SIGINT or signal.getsignal(each) != signal.SIG_IGN
    ]
    usual = [signal.signal(each, lambda number, _: received.append(number)) for each in caught]
    try:
        yield received
    finally:
        for each, handler in zip(caught, usual, strict=True):
            signal.signal(each, handler)
    if received:
        raise KeyboardInterrupt


def run_session(
    session: "Session",
    step: Callable[[], bool],
    signals: list[int],
    seconds: float | None,
    stats: Path | None,
    summary: Callable[[], dict[str, Any]] | None = None,
) -> None:
    """Run the session, calling `step` until it says False, the time is up or a signal comes."""
    import cv2

    cv2.setNumThreads(max(cv2.getNumberOfCPUs() - 1, 1))  # Drawing leaves a core to the analysis.
    sys.setswitchinterval(SWITCH_INTERVAL)
    gc.freeze()  # A full collection would otherwise walk all of Numba, for several frames.
    end = time.perf_counter() + (math.inf if seconds is None else seconds)
    try:
        with session:
            while not (signals or session.over) and time.perf_counter() < end and step():
                pass
    finally:
        if stats is not None:
            with contextlib.closing(LineFile(stats)) as file:
                file.write(json.dumps((summary or session.summary)()).encode() + b"\n")
