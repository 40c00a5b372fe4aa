"""A clip's timeline: who is there when, each with a thumbnail, and their signals."""

import math
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from foveate.realtime.drawing.text import INTER

THUMBNAIL = 128
MOST_PEOPLE = 64
WIDTH, MARGIN, HEADER, ROW, LANE, BAR = 1500, 28, 104, 222, 54, 14
LEFT, RIGHT = 280, WIDTH - 76
INK, FAINT, GRID, PANEL = (32, 37, 46), (112, 120, 133), (222, 226, 232), (246, 247, 249)
BLUE, ORANGE, GREEN = (0, 114, 178), (213, 94, 0), (0, 158, 115)
PRESENT = (132, 178, 214)
_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


class Lane(NamedTuple):
    """`curves` maps each field to its legend. The scale always includes `least`."""

    title: str
    unit: str
    least: tuple[float, float]
    curves: dict[str, str]


LANES = (
    Lane("eyes open", "", (0, 1), {"right_eye_openness": "right", "left_eye_openness": "left"}),
    Lane("mouth", "", (0, 1), {"mouth_opening": "opening", "mouth_smile": "smile"}),
    Lane("head", "°", (-15, 15), {"pose_yaw": "yaw", "pose_pitch": "pitch", "pose_roll": "roll"}),
)
SIGNALS = [name for lane in LANES for name in lane.curves]


@dataclass
class Person:
    """`ranges` holds, for each slot of time with the face, the least and greatest `SIGNALS`."""

    id: int
    frames: int = 0
    blink_count: int = 0
    thumbnail: np.ndarray | None = None
    ranges: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    blinks: list[float] = field(default_factory=list)


def draw_timeline(
    title: str, frames: int, people: list[Person], times: dict[int, float]
) -> np.ndarray:
    """The plot as BGR. `times` gives, in order, the time of each slot in which there is a frame."""
    longest = sorted(people, key=lambda person: (-person.frames, person.id))[:MOST_PEOPLE]
    sheet = _Sheet(len(longest), times, longest)
    count = len(people)
    faces = {0: "no face", 1: "1 face"}.get(count, f"{count} faces")
    if count > MOST_PEOPLE:
        faces += f", of which the {MOST_PEOPLE} seen longest are shown"
    sheet.text((MARGIN, 32), title, 24)
    sheet.text((MARGIN, 60), f"{frames:,} frames, {faces}", 15, FAINT)
    for row, person in enumerate(sorted(longest, key=lambda person: person.id)):
        sheet.person(HEADER + row * ROW, person, person.frames / frames)
    return cv2.cvtColor(np.asarray(sheet.image), cv2.COLOR_RGB2BGR)


