"""The sheet of `foveate measure`: each face with its measured lines, beside its values."""

import cv2
import numpy as np

from foveate.pipeline.anthropometry.measures import MEASURES
from foveate.pipeline.anthropometry.sites import SIDES, corners_of
from foveate.pipeline.anthropometry.subject import Subject
from foveate.pipeline.anthropometry.suitability import remarks
from foveate.pipeline.geometry import Points
from foveate.pipeline.landmarks import INDEX
from foveate.realtime.drawing.paint import BLACK, WHITE, Colour, Image, dots, stroke
from foveate.realtime.drawing.text import wrap, write
from foveate.realtime.measure.examination import Examination
from foveate.realtime.measure.report import cells, footnotes, heading, title

WIDTH, MARGIN, PHOTO, ROW = 1640, 36, 900, 42
EYE_DISTANCE, EYE_LINE = 440, 250  # Pixels of the photo.
INK, FAINT, RULE = (46, 37, 32), (133, 120, 112), (232, 226, 222)
AMBER, MINT, ROSE, SKY = (70, 200, 255), (190, 235, 90), (200, 160, 255), (255, 200, 130)

# Each line's colour, and how far it is set off from its landmarks so that none hides another.
LINES: dict[str, tuple[Colour, complex]] = {
    "intercanthal_distance": (AMBER, 0),
    "outer_canthal_distance": (AMBER, -170j),
    "interpupillary_distance": (AMBER, -115j),
    "right_palpebral_fissure_length": (MINT, 0),
    "right_palpebral_fissure_height": (ROSE, -140),
    "left_palpebral_fissure_length": (MINT, 0),
    "left_palpebral_fissure_height": (ROSE, 140),
    "nose_width": (SKY, 0),
    "philtrum_length": (ROSE, 0),
    "mouth_width": (SKY, 150j),
    "upper_lip_height": (ROSE, -240),
    "lower_lip_height": (ROSE, 240),
}
NUMBERS = {name: str(number) for number, name in enumerate(LINES, 1)}


def draw_measurements(result: Examination) -> Image:
    """The sheet as BGR, with one panel for each measured face."""
    return np.vstack([_panel(result, subject) for subject in result.measured])


def _panel(result: Examination, subject: Subject) -> Image:
    panel = np.full((PHOTO + 2 * MARGIN, WIDTH, 3), 255, np.uint8)
    panel[MARGIN:-MARGIN, MARGIN : MARGIN + PHOTO] = _photo(subject)
    left, right, y = PHOTO + 2 * MARGIN, WIDTH - MARGIN, MARGIN + 24
    source = result.source if len(result.source) <= 40 else f"…{result.source[-39:]}"
    write(panel, source, left, y, 26, INK)
    write(panel, heading(result, subject), left, y + 32, 19, FAINT)
    y += 42
    for name, value in subject.values.items():
        y += ROW
        number, rest = cells(value)
        if name in LINES:
            _badge(panel, name, complex(left + 14, y - 7))
        write(panel, title(name), left + 42, y, 20, INK)
        write(panel, number, right - 150, y, 20, INK, align="right")
        write(panel, rest, right - 140, y, 18, FAINT)
        stroke(panel, [(left, y + 14), (right, y + 14)], RULE, 1)
    y += 26
    for note in (*remarks(subject.frames[0].face), *footnotes(result)):
        for line in wrap(note, 15, right - left):
            y += 22
            write(panel, line, left, y, 15, FAINT)
    return panel


def _photo(subject: Subject) -> Image:
    """The face with its eyes level, under the lines."""
    measure_face = subject.frames[0].measure_face
    right, left = (measure_face.sites[corners_of(side)].mean() for side in SIDES)
    turn = EYE_DISTANCE / (left - right)
    shift = complex(PHOTO / 2, EYE_LINE) - turn * (left + right) / 2
    crop, origin = subject.crop, shift + turn * subject.corner
    if abs(turn) < 1:
        crop = np.asarray(cv2.GaussianBlur(crop, (0, 0), 0.4 / abs(turn)), np.uint8)
    matrix = np.array([[turn.real, -turn.imag, origin.real], [turn.imag, turn.real, origin.imag]])
    warped = cv2.warpAffine(crop, matrix, (PHOTO, PHOTO), flags=cv2.INTER_CUBIC)
    photo = np.asarray(warped, np.uint8)

    sites = shift + turn * measure_face.sites
    for path in measure_face.paths:
        stroke(photo, _xy(shift + turn * path), WHITE, 1.2, 0.6)
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 49))
    for side, radius in zip(SIDES, measure_face.radii, strict=True):
        stroke(photo, _xy(sites[INDEX[f"{side}_pupil"]] + radius * turn * circle), WHITE, 1.2, 0.6)
    for name in LINES:
        _line(photo, name, sites)
    return photo


def _line(photo: Image, name: str, sites: Points) -> None:
    (colour, aside), measure = LINES[name], MEASURES[name]
    ends = sites[[INDEX[measure.start], INDEX[measure.end]]]
    line = (ends.real.mean() + 1j * ends.imag if measure.kind == "height" else ends) + aside
    for end, foot in zip(ends, line, strict=True):
        stroke(photo, _xy(np.array([end, foot])), colour, 1, 0.6)
    stroke(photo, _xy(line), BLACK, 4.5, 0.35)
    stroke(photo, _xy(line), colour, 2.2)
    dots(photo, _xy(ends), BLACK, 4.5, 0.5)
    dots(photo, _xy(ends), colour, 3.2)
    if measure.kind == "height":
        _badge(photo, name, line.mean() + (-24 if aside.real < 0 else 24))
    else:
        _badge(photo, name, line.mean() + (70j if "fissure" in name else -22j))


def _badge(image: Image, name: str, centre: complex) -> None:
    dots(image, [(centre.real, centre.imag)], LINES[name][0], 14)
    write(image, NUMBERS[name], centre.real + 0.5, centre.imag + 6.5, 16, INK, align="centre")


def _xy(points: Points) -> np.ndarray:
    return np.column_stack([points.real, points.imag])
