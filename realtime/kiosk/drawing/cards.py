"""Along the bottom, each visitor's eyes magnified, with a few of their signals."""

from typing import NamedTuple

import numpy as np

from foveate.pipeline.face import Face
from foveate.pipeline.landmarks import CONTOURS
from foveate.realtime.drawing import contours
from foveate.realtime.drawing.overlay import eye_distance
from foveate.realtime.drawing.paint import WHITE, Colour, Image, dots, ellipse, stroke
from foveate.realtime.kiosk.drawing.backdrop import magnified, show_lens
from foveate.realtime.kiosk.drawing.theme import Theme, em_of

# In ems: a lens's radius, a figure's width, and a card's with its figures beside or below its eyes.
LENS, FIGURE, WIDE, NARROW = 4.0, 5.4, 38.0, 19.0
SMALLEST_SCALE = 0.5
# How far a lens reaches from the eye's centre, in eye distances.
REACH = 0.33


class Card(NamedTuple):
    face: Face
    colour: Colour
    opacity: float


def draw_cards(
    canvas: Image, frame: Image, cards: list[Card], mirrored: bool, theme: Theme
) -> None:
    """As many as there is room for, the largest faces first, in the order in which they stand."""
    em, (rows, columns) = em_of(canvas), canvas.shape[:2]
    most = int(columns / (NARROW * SMALLEST_SCALE * em))
    cards = sorted(cards, key=lambda card: -card.face.box.width)[:most]
    cards.sort(key=lambda card: card.face.box.x, reverse=mirrored)
    for number, card in enumerate(cards):
        room = columns / len(cards)
        x = (number + 0.5) * room
        if room >= WIDE * em:
            y = rows - (LENS + 1.7) * em
            _draw_eyes(canvas, frame, card, (x - 8.6 * em, y), em, mirrored)
            _draw_figures(canvas, card, (x + 8.8 * em, y + 0.3 * em), em, theme)
        else:
            unit = min(room / NARROW, 0.85 * em)
            y = rows - 1.2 * em - 1.8 * unit
            _draw_eyes(canvas, frame, card, (x, y - (LENS + 2.9) * unit), unit, mirrored)
            _draw_figures(canvas, card, (x, y), unit, theme)


def _draw_eyes(
    canvas: Image, frame: Image, card: Card, at: tuple[float, float], em: float, mirrored: bool
) -> None:
    face, radius = card.face, LENS * em
    path, sure = contours.curves(face, ("right_eye", "left_eye"))
    for place, side in zip((1, -1) if mirrored else (-1, 1), ("right", "left"), strict=True):
        corners = face.points[list(CONTOURS[f"{side}_eye"].points[::4])]
        if np.isnan(corners).any():
            continue
        reach, pixels = REACH * eye_distance(face), max(round(2 * radius), 1)
        patch, matrix = magnified(frame, corners.mean(axis=0), reach, pixels, mirrored)
        linear, shift = matrix[:, :2].T, matrix[:, 2]
        stroke(patch, path @ linear + shift, card.colour, 0.08 * em, sure)
        if found := contours.iris(face, side):
            stroke(patch, found[0] @ linear + shift, WHITE, 0.07 * em, found[1])
            dots(patch, face[f"{side}_iris"] @ linear + shift, WHITE, 0.11 * em, found[1].max())
        middle = show_lens(canvas, patch, at[0] + place * (radius + 0.4 * em), at[1], card.opacity)
        stroke(canvas, ellipse(middle, radius), card.colour, 0.12 * em, card.opacity)


def _draw_figures(
    canvas: Image, card: Card, at: tuple[float, float], em: float, theme: Theme
) -> None:
    face, texts = card.face, theme.texts
    smile = face.mouth.smile
    figures = (
        (texts.blinks, str(face.blinks)),
        (texts.turn, f"{abs(face.pose.yaw):.0f}°" if face.pose else "–"),
        (texts.smile, "–" if smile is None else f"{min(max(smile, 0), 1):.0%}"),
    )
    for number, (name, value) in enumerate(figures):
        if name:
            x, y = at[0] + (number - 1) * FIGURE * em, at[1]
            theme.write(canvas, value, (x, y), 1.9 * em, card.opacity, colour=card.colour)
            room = (FIGURE - 0.4) * em
            theme.write(canvas, name, (x, y + 1.5 * em), 0.9 * em, 0.75 * card.opacity, room=room)
