"""Signs of life from an unattended run: a line in the log, and systemd's watchdog."""

import contextlib
import logging
import os
import socket
import time

from foveate.realtime.runner.session import Session

log = logging.getLogger(__name__)

# Seconds between two lines, and between two feedings of the watchdog.
REPORT, FEED = 60.0, 1.0


def notify(message: str) -> None:
    """Tell systemd, if it is listening: see sd_notify(3)."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            line.setblocking(False)
            line.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)


class Health:
    """`beat` is called by the window's loop, so both signs stop when that does."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._began = self._reported = self._fed = time.perf_counter()
        self._analysed_at_report = 0
        self._counts_at_feed = (0, 0)
        notify("READY=1")

    def beat(self) -> None:
        now = time.perf_counter()
        if now - self._fed >= FEED:
            self._fed = now
            self._feed()
        if now - self._reported >= REPORT:
            self._report(now)

    def _feed(self) -> None:
        """A missing camera is no reason to restart; frames that nobody analyses are."""
        counted = self._session.statistics
        captured, analysed = self._counts_at_feed
        self._counts_at_feed = counted.captured, counted.analysed
        if counted.analysed > analysed or counted.captured == captured:
            notify("WATCHDOG=1")

    def _report(self, now: float) -> None:
        counted, source = self._session.statistics, self._session.source
        log.info(
            "health: up %.2f h, %.1f frames a second, %d dropped, %d reconnects,"
            " latency p99 %.1f ms, %s",
            (now - self._began) / 3600,
            (counted.analysed - self._analysed_at_report) / (now - self._reported),
            counted.dropped,
            source.reconnects,
            counted.latency.percentile(99) or 0,
            source.trouble or f"{source.name} is well",
        )
        self._reported, self._analysed_at_report = now, counted.analysed
