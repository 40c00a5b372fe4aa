"""The kiosk's screen: which scene it shows, and how one gives way to the next."""

import math

import numpy as np

from foveate.realtime.drawing.overlay import eye_distance
from foveate.realtime.drawing.paint import Colour, Image, dots, ellipse, plate, stroke
from foveate.realtime.drawing.saliency import SaliencyMap
from foveate.realtime.drawing.text import width, wrap
from foveate.realtime.drawing.viewport import Viewport
from foveate.realtime.frames import Result
from foveate.realtime.kiosk.drawing import stages
from foveate.realtime.kiosk.drawing.attract import Attract, Lattice
from foveate.realtime.kiosk.drawing.backdrop import Backdrop, Light
from foveate.realtime.kiosk.drawing.cards import Card, draw_cards
from foveate.realtime.kiosk.drawing.framing import Framing
from foveate.realtime.kiosk.drawing.labels import draw_labels
from foveate.realtime.kiosk.drawing.theme import Theme, ease, em_of
from foveate.realtime.kiosk.visitors import Onlooker, Visitors, centre

# Seconds: a change of scene, and the afterglow of a searched tile.
FADE, AFTERGLOW = 0.5, 0.25
# The radius of the light on a visitor, in eye distances, and a strength that lets lines show.
LIGHT, BRIGHTNESS = 3.2, 0.8
SETTLED = len(stages.STAGES)


