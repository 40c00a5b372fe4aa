"""The three threads of a run, and how they end."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Self

from foveate.realtime.frames import Frame, Handover, Result
from foveate.realtime.outputs.base import Output
from foveate.realtime.runner.statistics import Statistics
from foveate.realtime.sources.base import Source

Analyse = Callable[[Frame], Result]

# Frames waiting between two threads: enough to even out a key frame or a flush, few enough for 8K.
QUEUED = 4
QUEUED_LIVE = 16
# Seconds that the end of a live run waits for a source to close: a camera's read may take one.
PATIENCE = 2.0
# Windows delivers Ctrl-C only between waits.
POLL = 0.1


class Runner:
    """Runs source → analyse → outputs on three threads, for as long as its `with` block lasts.

    Every result that was analysed reaches every output, in order. For files no frame is dropped;
    if `live`, analysis takes the newest frame only. `newest` offers the last results to a window,
    which can therefore delay nothing. While the outputs are `congested`, frames are dropped unseen.

    The first failure of any thread ends the run, and is raised when the block is left. If it was
    the source's, the frames before it are analysed and written first. The runner closes the source.
    The outputs are the caller's to close, who knows whether they are whole.
    """

    def __init__(
        self,
        source: Source,
        analyse: Analyse,
        outputs: Sequence[Output] = (),
        *,
        live: bool = False,
        congested: Callable[[], bool] = lambda: False,
    ) -> None:
        self.statistics = Statistics()
        self.newest: Handover[Result] = Handover(QUEUED, lossy=True)
        self._source, self._analyse, self._outputs, self._live = source, analyse, outputs, live
        self._frames: Handover[tuple[Frame, float]] = Handover(1 if live else QUEUED, lossy=live)
        self._results: Handover[Result] = Handover(QUEUED_LIVE if live else QUEUED)
        self._congested, self._passed_over = congested, 0
        self._failures: list[BaseException] = []
        self._stopping = False
        self._written = threading.Event()
        self._threads = [
            threading.Thread(target=self._guard, args=(work, after), name=name, daemon=True)
            for name, work, after in (
                ("foveate-capture", self._capture, self._frames.close),
                ("foveate-analysis", self._analysis, self._after_analysis),
                ("foveate-output", self._output, self._after_output),
            )
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.stop()
        capture, *others = self._threads
        for thread in others:
            thread.join()
        capture.join(PATIENCE if self._live else None)
        self._count_dropped()
        if self._failures and kind is None:
            raise self._failures[0]

    def stop(self) -> None:
        """Take no more frames; what was analysed is still written."""
        self._stopping = True
        self._frames.close()

    def wait(self, timeout: float) -> bool:
        """Whether the run is over and all is written, waiting up to `timeout` seconds for it."""
        return self._written.wait(timeout)

    def _guard(self, work: Callable[[], None], after: Callable[[], None]) -> None:
        try:
            work()
        except BaseException as failure:
            self._failures.append(failure)
        finally:
            after()

    def _capture(self) -> None:
        try:
            for frame in self._source:
                if not self._frames.put((frame, time.perf_counter())):
                    break
                self.statistics.captured += 1
                self._count_dropped()
        finally:
            self._source.close()

    def _count_dropped(self) -> None:
        self.statistics.dropped = self._frames.dropped + self._passed_over

    def _analysis(self) -> None:
        for frame, captured in self._frames:
            if self._stopping:
                break
            if self._congested():
                self._passed_over += 1
                continue
            began = time.perf_counter()
            result = self._analyse(frame)
            if self._live:
                self.statistics.count(captured, began, time.perf_counter())
                self.newest.put(result)
            if self._outputs and not self._results.put(result):
                break

    def _after_analysis(self) -> None:
        self.stop()
        self.newest.close()
        self._results.close()

    def _output(self) -> None:
        for result in self._results:
            for output in self._outputs:
                output.write(result)

    def _after_output(self) -> None:
        self.stop()
        self._results.close()
        self._written.set()


def run(source: Source, analyse: Analyse, outputs: Sequence[Output]) -> None:
    """Analyse every frame of a file and write every result, with the three overlapping.

    After Ctrl-C or a failure too, no thread is left, and the outputs have all that was analysed.
    """
    with Runner(source, analyse, outputs) as runner:
        while not runner.wait(POLL):
            pass
