"""The kiosk's settings, checked and made ready to draw with."""

from pathlib import Path

import cv2
import numpy as np
from msgspec import structs
from PIL import Image as Pillow
from PIL import ImageOps

from foveate.config.errors import UsageError
from foveate.config.live import KioskSettings
from foveate.realtime.drawing import text
from foveate.realtime.drawing.paint import Colour, Image, colour_of

LARGEST_LOGO = 1024


def em_of(canvas: Image) -> float:
    """The unit of all sizes, so that the layout holds on any screen."""
    return min(canvas.shape[:2]) / 45


def ease(progress: float) -> float:
    """From 0 to 1, starting and ending gently."""
    progress = min(max(progress, 0), 1)
    return progress * progress * (3 - 2 * progress)


class Theme:
    """Raises `UsageError` for a font or a logo that cannot be read, and for a missing letter."""

    def __init__(self, settings: KioskSettings) -> None:
        self.texts, self.timing = settings.texts, settings.timing
        self.font = settings.font or text.INTER
        colours = settings.colours
        self.background, self.room = colour_of(colours.background), colour_of(colours.room)
        self.ink, self.gaze = colour_of(colours.text), colour_of(colours.gaze)
        self.visitors = tuple(map(colour_of, colours.visitors))
        for name, words in structs.asdict(self.texts).items():
            text.check(words, self.font, f"kiosk.texts.{name}")
        self._logo = _read_logo(settings.logo) if settings.logo else None
        self._scaled_logo: Image | None = None

    def write(
        self,
        canvas: Image,
        words: str,
        at: tuple[float, float],
        size: float,
        opacity: float = 1.0,
        align: text.Align = "centre",
        colour: Colour | None = None,
        room: float = np.inf,
    ) -> None:
        """One line, made smaller if it is wider than `room`."""
        if (wide := text.width(words, size, self.font)) > room:
            size = int(size * room / wide)
        text.write(canvas, words, *at, size, colour or self.ink, opacity, align, self.font)

    def write_above(
        self, canvas: Image, words: str, baseline: float, size: float, opacity: float
    ) -> float:
        """A centred paragraph that ends on `baseline`. Returns the baseline of a line above it."""
        columns = canvas.shape[1]
        for line in reversed(text.wrap(words, round(size), int(columns * 0.86), self.font)):
            self.write(canvas, line, (columns / 2, baseline), size, opacity)
            baseline -= 1.22 * size
        return baseline

    def draw_logo(self, canvas: Image) -> None:
        if self._logo is None:
            return
        em = em_of(canvas)
        scale = min(3.6 * em / self._logo.shape[0], 12 * em / self._logo.shape[1])
        height, width = (max(int(side * scale), 1) for side in self._logo.shape[:2])
        if self._scaled_logo is None or self._scaled_logo.shape[:2] != (height, width):
            scaled = cv2.resize(self._logo, (width, height), interpolation=cv2.INTER_AREA)
            self._scaled_logo = np.asarray(scaled)
        logo, margin = self._scaled_logo, int(1.6 * em)
        below = canvas[margin : margin + height, margin : margin + width]
        below[...] = (below * (1 - logo[..., 3:] / np.float32(255)) + logo[..., 2::-1]).clip(0, 255)


def _read_logo(name: str) -> Image:
    """As premultiplied RGBA."""
    try:
        with Pillow.open(Path(name).expanduser()) as file:
            logo = ImageOps.exif_transpose(file).convert("RGBA")
    except (OSError, Pillow.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or "it is no picture such as a PNG or a JPEG"
        raise UsageError(f"kiosk.logo: cannot read {name}: {reason}") from None
    logo.thumbnail((LARGEST_LOGO, LARGEST_LOGO))
    return np.array(logo.convert("RGBa"))
