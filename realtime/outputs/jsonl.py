"""JSON Lines: one line a frame, also when there is no face."""

from pathlib import Path
from typing import Any

import msgspec

from foveate.pipeline.face import Face
from foveate.realtime.frames import Result
from foveate.realtime.outputs.fields import (
    ALL,
    CONFIDENCE_DECIMALS,
    FORMAT_VERSION,
    Selection,
    rounded,
)
from foveate.realtime.outputs.lines import LineFile


class JsonLinesOutput:
    """Writes to `path`, or to standard output for `-`; each line is flushed."""

    def __init__(
        self, path: str | Path, selection: Selection = ALL, *, append: bool = False
    ) -> None:
        self._file = LineFile(path, append=append)
        self._selection = selection
        self._nested = [(field.path[:-1], field.path[-1], field.of) for field in selection.fields]

    def write(self, result: Result) -> None:
        frame = result.frame
        line = {
            "source": frame.source,
            "frame": frame.number,
            "time": round(float(frame.time), 6),
            "faces": [self._face(face) for face in result.faces],
            "width": frame.image.shape[1],
            "height": frame.image.shape[0],
            "format": FORMAT_VERSION,
        }
        self._file.write(msgspec.json.encode(line) + b"\n")

    def close(self) -> None:
        self._file.close()

    def _face(self, face: Face) -> dict[str, Any]:
        entry: dict[str, Any] = {
            "id": int(face.id),
            "confidence": rounded(face.confidence, CONFIDENCE_DECIMALS),
        }
        for parents, key, value_of in self._nested:
            if (value := value_of(face)) is not None:
                holder = entry
                for parent in parents:
                    holder = holder.setdefault(parent, {})
                holder[key] = value
        if names := self._selection.landmarks:
            points = zip(names, self._selection.points(face).tolist(), strict=True)
            # Only NaN differs from itself.
            entry["landmarks"] = {name: point for name, point in points if point[0] == point[0]}
        return entry
