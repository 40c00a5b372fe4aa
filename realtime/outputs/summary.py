"""What was seen in each file, id by id, and `summary.csv`."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from foveate.pipeline.signals.blinks import LONGEST_INTERVAL
from foveate.realtime.frames import Result
from foveate.realtime.outputs.csv import name_cell, number_cells, text_cell
from foveate.realtime.outputs.lines import LineFile

COLUMNS = (
    *("source", "face_id", "status", "frames", "face_frames", "coverage", "first_time"),
    *("last_time", "mean_confidence", "blinks", "blink_rate", "limit_frames", "message"),
)


class Seen(Struct):
    """One id in one file. `eye_seconds` is the time in which a blink could have been seen."""

    id: int
    first_time: float
    last_time: float = 0.0
    frames: int = 0
    confidence_sum: float = 0.0
    blinks: int = 0
    eye_seconds: float = 0.0


class Summary(Struct):
    """One file. `limit_frames` counts the frames in which `max_faces` kept a face out."""

    source: str
    frames: int = 0
    limit_frames: int = 0
    seen: list[Seen] = []
    losses: list[str] = []
    failure: str | None = None

    @property
    def status(self) -> str:
        return "failed" if self.failure else "damaged" if self.losses else "ok"

    @property
    def message(self) -> str:
        return self.failure or "; ".join(self.losses)


class SummaryOutput:
    """An output that counts into a `Summary`."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self._seen: dict[int, Seen] = {}
        self._eye_frames: Counter[int] = Counter()
        self._time: float | None = None

    def write(self, result: Result) -> None:
        time = float(result.frame.time)
        elapsed, self._time = 0.0 if self._time is None else time - self._time, time
        self._summary.frames += 1
        for face in result.faces:
            if (seen := self._seen.get(face.id)) is None:
                seen = self._seen[face.id] = Seen(int(face.id), time)
            seen.frames += 1
            seen.last_time, seen.blinks = time, int(face.blinks)
            seen.confidence_sum += float(face.confidence)
            if face.right_eye.openness is not None and face.left_eye.openness is not None:
                seen.eye_seconds += elapsed
                self._eye_frames[face.id] += elapsed > 0

    def close(self) -> None:
        for seen in self._seen.values():
            if seen.eye_seconds > LONGEST_INTERVAL * self._eye_frames[seen.id]:
                seen.eye_seconds = 0.0
        self._summary.seen = [self._seen[number] for number in sorted(self._seen)]


def write_summary(path: Path, summaries: Iterable[Summary]) -> None:
    """A row for each file and id, and one for a file with none."""
    rows = [",".join(COLUMNS).encode()]
    for summary in summaries:
        people: list[Seen | None] = [*summary.seen] or [None]
        for seen in people:
            cells = [
                name_cell(summary.source),
                number_cells([seen.id if seen else None]),
                summary.status.encode(),
                number_cells([summary.frames, *_figures(seen, summary), summary.limit_frames]),
                text_cell(summary.message),
            ]
            rows.append(b",".join(cells))
    file = LineFile(path)
    try:
        file.write(b"\n".join(rows) + b"\n")
    finally:
        file.close()


def _figures(seen: Seen | None, summary: Summary) -> list[float | None]:
    if seen is None:
        return [0, 0 if summary.frames else None, None, None, None, None, None]
    return [
        seen.frames,
        round(seen.frames / summary.frames, 4),
        seen.first_time,
        seen.last_time,
        round(seen.confidence_sum / seen.frames, 3),
        seen.blinks,
        round(60 * seen.blinks / seen.eye_seconds, 2) if seen.eye_seconds else None,
    ]
