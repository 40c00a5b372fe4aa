"""The stages at work, drawn from their events: saliency, fixations, graphs and followed edges."""

import math
from collections import deque

import cv2
import numpy as np

from foveate.pipeline.events import EdgeFollowed, Ellipse, Fixated, GraphMatched, Judged
from foveate.realtime.drawing.paint import WHITE, Colour, Floats, Image, dots, ellipse, stroke
from foveate.realtime.drawing.saliency import SaliencyMap
from foveate.realtime.drawing.text import write
from foveate.realtime.drawing.viewport import Viewport
from foveate.realtime.frames import Result

ACCEPTED: Colour = (212, 234, 94)
REFUSED: Colour = (133, 113, 251)
EDGES: Colour = (97, 200, 255)
# A fixation lasts a fraction of a millisecond; it is replayed over this many seconds.
REPLAY = 1.2
# Refusals come dozens a second. One is replayed every so many seconds, so that it can be followed.
BETWEEN_REFUSALS = 0.3
MOST_REPLAYED = 12


def draw_heat(canvas: Image, saliency: SaliencyMap, view: Viewport) -> None:
    """Turn the picture dark and grey, and lay saliency over it as a heat map."""
    size = view.area[2] // 4 + 1, view.area[3] // 4 + 1
    heat = saliency.through(view, np.asarray(cv2.GaussianBlur(saliency.heat(), (0, 0), 1.2)), size)
    colours = cv2.applyColorMap(cv2.convertScaleAbs(heat, alpha=255), cv2.COLORMAP_INFERNO)
    area = view.on(canvas)
    grey = cv2.cvtColor(cv2.cvtColor(area, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    cv2.addWeighted(grey, 0.42, cv2.resize(colours, view.area[2:]), 0.5, 0, area)


def draw_fixation(
    canvas: Image, region: Ellipse, view: Viewport, colour: Colour, width: float, opacity: float = 1
) -> None:
    outline = ellipse((region.x, region.y), region.major, region.minor, region.angle)
    stroke(canvas, view(outline), colour, width, opacity)


def annealed(path: Floats, progress: float) -> Floats:
    """A graph's nodes from its rigid start, at 0, to the end of annealing, at 1."""
    moment = min(max(progress, 0), 1) * (len(path) - 1)
    before, after = path[int(moment)], path[min(int(moment) + 1, len(path) - 1)]
    return before + (after - before) * (moment % 1)


def draw_graph(
    canvas: Image,
    nodes: Floats,
    edges: np.ndarray,
    colour: Colour,
    width: float,
    opacity: float = 1,
) -> None:
    """`nodes` are in pixels of the canvas."""
    path = np.full((len(edges), 3, 2), np.nan, np.float32)
    path[:, :2] = nodes[edges]
    stroke(canvas, path, colour, width, 0.8 * opacity)
    dots(canvas, nodes, colour, 2.6 * width, opacity)
    dots(canvas, nodes, WHITE, 1.4 * width, opacity)


class AttentionView:
    """Remembers what the stages did over the last frames, and draws it."""

    def __init__(self) -> None:
        self._saliency: SaliencyMap | None = None
        self._replays: deque[tuple[float, Fixated, GraphMatched | None, bool]] = deque(
            maxlen=MOST_REPLAYED
        )
        self._last_refusal = -math.inf

    def note(self, result: Result) -> None:
        frame, events = result.frame, result.events
        if self._saliency is None or self._saliency.shape != frame.image.shape[:2]:
            self._saliency = SaliencyMap(frame.image)
        self._saliency.add(events)
        graphs = {e.fixation: e for e in events if isinstance(e, GraphMatched) and e.kind == "face"}
        faces = {e.fixation for e in events if isinstance(e, Judged) and e.refused_by is None}
        for event in events:
            if not isinstance(event, Fixated):
                continue
            if not (is_face := event.number in faces):
                if frame.time - self._last_refusal < BETWEEN_REFUSALS:
                    continue
                self._last_refusal = frame.time
            self._replays.append((frame.time, event, graphs.get(event.number), is_face))

    def draw(self, canvas: Image, result: Result, view: Viewport) -> None:
        if self._saliency is None:
            return
        draw_heat(canvas, self._saliency, view)
        width = max(min(view.area[2:]) / 600, 1)
        for began, fixation, graph, is_face in self._replays:
            if 0 <= (age := (result.frame.time - began) / REPLAY) < 1:
                colour, opacity = ACCEPTED if is_face else REFUSED, min(3 * (1 - age), 1)
                region = fixation.ellipse
                draw_fixation(canvas, region, view, colour, 1.5 * width, opacity)
                x, y = view((region.x, region.y - max(region.major, region.minor)))
                label = f"{fixation.saliency:.2f}"
                write(canvas, label, x, y - 5 * width, 11 * width, colour, opacity, "centre")
                if graph is not None:
                    nodes = view(annealed(graph.path, 1.5 * age))
                    draw_graph(canvas, nodes, graph.edges, colour, 0.7 * width, opacity)
        for event in result.events:
            if isinstance(event, GraphMatched) and event.fixation == 0:
                colour = ACCEPTED if event.accepted else REFUSED
                thickness = width if event.kind == "face" else 0.5 * width
                draw_graph(canvas, view(event.path[-1]), event.edges, colour, thickness)
            elif isinstance(event, EdgeFollowed):
                dots(canvas, view(event.points), EDGES, 0.9 * width)
