"""The overlay: faces drawn on their frame."""

import math
from collections.abc import Iterable
from typing import get_args

import cv2
import numpy as np

from foveate.config.errors import UsageError
from foveate.config.live import PALETTE, Style
from foveate.pipeline.face import Face
from foveate.realtime.drawing import contours
from foveate.realtime.drawing.paint import BLACK, WHITE, Colour, Image, colour_of, dots, stroke
from foveate.realtime.drawing.tag import draw_tag
from foveate.realtime.drawing.viewport import Viewport

STYLES: tuple[Style, ...] = get_args(Style)
COLOURS = tuple(map(colour_of, PALETTE))
# The length of an eye's ray, were it to point sideways, in eye distances.
RAY = 0.9


def draw(frame: np.ndarray, faces: Iterable[Face], style: Style = "signals") -> Image:
    """Draw the faces on the frame itself, and return it.

    Args:
        frame: uint8, BGR or grey.
        style: "signals" (contours, gaze, and a tag with pose, blinks and the other signals),
            "contours", "points" or "none".
    """
    if style not in STYLES:
        raise UsageError(f"the style must be one of {', '.join(STYLES)}, not {style!r}")
    if not (isinstance(frame, np.ndarray) and frame.dtype == np.uint8 and frame.flags.writeable):
        raise UsageError("draw needs a writable NumPy array of uint8")
    if not frame.size or frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,), (4,)):
        raise UsageError(f"draw needs a BGR or grey picture, not the shape {frame.shape}")
    if frame.shape[2:] in ((), (1,)):
        coloured = draw(np.asarray(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR)), faces, style)
        frame[...] = cv2.cvtColor(coloured, cv2.COLOR_BGR2GRAY).reshape(frame.shape)
    else:
        draw_faces(frame, faces, Viewport.whole(frame), style)
    return frame


def draw_faces(canvas: Image, faces: Iterable[Face], view: Viewport, style: Style) -> None:
    if style == "none":
        return
    for face in faces:
        colour = COLOURS[(face.id - 1) % len(COLOURS)]
        width = line_width(face, view)
        if style == "points":
            points, opacity = view(face.points), contours.opacities(face)
            dots(canvas, points, BLACK, width + 1.2, opacity * 0.4)
            dots(canvas, points, colour, width + 0.3, opacity)
            continue
        draw_contours(canvas, face, view, colour, width)
        if style == "signals":
            draw_gaze(canvas, face, view, width)
            draw_tag(canvas, face, view, colour)


def eye_distance(face: Face) -> float:
    """Also for a face that lacks an eye's corners."""
    distance = face.eye_distance
    return distance if distance > 0 else max(1.0, face.box.width / 2.2)


def line_width(face: Face, view: Viewport) -> float:
    return max(math.sqrt(eye_distance(face) * view.scale) / 6, 0.9)


def draw_contours(
    canvas: Image, face: Face, view: Viewport, colour: Colour, width: float, opacity: float = 1.0
) -> None:
    path, sure = contours.curves(face)
    path, sure = view(path), sure * opacity
    # A dark edge keeps a light line legible on light skin.
    stroke(canvas, path, BLACK, width + 1.6, sure * 0.22)
    stroke(canvas, path, colour, width, sure)
    draw_irises(canvas, face, view, width, opacity)
    if np.isnan(face.points).any():
        dots(canvas, view(face.points), colour, width, contours.opacities(face) * opacity)


def draw_irises(canvas: Image, face: Face, view: Viewport, width: float, opacity: float) -> None:
    for side in ("right", "left"):
        if found := contours.iris(face, side):
            rim, sure = found
            stroke(canvas, view(rim), WHITE, width * 0.75, sure * opacity)
            dots(canvas, view(face[f"{side}_iris"]), WHITE, width * 0.7, sure.max() * opacity)


def draw_gaze(canvas: Image, face: Face, view: Viewport, width: float) -> None:
    for eye, name in ((face.right_eye, "right_iris"), (face.left_eye, "left_iris")):
        if eye.gaze is not None:
            yaw, pitch = map(math.radians, eye.gaze)
            heading = np.array([math.sin(yaw) * math.cos(pitch), -math.sin(pitch)])
            ray = view([face[name], face[name] + heading * RAY * eye_distance(face)])
            stroke(canvas, ray, WHITE, width * 0.75, (0.15, 0.9))