class Scene:
    """Takes every result through `note`, and draws the last. It runs on the frames' own time."""

    def __init__(self, theme: Theme, mirrored: bool) -> None:
        self._theme, self._mirrored = theme, mirrored
        self.visitors = Visitors(theme.timing, len(theme.visitors))
        self._backdrop, self._attract = Backdrop(theme), Attract(theme)
        self._framing = Framing()
        self._saliency: SaliencyMap | None = None
        self._result: Result | None = None
        self._attracting = 1.0

    def note(self, result: Result, canvas: Image) -> None:
        frame = result.frame
        elapsed = max(frame.time - self._result.frame.time, 0) if self._result else 0
        if self._saliency is None or self._saliency.shape != frame.image.shape[:2]:
            self._saliency = SaliencyMap(frame.image)
        self._saliency.fade(math.exp(-elapsed / AFTERGLOW))
        self._saliency.add(result.events)
        self.visitors.note(result)
        faces = [onlooker.face for onlooker in self.visitors.present(frame.time)]
        self._framing.follow(frame.image, canvas, faces, elapsed)
        change = elapsed / FADE * (-1 if faces else 1)
        self._attracting = min(max(self._attracting + change, 0), 1)
        self._result = result

    def draw(self, canvas: Image) -> None:
        if self._result is None or self._saliency is None:
            return
        image, time = self._result.frame.image, self._result.frame.time
        view = self._framing.view(image, canvas, self._mirrored)
        onlookers = self.visitors.present(time)
        lights = []
        for onlooker in onlookers:
            x, y = view(centre(onlooker.face))
            radius = LIGHT * eye_distance(onlooker.face) * view.scale
            strength = ease(self._age(onlooker, time) / FADE) * self._remaining(onlooker, time)
            lights.append(Light(x, y, radius, BRIGHTNESS * strength))
        self._backdrop.draw(canvas, image, view, lights)

        in_view = [
            each for each in onlookers if each.seen == time and view.shows(centre(each.face))
        ]
        attended = [onlooker for onlooker in in_view if self._progress(onlooker, time) < 1.25]
        if self._attracting or attended:
            lattice = Lattice(self._saliency, view, em_of(canvas))
            if self._attracting:
                self._attract.draw(canvas, image, view, lattice, time, ease(self._attracting))
            for onlooker in attended:
                progress = self._progress(onlooker, time)
                stages.draw_attention(canvas, onlooker.face, view, lattice, self._theme, progress)
        for onlooker in in_view:
            self._draw_visitor(canvas, onlooker, in_view, view, time)
        self._draw_footer(canvas, image, in_view, time)
        self._draw_header(canvas)

    def draw_waiting(self, canvas: Image, reason: str, time: float) -> None:
        """There is no picture. The `reason` is in small print, for the staff."""
        theme, em, (rows, columns) = self._theme, em_of(canvas), canvas.shape[:2]
        canvas[0], canvas[1:] = theme.background, canvas[0]
        middle = (columns / 2, rows / 2 - 4 * em)
        ring = ellipse(middle, 3 * em, angle=time * 2 % math.tau)
        stroke(canvas, ring, theme.gaze, 0.14 * em, np.linspace(0, 1, len(ring)) ** 3)
        dots(canvas, middle, theme.gaze, (0.8 + 0.15 * math.sin(2 * time)) * em)
        theme.write(
            canvas,
            theme.texts.waiting,
            (columns / 2, rows / 2 + 4 * em),
            2.3 * em,
            room=0.9 * columns,
        )
        theme.write_above(canvas, reason, rows - 2 * em, 0.8 * em, 0.45)
        self._draw_header(canvas)

    def _age(self, onlooker: Onlooker, time: float) -> float:
        return time - (onlooker.arrived or 0.0)

    def _progress(self, onlooker: Onlooker, time: float) -> float:
        """In stages since the visitor arrived."""
        stage, age = self._theme.timing.stage, self._age(onlooker, time)
        return age / stage if age < SETTLED * stage else SETTLED + age - SETTLED * stage

    def _remaining(self, onlooker: Onlooker, time: float) -> float:
        """1, and less as a visitor who is out of sight is given up."""
        left = self._theme.timing.linger - (time - onlooker.seen)
        return 1.0 if onlooker.seen == time else ease(left / FADE)

    def _colour(self, onlooker: Onlooker) -> Colour:
        return self._theme.visitors[onlooker.colour]

    def _draw_visitor(
        self,
        canvas: Image,
        onlooker: Onlooker,
        everyone: list[Onlooker],
        view: Viewport,
        time: float,
    ) -> None:
        progress, colour = self._progress(onlooker, time), self._colour(onlooker)
        if 1 <= progress < 2.25:
            stages.draw_verification(canvas, onlooker, view, colour, progress - 1)
        if progress >= 2:
            stages.draw_structure(canvas, onlooker.face, view, colour, progress - 2)
        if progress >= SETTLED:
            others = [each.face for each in everyone if each is not onlooker]
            opacity = ease((progress - SETTLED) / FADE)
            draw_labels(canvas, onlooker.face, others, view, self._theme, opacity)

    def _draw_footer(
        self, canvas: Image, image: Image, onlookers: list[Onlooker], time: float
    ) -> None:
        """The first visitor's stages are explained; from then on, the eyes have the room."""
        if not onlookers:
            return
        if (first := self._progress(onlookers[0], time)) < SETTLED:
            opacity = (1 - ease(2 * self._attracting)) * ease(8 * (SETTLED - first))
            stages.draw_caption(canvas, self._theme, self._colour(onlookers[0]), first, opacity)
            return
        cards = [
            Card(onlooker.face, self._colour(onlooker), ease((progress - SETTLED) / FADE))
            for onlooker in onlookers
            if (progress := self._progress(onlooker, time)) >= SETTLED
        ]
        draw_cards(canvas, image, cards, self._mirrored, self._theme)

    def _draw_header(self, canvas: Image) -> None:
        theme, em, columns = self._theme, em_of(canvas), canvas.shape[1]
        theme.draw_logo(canvas)
        lines = wrap(theme.texts.privacy, round(em), int(columns - 18 * em), theme.font)
        if not lines:
            return
        wide = max(width(line, em, theme.font) for line in lines) + 1.8 * em
        box = columns - 1.4 * em - wide, 1.4 * em, wide, (0.8 + 1.3 * len(lines)) * em
        plate(canvas, box, theme.background, 0.75, 1.05 * em)
        for number, line in enumerate(lines):
            at = columns - 2.3 * em, (2.8 + 1.3 * number) * em
            theme.write(canvas, line, at, em, 0.85, "right")
