"""Pictures as the frames of one video."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from foveate.realtime.frames import Frame
from foveate.realtime.sources.files import Unreadable, source_name
from foveate.realtime.sources.picture import PictureFile


class FrameSequence:
    """Picture n is frame n, at n / `rate` seconds. The attributes are those of a `VideoFile`.

    A picture that cannot be read leaves a gap, so that the later ones keep their times.
    """

    def __init__(
        self,
        pictures: Sequence[Path],
        rate: float,
        name: str,
        *,
        rotate: int = 0,
        start: float = 0.0,
        end: float = math.inf,
    ) -> None:
        self.path, self.name = pictures[0].parent, name
        self.start, self.end = start, end
        self.interval = self.last_interval = 1 / rate
        self.duration = len(pictures) / rate
        self.losses: list[str] = []
        self._pictures, self._rate, self._rotate = pictures, rate, rotate

    def __iter__(self) -> Iterator[Frame]:
        spoilt, any_read = [], False
        for number, path in enumerate(self._pictures):
            if not self.start <= (time := round(number / self._rate, 6)) < self.end:
                continue
            try:
                picture = PictureFile(path, rotate=self._rotate)
                image = picture.read()
            except Unreadable as error:
                spoilt.append(f"{source_name(path.name)}: {error.reason}")
                continue
            spoilt += [f"{picture.name}: {loss}" for loss in picture.losses]
            any_read = True
            yield Frame(self.name, number, time, image)
        if spoilt:
            more = f"; and {len(spoilt) - 1:,} more" if len(spoilt) > 1 else ""
            self.losses.append(f"frames are missing or spoilt: {spoilt[0]}{more}")
            if not any_read:
                raise Unreadable(self.path, self.losses.pop())

    def close(self) -> None:
        """Nothing stays open."""
