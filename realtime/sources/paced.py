"""A video file played at its own pace, as if it were a camera."""

import logging
from collections.abc import Iterator
from pathlib import Path

from foveate.realtime.frames import Frame
from foveate.realtime.sources.live import LiveSource, Pace
from foveate.realtime.sources.video import VideoFile

log = logging.getLogger(__name__)

PAUSE_POLL = 0.02
# Decoding the next frame takes several threads, so it first leaves the cores to the analysis of
# this one: for this share of the time that there is to spare, and so many seconds at most.
GIVE_WAY, LONGEST_WAY = 0.7, 0.01


class PacedFile(LiveSource):
    """With `loop`, numbers and times run on from one round into the next."""

    def __init__(self, path: Path, *, rotate: int = 0, loop: bool = False) -> None:
        self._path, self._rotate, self._loop = path, rotate, loop
        self._video = VideoFile(path, rotate=rotate)
        super().__init__(self._video.name, "file")
        self.rate = 1 / self._video.interval

    def __iter__(self) -> Iterator[Frame]:
        pace = Pace(self._interrupted)
        for frame in self._rounds():
            spare = pace.wait_for(frame.time)
            while self.paused and not self._interrupted.wait(PAUSE_POLL):
                pace.restart()
            if self._interrupted.is_set():
                return
            yield frame
            self._interrupted.wait(min(GIVE_WAY * spare, LONGEST_WAY))

    def close(self) -> None:
        self._video.close()

    def _rounds(self) -> Iterator[Frame]:
        number, start = 0, 0.0
        while True:
            for frame in self._video:
                yield frame._replace(number=number, time=start + frame.time)
                number += 1
            if start == 0:
                for loss in self._video.losses:
                    log.warning("%s: %s", self.name, loss)
            if not self._loop:
                return
            start += frame.time + self._video.interval
            self._video.close()
            self._video = VideoFile(self._path, rotate=self._rotate)