class _Sheet:
    def __init__(self, rows: int, times: dict[int, float], people: list[Person]) -> None:
        self.image = Image.new("RGB", (WIDTH, HEADER + max(rows * ROW, MARGIN)), "white")
        self._pen = ImageDraw.Draw(self.image)
        self._start = min(times.values())
        span = max(times.values()) - self._start
        self._span = span * len(times) / (len(times) - 1) if span else 1.0
        self._slots = list(times)
        self._edges = [*map(self._x, times.values()), RIGHT]
        step = next((each for each in _TICKS if self._span / each <= 12), self._span // 12)
        first, last = math.ceil(self._start / step), int((self._start + self._span) / step)
        self._ticks = {self._x(n * step): _clock(n * step, step) for n in range(first, last + 1)}
        self._scales = _scales(people)

    def text(
        self,
        at: tuple[float, float],
        words: str,
        size: int,
        colour: tuple = INK,
        anchor: str = "lm",
    ) -> float:
        """Returns where the words end."""
        self._pen.text(at, " ".join(words.splitlines()), colour, _font(size), anchor)
        return at[0] + _font(size).getlength(words)

    def person(self, top: int, person: Person, coverage: float) -> None:
        if person.thumbnail is not None:
            self.image.paste(Image.fromarray(person.thumbnail[..., ::-1]), (MARGIN, top))
        self.text((MARGIN, top + THUMBNAIL + 16), f"id {person.id}", 17)
        self.text((MARGIN, top + THUMBNAIL + 37), f"in {coverage:.0%} of frames", 13, FAINT)
        blinks = f"{person.blink_count} blink{'' if person.blink_count == 1 else 's'}"
        self.text((MARGIN, top + THUMBNAIL + 55), blinks, 13, FAINT)
        for x, label in self._ticks.items():
            self.text((x, top - 10), label, 12, FAINT, "mm")
        stays = self._stays(person)
        self.text((LEFT - 100, top + BAR / 2), "there, blinks", 13)
        self._pen.rectangle((LEFT, top, RIGHT, top + BAR), PANEL)
        for stay in stays:
            box = self._edges[stay[0]], top, self._edges[stay[-1] + 1], top + BAR
            self._pen.rectangle(box, PRESENT)
        for time in person.blinks:
            x = max(self._x(time), LEFT)
            self._pen.line((x, top, x, top + BAR), INK, 2)
        for number, lane in enumerate(LANES):
            self._lane(top + BAR + 5 + number * (LANE + 4), lane, person, stays)

    def _x(self, time: float) -> float:
        return LEFT + (time - self._start) / self._span * (RIGHT - LEFT)

    def _stays(self, person: Person) -> list[list[int]]:
        """Each unbroken stay, as places in the list of slots."""
        runs = groupby(range(len(self._slots)), lambda place: self._slots[place] in person.ranges)
        return [list(places) for there, places in runs if there]

    def _lane(self, top: int, lane: Lane, person: Person, stays: list[list[int]]) -> None:
        low, high = self._scales[lane.title]
        panel = np.full((LANE, RIGHT - LEFT + 1, 3), PANEL, np.uint8)
        panel[:, [min(round(x), RIGHT) - LEFT for x in self._ticks]] = GRID
        panel[round(2 + high / (high - low) * (LANE - 5))] = GRID
        self.text((LEFT - 100, top + 18), lane.title, 13)
        legend: float = LEFT - 100
        for (name, word), colour in zip(lane.curves.items(), (BLUE, ORANGE, GREEN), strict=False):
            legend = self.text((legend, top + 36), word, 11, colour) + 6
            for stay in stays:
                values = np.array([person.ranges[self._slots[place]] for place in stay])
                y = 2 + (high - values[..., SIGNALS.index(name)].ravel()) / (high - low) * (
                    LANE - 5
                )
                _curve(
                    panel, np.repeat([self._edges[place] - LEFT for place in stay], 2), y, colour
                )
        self.image.paste(Image.fromarray(panel), (LEFT, top))
        decimals = 0 if lane.unit else 2
        self.text((RIGHT + 8, top + 6), f"{high:.{decimals}f}{lane.unit}", 11, FAINT)
        self.text((RIGHT + 8, top + LANE - 6), f"{low:.{decimals}f}{lane.unit}", 11, FAINT)


def _curve(panel: np.ndarray, x: np.ndarray, y: np.ndarray, colour: tuple) -> None:
    """A value that is not known breaks the line."""
    known = np.flatnonzero(np.isfinite(y))
    pieces = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    lines = [np.round(16 * np.column_stack([x[at], y[at]])).astype(np.int32) for at in pieces]
    if len(known):
        cv2.polylines(panel, lines, False, colour, 1, cv2.LINE_AA, shift=4)


def _scales(people: list[Person]) -> dict[str, tuple[float, float]]:
    """One scale a lane for everyone, so that people can be compared."""
    extremes = [each for person in people for pair in person.ranges.values() for each in pair]
    values = np.array(extremes).reshape(-1, len(SIGNALS))
    scales = {}
    for lane in LANES:
        drawn = np.append(values[:, [SIGNALS.index(name) for name in lane.curves]], lane.least)
        scales[lane.title] = float(np.nanmin(drawn)), float(np.nanmax(drawn))
    return scales


def _clock(seconds: float, step: float) -> str:
    minutes, rest = divmod(round(seconds, 1), 60)
    hours, minutes = divmod(int(minutes), 60)
    text = f"{rest:04.1f}" if step < 1 else f"{rest:02.0f}"
    return f"{hours}:{minutes:02}:{text}" if hours else f"{minutes}:{text}"


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(INTER, size)
