"""With nobody there: the machine's gaze wanders over the room, under an invitation."""

from collections import deque

import cv2
import numpy as np

from foveate.realtime.drawing.paint import Floats, Image, dots, ellipse, stroke
from foveate.realtime.drawing.saliency import SaliencyMap
from foveate.realtime.drawing.viewport import Viewport
from foveate.realtime.kiosk.drawing.backdrop import magnified, show_lens
from foveate.realtime.kiosk.drawing.theme import Theme, ease, em_of

# In ems: the lens's radius, the spacing of the dots, and the band kept clear for the invitation.
LENS, SPACING, WORDS = 5.2, 0.8, 13
MAGNIFICATION = 1.35
SACCADE = 0.35
TRAIL = 7
# The radii of the dots in ems, from the least salient to the most.
RADII = (0.05, 0.085, 0.13, 0.185, 0.25)


class Lattice:
    """Saliency at evenly spaced points of the canvas, from 0 to 1 as this room goes."""

    def __init__(self, saliency: SaliencyMap, view: Viewport, em: float) -> None:
        width, height = view.area[2:]
        size = max(round(width / (SPACING * em)), 1), max(round(height / (SPACING * em)), 1)
        odds = np.asarray(cv2.GaussianBlur(saliency.odds(), (0, 0), 1.0), np.float32)
        heat = saliency.through(view, odds, size).ravel()
        ranked = np.sort(heat)
        low, high = ranked[len(ranked) // 2], ranked[-1 - len(ranked) // 200]
        self.heat = np.clip((heat - low) / max(high - low, 0.5), 0, 1)
        self.searched = saliency.through(view, saliency.searched, size).ravel()
        row, column = np.divmod(np.arange(heat.size), size[0])
        self.points = (np.stack([column, row], axis=1) + 0.5) * np.divide((width, height), size)

    def draw(self, canvas: Image, theme: Theme, opacity: Floats) -> None:
        em = em_of(canvas)
        dots(canvas, self.points, theme.ink, RADII[0] * em, opacity * (0.07 + 0.2 * self.searched))
        grade = (self.heat**1.5 * (len(RADII) - 0.01)).astype(int)
        for number, radius in enumerate(RADII[1:], 1):
            chosen = grade == number
            strength = (opacity * self.heat)[chosen]
            dots(canvas, self.points[chosen], theme.gaze, radius * em, 0.9 * strength)


class Attract:
    """The gaze goes to the most salient place that it has not just been to.

    Of places that are alike, it prefers one where the tracker is searching at that moment.
    """

    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self._random = np.random.default_rng(0)
        self._trail: deque[Floats] = deque(maxlen=TRAIL)
        self._since = -np.inf

    def draw(
        self,
        canvas: Image,
        frame: Image,
        view: Viewport,
        lattice: Lattice,
        time: float,
        opacity: float,
    ) -> None:
        theme, em, rows = self._theme, em_of(canvas), canvas.shape[0]
        size = np.array(canvas.shape[1::-1])
        if time - self._since >= theme.timing.fixation:
            self._trail.append(self._choose(lattice, size, em) / size)
            self._since = time
        trail = np.array(self._trail) * size
        flight = ease((time - self._since) / min(SACCADE, theme.timing.fixation / 2))
        if len(trail) > 1:
            trail[-1] = trail[-2] + (trail[-1] - trail[-2]) * flight

        heights = lattice.points[:, 1] / em
        clear = np.clip((rows / em - heights - WORDS + 4) / 6, 0, 1) * np.clip(
            heights / 3 - 1, 0, 1
        )
        lattice.draw(canvas, theme, opacity * clear)
        fading = np.clip((np.arange(TRAIL)[-len(trail) :] + 1 - flight) / TRAIL, 0, 1) * opacity
        stroke(canvas, trail, theme.ink, 0.06 * em, 0.7 * fading)
        for place, strength in zip(trail[:-1], fading, strict=False):
            stroke(canvas, ellipse(place, 0.75 * em), theme.ink, 0.06 * em, strength)
        dots(canvas, trail[:-1], theme.ink, 0.2 * em, fading[:-1])
        dwelt = (time - self._since) / theme.timing.fixation
        self._draw_lens(canvas, frame, view, trail[-1], dwelt, opacity)

        baseline = theme.write_above(
            canvas, theme.texts.invitation, rows - 3.6 * em, 1.6 * em, 0.75 * opacity
        )
        theme.write_above(canvas, theme.texts.title, baseline - 1.3 * em, 3.5 * em, opacity)

    def _choose(self, lattice: Lattice, size: np.ndarray, em: float) -> Floats:
        points, margin = lattice.points, (LENS + 1.5) * em
        appeal = lattice.heat + 0.15 * lattice.searched + 0.2 * self._random.random(len(points))
        for place in self._trail:
            distance = np.hypot(*(points - place * size).T) / (1.6 * LENS * em)
            appeal -= 1.5 * np.exp(-(distance**2))
        low, high = (margin, margin + 2 * em), size - (margin, margin + (WORDS - 2) * em)
        appeal[((points < low) | (points > high)).any(axis=1)] -= 100
        return points[appeal.argmax()]

    def _draw_lens(
        self, canvas: Image, frame: Image, view: Viewport, at: Floats, dwelt: float, opacity: float
    ) -> None:
        theme, em = self._theme, em_of(canvas)
        radius = LENS * em
        reach = radius / view.scale / MAGNIFICATION
        patch, _ = magnified(frame, view.back(at), reach, max(round(2 * radius), 1), view.mirrored)
        at = show_lens(canvas, patch, at[0], at[1], opacity)
        stroke(canvas, ellipse(at, radius), theme.gaze, 0.12 * em, opacity)
        outer = ellipse(at, radius + 0.55 * em, angle=-np.pi / 2)
        scheduler = np.clip((dwelt - np.linspace(0, 1, len(outer))) * 30, 0, 1)
        stroke(canvas, outer, theme.gaze, 0.09 * em, opacity * (0.2 + 0.8 * scheduler))
