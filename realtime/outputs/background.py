"""An output on a thread of its own, so that a slow one holds up no other."""

import sys
import threading

import numpy as np

from foveate.config.errors import FoveateError
from foveate.realtime.frames import Handover, Result
from foveate.realtime.outputs.base import Output

WAITING = 6  # Frames with their pixels: few, so that closing is quick on a slow machine too.
LAGGING = 16  # Frames: a disk may hesitate for half a second.
MOST_FACES_BEHIND = 100_000  # That is an hour of one face, in about 300 MB.


class Background:
    """Hands results on to `output`, and closes it. Its failure is raised by the next call.

    Args:
        capacity: the results that may wait. Beyond that `write` blocks or, if `lossy`, the oldest
            one is skipped.
    """

    def __init__(self, output: Output, capacity: int = WAITING, *, lossy: bool = False) -> None:
        self._output = output
        self._waiting: Handover[Result] = Handover(capacity, lossy=lossy)
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="foveate-writer", daemon=True)
        self._thread.start()

    def write(self, result: Result) -> None:
        self._raise_failure()
        self._waiting.put(result)

    def finish(self, timeout: float | None) -> bool:
        """Take no more results, and say whether all is over within `timeout` seconds."""
        self._waiting.close()
        self._thread.join(timeout)
        return not self._thread.is_alive()

    def close(self) -> None:
        self.finish(None)
        self._raise_failure()

    def _raise_failure(self) -> None:
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def _pass_on(self, result: Result) -> None:
        self._output.write(result)

    def _work(self) -> None:
        try:
            try:
                for result in self._waiting:
                    self._pass_on(result)
            finally:
                self._output.close()
        except Exception as failure:
            self._failure = failure
            self._waiting.close()


class DataFile(Background):
    """For an output that needs no pixels: nothing is skipped, and `write` never waits."""

    def __init__(self, output: Output, name: str) -> None:
        self.name = name
        self._given, self._done = np.zeros(2, int), np.zeros(2, int)  # Frames, and faces.
        self._abandoned = False
        super().__init__(output, sys.maxsize)

    @property
    def behind(self) -> int:
        """The frames that are not written yet."""
        return int(self._given[0] - self._done[0])

    @property
    def lags(self) -> bool:
        return self.behind >= LAGGING and self._thread.is_alive()

    def write(self, result: Result) -> None:
        frame = result.frame
        blank = np.broadcast_to(np.uint8(0), frame.image.shape)
        self._given += _size(result)
        super().write(Result(frame._replace(image=blank, grey=None), result.faces))
        if self._given[1] - self._done[1] > MOST_FACES_BEHIND:
            self.abandon()
            raise FoveateError(f"{self.name} is too slow: {self.behind:,} frames are not written")

    def abandon(self) -> None:
        """Have `close` wait no longer."""
        self._abandoned = True

    def finish(self, timeout: float | None) -> bool:
        return super().finish(0 if self._abandoned else timeout) or self._abandoned

    def _pass_on(self, result: Result) -> None:
        super()._pass_on(result)
        self._done += _size(result)


def _size(result: Result) -> tuple[int, int]:
    return 1, max(len(result.faces), 1)
