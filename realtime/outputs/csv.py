"""CSV: a row for each face and frame, and one for a frame with none."""

from functools import lru_cache
from pathlib import Path

import msgspec

from foveate.realtime.frames import Result
from foveate.realtime.outputs.fields import ALL, CONFIDENCE_DECIMALS, Selection, rounded
from foveate.realtime.outputs.lines import LineFile

OPENFACE_COLUMNS = ("frame", "face_id", "timestamp", "confidence", "success")


class CsvOutput:
    """Writes to `path`, or to standard output for `-`; each frame's rows are flushed.

    To `append` is to add rows only, with no header.
    """

    def __init__(
        self, path: str | Path, selection: Selection = ALL, *, append: bool = False
    ) -> None:
        self._selection = selection
        named = [column.name for column in selection.columns]
        named += [f"{name}_{part}" for name in selection.landmarks for part in ("x", "y", "conf")]
        self._blanks = b"," * len(named)
        self._file = LineFile(path, append=append)
        if not append:
            self._file.write(",".join([*OPENFACE_COLUMNS, "source", *named]).encode() + b"\n")

    def write(self, result: Result) -> None:
        number, time = result.frame.number, round(float(result.frame.time), 6)
        source = name_cell(result.frame.source)
        rows = []
        for face in result.faces:
            confidence = rounded(face.confidence, CONFIDENCE_DECIMALS)
            start = number_cells([number, int(face.id), time, confidence, 1])
            values = number_cells(self._selection.values(face))
            cells = [start, source, values.replace(b"true", b"1").replace(b"false", b"0")]
            if self._selection.landmarks:
                cells.append(number_cells(self._selection.points(face).ravel().tolist()))
            rows.append(b",".join(cells))
        if not rows:
            rows.append(number_cells([number, None, time, 0, 0]) + b"," + source + self._blanks)
        self._file.write(b"\n".join(rows) + b"\n")

    def close(self) -> None:
        self._file.close()


def number_cells(values: list[float | int | None]) -> bytes:
    """Numbers with commas between, None and NaN left empty. JSON's encoder is the fastest."""
    return msgspec.json.encode(values)[1:-1].replace(b"null", b"")


def text_cell(text: str) -> bytes:
    if any(special in text for special in ",\"\r\n;\t'#"):
        text = '"' + text.replace('"', '""') + '"'
    return text.encode("utf-8", "backslashreplace")


@lru_cache(maxsize=16)
def name_cell(name: str) -> bytes:
    """A name that a spreadsheet would run as a formula gets `./`, and is still the same path."""
    return text_cell(f"./{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name)
