"""The kiosk's loop."""

import time
from typing import Any

from foveate.realtime.kiosk.drawing.scene import Scene
from foveate.realtime.kiosk.drawing.theme import Theme
from foveate.realtime.kiosk.health import Health
from foveate.realtime.outputs.window import Window
from foveate.realtime.runner.session import Session

QUIT = "ctrl+shift+q"
# Seconds: the longest wait for a frame, and the gap that passes without a word on the screen.
PATIENCE, GRACE = 0.05, 1.5


class Kiosk:
    def __init__(self, window: Window, session: Session, theme: Theme, mirror: bool | None) -> None:
        self._window, self._session = window, session
        self.scene = Scene(theme, session.source.kind != "file" if mirror is None else mirror)
        self._health = Health(session)
        self._last_frame: float | None = None
        session.analysis.observed = True

    def summary(self) -> dict[str, Any]:
        return self._session.summary() | {"visitors": self.scene.visitors.greeted}

    def step(self) -> bool:
        """Show the next result. False once the chord was pressed."""
        results = self._session.results(PATIENCE)
        if QUIT in self._window.pressed():
            return False
        canvas, now = self._window.canvas, time.perf_counter()
        trouble = self._session.source.trouble
        if results:
            self._last_frame = now
            for result in results:
                self.scene.note(result, canvas)
            self.scene.draw(canvas)
        elif self._last_frame is None or (trouble and now - self._last_frame > GRACE):
            self.scene.draw_waiting(canvas, trouble or "", now)
        self._window.present()
        self._health.beat()
        return True
