"""Getting the kernels ready, in sight of the user if that means compiling them."""

import sys
import threading
from concurrent.futures import Future, wait

from foveate.realtime.cli.shell import say

MESSAGE = "Compiling for this machine. Only the first start takes this long."
POLL = 0.1


def warm_up(*, drawing: bool = False) -> None:
    """Load the analysis's kernels and, if asked, those that draw."""
    from foveate.pipeline.jit.cache import compiling

    # The compiler ignores Ctrl-C, so it gets a thread, and is abandoned with the process.
    compiling.clear()
    work: Future[None] = Future()
    threading.Thread(
        target=_load, args=(work, drawing), name="foveate-compiler", daemon=True
    ).start()
    while wait([work], POLL).not_done:
        if compiling.is_set():
            _show_progress(work)
    work.result()


def _load(work: Future[None], drawing: bool) -> None:
    try:
        from foveate import pipeline
        from foveate.realtime.drawing import paint

        pipeline.warm_up()
        if drawing:
            paint.warm_up()
    except BaseException as failure:
        work.set_exception(failure)
    else:
        work.set_result(None)


def _show_progress(work: Future[None]) -> None:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(), "{task.description}", TimeElapsedColumn()
    shown = sys.stderr.isatty()
    if not shown:
        say(MESSAGE)
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, disable=not shown) as progress:
        progress.add_task(MESSAGE, total=None)
        while wait([work], POLL).not_done:
            pass
