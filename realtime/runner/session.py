"""A live run: a source, the tracker within its budget, and the runner that joins them."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from foveate.config import Settings
from foveate.pipeline import Tracker
from foveate.realtime.frames import Result
from foveate.realtime.outputs.base import Output
from foveate.realtime.runner.analysis import TimedAnalysis
from foveate.realtime.runner.budget import FrameBudget
from foveate.realtime.runner.threads import Runner
from foveate.realtime.sources.live import LiveSource


class Session:
    """Runs for as long as its `with` block lasts, and raises there what failed on any thread."""

    def __init__(
        self,
        source: LiveSource,
        settings: Settings,
        outputs: Sequence[Output] = (),
        congested: Callable[[], bool] = lambda: False,
    ) -> None:
        self.source = source
        tracker = Tracker(settings, rate=source.rate)
        self.analysis = TimedAnalysis(tracker, FrameBudget(settings.live.budget_ms))
        self._runner = Runner(source, self.analysis, outputs, live=True, congested=congested)
        self.statistics = self._runner.statistics

    def __enter__(self) -> Self:
        self._runner.__enter__()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.source.interrupt()
        self._runner.__exit__(kind)

    @property
    def over(self) -> bool:
        """Whether the source has ended or something failed, and no result is left to take."""
        return self._runner.newest.exhausted

    def results(self, timeout: float) -> list[Result]:
        """The last few results since the previous call, waiting up to `timeout` for one."""
        return self._runner.newest.take_all(timeout)

    def wait(self, timeout: float) -> bool:
        """For those who take no results: whether the run is over, waiting up to `timeout`."""
        return self._runner.wait(timeout)

    def summary(self) -> dict[str, Any]:
        counted = self.statistics
        return {
            "captured": counted.captured,
            "analysed": counted.analysed,
            "dropped": counted.dropped,
            "reconnects": self.source.reconnects,
            "latency_ms": counted.latency.summary(),
            "analysis_ms": counted.analysis.summary(),
            "budget_ms": round(self.analysis.budget.seconds * 1000, 3),
        }
