"""The window. It belongs to the main thread, as macOS requires."""

import os
import sys
from collections.abc import Iterator
from typing import Self

import cv2
import numpy as np

from foveate.config.errors import FoveateError
from foveate.realtime.drawing.paint import Image

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
# Otherwise SDL turns SIGTERM into a request to close the window, which a kiosk ignores.
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
os.environ.setdefault("SDL_VIDEO_MINIMIZE_ON_FOCUS_LOSS", "0")
# Otherwise Windows draws the window small, and stretches it.
os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "foveate")

import pygame

CLOSE = "close"
"""Among the keys: the user asks to close the window."""

_BGRX = (0xFF0000, 0xFF00, 0xFF)
# The most of the desktop that a new window takes, and the width that small frames are raised to.
DESKTOP_SHARE, LEAST_WIDTH = 0.85, 960


def has_display() -> bool:
    """With no display SDL falls back on a driver that shows nothing; a user may also choose one."""
    if sys.platform == "linux" and not os.environ.get("XDG_RUNTIME_DIR"):
        # Then there is no Wayland, and its library would print an error of its own if tried.
        os.environ.setdefault("SDL_VIDEODRIVER", "x11,kmsdrm")
    try:
        pygame.display.init()
    except pygame.error:
        return False
    chosen = os.environ.get("SDL_VIDEODRIVER")
    return bool(chosen) or pygame.display.get_driver() not in ("offscreen", "dummy")


class Window:
    """Shows `canvas`, a BGR picture with as many pixels as the window, and reports keys.

    The screen is kept awake while it is open.
    """

    def __init__(self, title: str, *, kiosk: bool = False) -> None:
        if not has_display():
            raise FoveateError("there is no display to open a window on")
        if pygame.display.get_driver() == "x11":
            # Plain shared memory: no OpenGL, whose swap would hold up the loop.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        pygame.display.set_allow_screensaver(False)
        self._desktop = pygame.display.get_desktop_sizes()[0]
        self._full, self._fitted = kiosk, kiosk
        size = self._desktop if kiosk else self._size_for(16, 9)
        self._window = pygame.Window(
            title, size, resizable=not kiosk, fullscreen_desktop=kiosk, allow_high_dpi=True
        )
        self._windowed = self._window.size, self._window.position
        self._canvas = np.zeros((0, 0, 3), np.uint8)
        pygame.mouse.set_visible(not kiosk)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._window.destroy()
        pygame.display.quit()

    @property
    def canvas(self) -> Image:
        width, height = self._window.get_surface().get_size()
        if self._canvas.shape[:2] != (height, width):
            self._canvas = np.zeros((height, width, 3), np.uint8)
        return self._canvas

    def resize_to(self, frame: Image) -> None:
        """Take the shape of the first frame; after that the size is the user's."""
        if not (self._fitted or self._full):
            self._window.size = self._size_for(frame.shape[1], frame.shape[0])
            self._window.position = pygame.WINDOWPOS_CENTERED
        self._fitted = True

    def toggle_full_screen(self) -> None:
        self._full = not self._full
        if not self._full:
            self._window.set_windowed()
            self._window.size, self._window.position = self._windowed
            return
        self._windowed = self._window.size, self._window.position
        if pygame.display.get_driver() == "x11" and pygame.display.get_num_displays() == 1:
            # A bare X server has no window manager to do this.
            self._window.size, self._window.position = self._desktop, (0, 0)
        self._window.set_fullscreen(desktop=True)

    def present(self) -> None:
        surface = self._window.get_surface()
        height, width = self._canvas.shape[:2]
        native = surface.get_bytesize() == 4 and surface.get_masks()[:3] == _BGRX
        if native and sys.byteorder == "little" and surface.get_size() == (width, height):
            # Unlike a blit, this leaves the GIL to the analysis.
            pixels = np.asarray(surface.get_buffer()).view(np.uint8).reshape(height, -1, 4)
            cv2.cvtColor(self._canvas, cv2.COLOR_BGR2BGRA, pixels[:, :width])
            del pixels
        else:
            surface.blit(pygame.image.frombuffer(self._canvas.data, (width, height), "BGR"))
        self._window.flip()

    def pressed(self) -> Iterator[str]:
        """What was pressed since the last call, such as "h" or "ctrl+shift+q"."""
        for event in pygame.event.get():
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                yield CLOSE
            elif event.type == pygame.KEYDOWN:
                held = (("ctrl+", pygame.KMOD_CTRL), ("shift+", pygame.KMOD_SHIFT))
                yield "".join(name for name, mask in held if event.mod & mask) + _name(event)

    def _size_for(self, width: int, height: int) -> tuple[int, int]:
        room = min(self._desktop[0] / width, self._desktop[1] / height) * DESKTOP_SHARE
        scale = min(max(LEAST_WIDTH / max(width, height), 1), room)
        return max(round(width * scale), 1), max(round(height * scale), 1)


def _name(event: pygame.event.Event) -> str:
    """On a keyboard with no Latin letters, a key goes by its place."""
    if event.key > 127 and pygame.KSCAN_A <= event.scancode <= pygame.KSCAN_Z:
        return chr(ord("a") + event.scancode - pygame.KSCAN_A)
    return pygame.key.name(event.key)
