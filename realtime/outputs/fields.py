"""The one table of a face's fields, which drives JSON Lines, CSV and OSC."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from foveate.config.checking import nearest
from foveate.config.errors import UsageError
from foveate.pipeline.face import Face
from foveate.pipeline.landmarks import INDEX, NAMES

FORMAT_VERSION = 1
"""Raised when a field goes or changes its meaning; not when one is added."""

Value = float | int | bool | None


class Field(NamedTuple):
    """One number of a face, or one vector.

    Attributes:
        path: the attributes that lead to it from a `Face`, which are also its keys in JSON.
        group: the name that chooses it in `--fields`, along with its kin.
        decimals: how many are written; None for a count or a flag.
        parts: the names of a vector's elements. It is a list in JSON, and each element has a
            column in CSV and an address in OSC.
    """

    path: tuple[str, ...]
    group: str
    unit: str
    decimals: int | None
    parts: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "_".join(self.path)

    @property
    def columns(self) -> list["Column"]:
        return [Column(self, (*self.path, part)) for part in self.parts] or [
            Column(self, self.path)
        ]

    def of(self, face: Face) -> Any:
        """Its rounded value or list of values, or None where it is not known."""
        value: Any = face
        for attribute in self.path:
            if (value := getattr(value, attribute)) is None:
                return None
        if self.decimals is None:
            return bool(value) if self.unit == "flag" else int(value)
        if self.parts:
            return [rounded(element, self.decimals) for element in value]
        return rounded(value, self.decimals)


class Column(NamedTuple):
    """A field that is one number, or one element of a vector."""

    field: Field
    path: tuple[str, ...]

    @property
    def name(self) -> str:
        return "_".join(self.path)


def rounded(value: float, decimals: int) -> float | None:
    scale = 10**decimals
    try:
        return round(float(value) * scale) / scale  # Thrice as fast as `round(value, decimals)`.
    except (ValueError, OverflowError):
        return None


def _eye(eye: str) -> Iterator[Field]:
    yield Field((eye, "visible"), "eyes", "flag", None)
    yield Field((eye, "iris_radius"), "eyes", "px", 2)
    yield Field((eye, "openness"), "eyes", "ratio", 3)
    yield Field((eye, "brow_raise"), "eyes", "ratio", 3)
    yield Field((eye, "gaze", "yaw"), "gaze", "degrees", 2)
    yield Field((eye, "gaze", "pitch"), "gaze", "degrees", 2)


BLINKS = Field(("blinks",), "blinks", "count", None)
FIELDS: tuple[Field, ...] = (
    Field(("box",), "box", "px", 2, ("x", "y", "width", "height")),
    *(Field(("pose", axis), "pose", "degrees", 2) for axis in ("yaw", "pitch", "roll")),
    *_eye("right_eye"),
    *_eye("left_eye"),
    Field(("mouth", "opening"), "mouth", "ratio", 3),
    Field(("mouth", "smile"), "mouth", "ratio", 3),
    BLINKS,
    Field(("blink_rate",), "blinks", "a minute", 2),
    Field(("blink", "start"), "blinks", "s", 4),
    Field(("blink", "duration"), "blinks", "s", 4),
    Field(("predicted",), "predicted", "flag", None),
)
"""All but a face's id, confidence and landmarks, which each format writes in its own way."""

CONFIDENCE_DECIMALS = 3
_LANDMARK_GROUPS = {"landmarks": range(len(NAMES)), "ibug68": range(68)}
_ALWAYS = ("id", "face_id", "frame", "time", "timestamp", "source", "success", "confidence")


COLUMNS = tuple(column for field in FIELDS for column in field.columns)


class Selection:
    """The columns and landmarks to write. `fields` are those of which any column is chosen."""

    def __init__(self, columns: Iterable[Column], landmarks: Iterable[int]) -> None:
        self.columns = tuple(columns)
        self.fields = tuple(dict.fromkeys(column.field for column in self.columns))
        whole = (column for field in self.fields for column in field.columns)
        places = {column: place for place, column in enumerate(whole)}
        self._places = [places[column] for column in self.columns]
        self._rows = np.array(sorted(set(landmarks)), dtype=np.intp)
        self.landmarks = tuple(NAMES[row] for row in self._rows)

    @property
    def names(self) -> list[str]:
        return [*(column.name for column in self.columns), *self.landmarks]

    def values(self, face: Face) -> list[Value]:
        """One for each column."""
        values: list[Value] = []
        for field in self.fields:
            if field.parts:
                values += field.of(face) or [None] * len(field.parts)
            else:
                values.append(field.of(face))
        return [values[place] for place in self._places]

    def points(self, face: Face) -> np.ndarray:
        """The chosen landmarks as rounded rows of x, y and confidence; NaN where not found."""
        table = np.empty((len(NAMES), 3))
        table[:, :2], table[:, 2] = face.points, face.point_confidence
        table[np.isnan(table[:, 0])] = np.nan
        return table[self._rows].round(2)


ALL = Selection(COLUMNS, range(len(NAMES)))


def select(names: str | None) -> Selection:
    """What `--fields` names: groups, single fields and single landmarks, with commas between.

    They come in the table's order.
    """
    if names is None:
        return ALL
    chosen = set(BLINKS.columns)
    landmarks: list[int] = []
    for name in names.lower().replace(",", " ").split():
        if name == "all":
            return ALL
        if named := [one for one in COLUMNS if name in (one.field.group, one.name, one.path[0])]:
            chosen.update(named)
        elif name in _LANDMARK_GROUPS:
            landmarks += _LANDMARK_GROUPS[name]
        elif name in INDEX:
            landmarks.append(INDEX[name])
        elif name not in _ALWAYS:
            valid = {*_LANDMARK_GROUPS, *INDEX, *ALL.names, *(field.group for field in FIELDS)}
            best = nearest(name, sorted(valid))
            raise UsageError(f"--fields: there is no field '{name}'; the nearest is '{best}'")
    return Selection((column for column in COLUMNS if column in chosen), landmarks)
