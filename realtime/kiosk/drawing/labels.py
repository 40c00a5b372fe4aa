"""The names of a face's parts, set where nobody else stands."""

import numpy as np

from foveate.pipeline.face import Face
from foveate.pipeline.landmarks import INDEX, other_side
from foveate.realtime.drawing import contours
from foveate.realtime.drawing.overlay import eye_distance
from foveate.realtime.drawing.paint import Image, plate, stroke
from foveate.realtime.drawing.text import width as text_width
from foveate.realtime.drawing.viewport import Viewport
from foveate.realtime.kiosk.drawing.theme import Theme, ease, em_of
from foveate.realtime.kiosk.visitors import centre, eye_frame

# Ems that labels leave to the logo and to the magnified eyes, and that they need between two faces.
HEADER, FOOTER, BETWEEN = 4, 13, 22
# A label's text, the landmark that it points to, and its eye distances below the eyes.
LABELS = (
    ("brow", "left_brow_2", -0.75),
    ("iris", "left_iris", -0.2),
    ("nose", "left_nose_wing", 0.5),
    ("lips", "left_mouth_corner", 1.2),
    ("chin", "chin", 1.9),
)


def draw_labels(
    canvas: Image, face: Face, others: list[Face], view: Viewport, theme: Theme, opacity: float
) -> None:
    """Name the parts, on both sides of the face in turn if both are free."""
    em, size = em_of(canvas), eye_distance(face) * view.scale
    if not (sides := _free_sides(face, others, view, em)):
        return
    origin, _ = eye_frame(face)
    middle, level = view(centre(face))[0], view((origin.real, origin.imag))[1]
    reach = face.box.width * view.scale / 2 + 0.3 * size + em
    sure = contours.opacities(face)
    for number, (part, name, height) in enumerate(LABELS):
        side, words = sides[number % len(sides)], getattr(theme.texts, part)
        index = INDEX[name if (side > 0) != view.mirrored else other_side(name)]
        point = view(face.points[index])
        x, y = middle + side * reach, level + height * max(size, 3.4 * em)
        wide = text_width(words, em, theme.font) + 1.3 * em
        left = x + side * 1.2 * em - wide * (side < 0)
        if not (words and 0 < left < canvas.shape[1] - wide and np.isfinite(point).all()):
            continue
        margin = min(y / em - HEADER, (canvas.shape[0] - y) / em - FOOTER)
        strength = opacity * sure[index] * ease(margin)
        leader = np.array([point, (x, y), (x + side * 1.2 * em, y)])
        stroke(canvas, leader, theme.ink, 0.05 * em, strength * np.array([0.35, 0.9, 0.9]))
        plate(
            canvas,
            (left, y - 0.9 * em, wide, 1.8 * em),
            theme.background,
            0.72 * strength,
            0.9 * em,
        )
        theme.write(canvas, words, (left + wide / 2, y + 0.36 * em), em, strength)


def _free_sides(face: Face, others: list[Face], view: Viewport, em: float) -> list[int]:
    """Of the screen's left (-1) and right (1), those with room for a neighbour's labels too."""
    sides = {-1, 1}
    for other in others:
        across, down = view(centre(other)) - view(centre(face))
        wide, high = np.add(face.box[2:], other.box[2:]) * view.scale / 2
        if abs(across) < wide + BETWEEN * em and abs(down) < high:
            sides.discard(1 if across > 0 else -1)
    return sorted(sides)
