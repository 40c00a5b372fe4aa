"""The live window: the newest result, and the keys that change how it is shown."""

import logging
import time

from foveate.config.errors import FoveateError
from foveate.config.live import LiveSettings
from foveate.pipeline.budget import WorkBudget
from foveate.realtime.drawing import panels
from foveate.realtime.drawing.attention import AttentionView
from foveate.realtime.drawing.overlay import STYLES, draw_faces
from foveate.realtime.drawing.paint import Image
from foveate.realtime.drawing.viewport import Viewport
from foveate.realtime.frames import Result
from foveate.realtime.outputs.window import CLOSE, Window
from foveate.realtime.runner.session import Session
from foveate.realtime.viewer.recording import RecordButton
from foveate.realtime.viewer.snapshots import save_snapshot

log = logging.getLogger(__name__)

KEYS = (
    ("overlay style", "o"),
    ("attention view", "a"),
    ("rate and times", "p"),
    ("pause", "space"),
    ("snapshot", "s"),
    ("record", "r"),
    ("full screen", "f"),
    ("these keys", "h"),
    ("quit", "q, Esc"),
)
# Seconds: the longest wait for a frame, the life of a notice, the time between a panel's figures.
PATIENCE, NOTICE, PANEL = 0.05, 3.0, 0.5


class Viewer:
    def __init__(
        self, window: Window, session: Session, settings: LiveSettings, recorder: RecordButton
    ) -> None:
        self._window, self._session, self._recorder = window, session, recorder
        self._mirror = (
            session.source.kind == "camera" if settings.mirror is None else settings.mirror
        )
        self._shown: Result | None = None
        self._attention: AttentionView | None = None
        self._figures: Figures | None = None
        self._help = False
        self._notice, self._notice_ends = "h shows the keys", time.perf_counter() + NOTICE

    def step(self) -> bool:
        """Show the next result and obey the keys. False once the user has quit."""
        results = self._session.results(PATIENCE)
        for key in self._window.pressed():
            if key in ("q", "escape", "ctrl+c", CLOSE):
                return False
            self._obey(key.removeprefix("shift+"))
        if results and not self._session.source.paused:
            self._shown = results[-1]
            self._window.resize_to(self._shown.frame.image)
            if self._attention:
                for result in results:
                    self._attention.note(result)
        canvas = self._window.canvas
        self._draw_picture(canvas)
        self._draw_words(canvas)
        self._window.present()
        return True

    def _obey(self, key: str) -> None:
        match key:
            case "o":
                self._recorder.style = STYLES[
                    (STYLES.index(self._recorder.style) + 1) % len(STYLES)
                ]
                self._tell(f"overlay: {self._recorder.style}")
            case "a":
                self._attention = None if self._attention else AttentionView()
            case "p":
                self._figures = None if self._figures else Figures(self._session)
            case "space":
                self._session.source.paused ^= True
            case "s":
                self._report(self._snapshot())
            case "r":
                self._report(self._recorder.press())
            case "f":
                self._window.toggle_full_screen()
            case "h":
                self._help ^= True
        self._session.analysis.observed = bool(self._attention or self._figures)

    def _snapshot(self) -> str:
        if self._shown is None:
            return "there is no picture yet"
        picture = self._shown.frame.image.copy()
        self._draw_result(picture, self._shown, Viewport.whole(picture))
        try:
            return f"saved {save_snapshot(picture)}"
        except FoveateError as error:
            return str(error)

    def _tell(self, notice: str) -> None:
        self._notice, self._notice_ends = notice, time.perf_counter() + NOTICE

    def _report(self, notice: str) -> None:
        log.info("%s", notice)
        self._tell(notice)

    def _draw_picture(self, canvas: Image) -> None:
        if self._shown is None:
            canvas.fill(0)
            return
        view = Viewport.fitting(self._shown.frame.image, canvas, self._mirror)
        view.show(self._shown.frame.image, canvas)
        if self._session.source.trouble:
            canvas >>= 2
        else:
            self._draw_result(canvas, self._shown, view)

    def _draw_result(self, canvas: Image, result: Result, view: Viewport) -> None:
        if self._attention:
            self._attention.draw(canvas, result, view)
        else:
            draw_faces(canvas, result.faces, view, self._recorder.style)

    def _draw_words(self, canvas: Image) -> None:
        source = self._session.source
        if self._figures:
            panels.draw_table(canvas, self._figures.rows())
        if self._help:
            panels.draw_table(canvas, KEYS, right=True)
        if self._recorder.recording:
            panels.draw_recording(canvas)
        if trouble := source.trouble:
            panels.draw_notice(canvas, f"{trouble}\nTrying again…", urgent=True)
        if time.perf_counter() < self._notice_ends:
            panels.draw_notice(canvas, self._notice)
        elif source.paused:
            panels.draw_notice(canvas, "paused: space goes on")


class Figures:
    """The panel's rows, renewed slowly enough to be read."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._since, self._analysed = time.perf_counter(), session.statistics.analysed
        self._rows = self._measure(1 / session.analysis.budget.interval)

    def rows(self) -> list[tuple[str, str]]:
        now, analysed = time.perf_counter(), self._session.statistics.analysed
        if now - self._since > PANEL:
            self._rows = self._measure((analysed - self._analysed) / (now - self._since))
            self._since, self._analysed = now, analysed
        return self._rows

    def _measure(self, rate: float) -> list[tuple[str, str]]:
        counted, analysis = self._session.statistics, self._session.analysis
        return [
            ("frames a second", f"{rate:.0f}"),
            ("dropped", str(counted.dropped)),
            ("latency", _ms(counted.last_latency)),
            *((f"   {name}", _ms(seconds)) for name, seconds in analysis.stage_seconds.items()),
            ("budget", _ms(analysis.budget.seconds)),
            ("given up", _given_up(analysis.budget.work)),
        ]


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:.2f} ms"


def _given_up(work: WorkBudget) -> str:
    if work.faces is not None:
        return "faces in turn"
    if not work.fine:
        return "fine windows"
    if work.annealing < 1:
        return "annealing"
    return "search" if work.search < 1 else "nothing"
