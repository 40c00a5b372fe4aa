"""The three stages, played slowly on a newcomer's face, and the overlay that they settle into."""

import numpy as np

from foveate.pipeline.face import Face
from foveate.realtime.drawing import contours
from foveate.realtime.drawing.attention import annealed, draw_graph
from foveate.realtime.drawing.overlay import draw_contours, draw_irises, eye_distance, line_width
from foveate.realtime.drawing.paint import WHITE, Colour, Image, dots, ellipse, stroke
from foveate.realtime.drawing.viewport import Viewport
from foveate.realtime.kiosk.drawing.attract import Lattice
from foveate.realtime.kiosk.drawing.theme import Theme, ease, em_of
from foveate.realtime.kiosk.visitors import Onlooker, centre, eye_frame

STAGES = ("attention", "verification", "structure")


def draw_attention(
    canvas: Image, face: Face, view: Viewport, lattice: Lattice, theme: Theme, progress: float
) -> None:
    """Saliency glows, and the fixation closes in. `progress` runs a little past 1, to fade."""
    middle, size = view(centre(face)), eye_distance(face) * view.scale
    opacity = ease(progress * 5) * ease((1.25 - progress) * 4)
    distance = np.hypot(*(lattice.points - middle).T) / (size * (4.5 - 2.6 * ease(progress)))
    lattice.draw(canvas, theme, opacity * np.clip(2 - 2 * distance, 0, 1))
    for delay in (0.0, 0.14, 0.28):
        closing = ease((progress - delay) / 0.6)
        radius = size * (4 - 2.6 * closing)
        outline = ellipse(middle, radius, 1.22 * radius)
        stroke(canvas, outline, theme.gaze, 0.11 * em_of(canvas), opacity * closing * (1 - delay))


def draw_verification(
    canvas: Image, onlooker: Onlooker, view: Viewport, colour: Colour, progress: float
) -> None:
    if onlooker.graph is None:
        return
    path, edges = onlooker.graph
    origin, axis = eye_frame(onlooker.face)
    nodes = annealed(path, (progress - 0.12) / 0.7) * axis + origin
    opacity = ease(progress * 6) * ease((1.25 - progress) * 4)
    points = view(np.stack([nodes.real, nodes.imag], axis=1))
    draw_graph(canvas, points, edges, colour, 1.1 * line_width(onlooker.face, view), opacity)


def draw_structure(
    canvas: Image, face: Face, view: Viewport, colour: Colour, progress: float
) -> None:
    """The contours trace themselves; from 1 on, this is the settled overlay."""
    width = 1.25 * line_width(face, view)
    path, sure = contours.curves(face)
    path = view(path)
    if progress >= 1:
        stroke(canvas, path, colour, 4 * width, 0.13 * sure)
        draw_contours(canvas, face, view, colour, width)
    else:
        behind = 1.25 * progress - contours.ALONG
        traced = sure * np.clip(behind * 25, 0, 1)
        stroke(canvas, path, colour, 4 * width, 0.13 * traced)
        stroke(canvas, path, colour, width, traced)
        stroke(canvas, path, WHITE, 1.7 * width, traced * np.clip(1 - behind * 5, 0, 1))
        draw_irises(canvas, face, view, width, ease(4 * progress - 2.5))
    shown = contours.opacities(face) * ease(4 * progress - 3)
    # The lids are too fine for dots.
    shown[36:48] = shown[60:70] = shown[72:] = 0
    dots(canvas, view(face.points), WHITE, 0.85 * width, shown)


def draw_caption(
    canvas: Image, theme: Theme, colour: Colour, progress: float, opacity: float
) -> None:
    """The stages' names over bars that fill, and what the present one does."""
    em, (rows, columns) = em_of(canvas), canvas.shape[:2]
    stage = min(int(progress), len(STAGES) - 1)
    wide = min(13 * em, columns * 0.29)
    for number, name in enumerate(STAGES):
        x, y = columns / 2 + (number - 1) * wide, rows - 2.8 * em
        strength = opacity * (1 if number == stage else 0.45)
        words = getattr(theme.texts, name)
        theme.write(canvas, words, (x, y - 0.9 * em), 1.15 * em, strength, room=wide - em)
        left, length = x - wide / 2 + 0.5 * em, wide - em
        filled = length * min(max(progress - number, 0), 1)
        stroke(canvas, [(left, y), (left + length, y)], theme.ink, 0.14 * em, 0.2 * opacity)
        stroke(canvas, [(left, y), (left + filled, y)], colour, 0.14 * em, opacity)
    within = progress - stage
    strength = opacity * ease(8 * within) * ease(8 * (1 - within))
    detail = getattr(theme.texts, f"{STAGES[stage]}_detail")
    theme.write_above(canvas, detail, rows - 6.8 * em, 2.3 * em, strength)
