"""The sheet's followed edges and landmarks."""

import numpy as np

from foveate.pipeline.events import EdgeFollowed
from foveate.pipeline.landmarks import CONTOURS
from foveate.realtime.drawing.attention import ACCEPTED, EDGES
from foveate.realtime.drawing.paint import BLACK, Floats, Image, colour_of, dots, stroke
from foveate.realtime.explain.explanation import Explanation
from foveate.realtime.explain.page import COLUMN, PAPER, Page, Panel, Photograph, blank, paste

HEIGHT = 440
COLOURS = {
    "iris": ACCEPTED,
    "lid": EDGES,
    "lip": colour_of("#ff8fc7"),
    "nose": colour_of("#7fb2ff"),
}


def _with_edges(
    traces: list[EdgeFollowed], photograph: Photograph, points: Floats, height: int, width: float
) -> Image:
    canvas, view = photograph.around(points, 1.35, COLUMN, height)
    for trace in traces:
        stroke(canvas, view(trace.points), BLACK, width + 2, 0.3)
        stroke(canvas, view(trace.points), COLOURS[trace.kind], width)
        dots(canvas, view(trace.points), COLOURS[trace.kind], 1.15 * width)
    return canvas


def draw_structure(page: Page, explanation: Explanation, photograph: Photograph) -> None:
    faces, traces = explanation.faces, explanation.all(EdgeFollowed)
    remark = "Find an edge, steer the filter to it, follow it step by step."
    if not explanation.published:
        remark = f"A shape model places the points; edges then measure the eyes. {remark}"
    page.heading("3  Structure", remark)
    if not faces:
        page.text("No landmarks were found.")
        return
    largest, eyes = faces[0], blank(COLUMN, HEIGHT, PAPER)
    for n, side in enumerate(("right", "left")):
        outline = largest.points[list(CONTOURS[f"{side}_eye"].points)]
        close_up = _with_edges(traces, photograph, outline, HEIGHT // 2 - 2, 2.2)
        paste(eyes, close_up, 0, n * (HEIGHT // 2 + 2))
    edges = _with_edges(traces, photograph, largest.points, HEIGHT, 1.4)

    points = np.array([face.points for face in faces])
    landmarks, view = photograph.around(points, 1.35, COLUMN, HEIGHT, grey=False)
    radius = 3.2 if len(faces) == 1 else 1.5
    dots(landmarks, view(points), BLACK, radius + 1.2, 0.6)
    dots(landmarks, view(points), ACCEPTED, radius)
    found = f"{np.isfinite(largest.points[:, 0]).sum()} of {len(largest.points)} points were found"
    whose = "" if len(faces) == 1 else " of the largest face"
    order = "The iris's rim (green), then the lids (amber) towards the corners."
    parts = sorted({trace.kind for trace in traces}, key=list(COLOURS).index)
    page.panels(
        [
            Panel(eyes, f"The eyes{whose}", order if traces else "No edge was followed."),
            Panel(edges, "Edges followed", f"Along: {', '.join(parts) or 'nothing'}."),
            Panel(landmarks, "Landmarks", f"{found}, at a confidence of {largest.confidence:.2f}."),
        ]
    )
