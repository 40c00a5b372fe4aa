"""Real parts for the live benchmark and tests: the command, an X server and an RTSP server."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from Xlib import X, display, protocol  # type: ignore[import-untyped]

Value = TypeVar("Value")

COMMAND = [sys.executable, "-c", "from foveate.realtime.cli import main; main()"]
USER, PASSWORD = "admin", "s3cr@t!word"
STARTING = 300  # Seconds for a command to start, should it have to compile on a loaded machine.


def until(condition: Callable[[], Value], seconds: float = 30) -> Value:
    """The first true value of `condition()`. The limit is generous, for a loaded machine."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s in vain")
        time.sleep(0.02)
    return value


@contextlib.contextmanager
def running(command: Iterable[object], **options: Any) -> Iterator[Any]:
    with subprocess.Popen([str(part) for part in command], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def command(*arguments: object, **options: Any) -> contextlib.AbstractContextManager[Any]:
    """`foveate` as a process of its own, with no display unless `env` gives one."""
    options = {"env": headless(), "stderr": subprocess.PIPE, "text": True} | options
    return running([*COMMAND, *arguments], **options)


def headless() -> dict[str, str]:
    shown = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR", "NOTIFY_SOCKET")
    return {name: value for name, value in os.environ.items() if name not in shown}


class Screen:
    """An Xvfb server, with real key presses and screenshots."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.env = headless() | {"DISPLAY": name}

    def xdotool(self, *arguments: object) -> str:
        words = ["xdotool", *map(str, arguments)]
        return subprocess.run(words, env=self.env, capture_output=True, text=True).stdout

    def window(self) -> int:
        """Waits for it as long as a first start may take."""
        found = until(lambda: self.xdotool("search", "--onlyvisible", "foveate"), STARTING)
        return int(found.split()[-1])

    def press(self, *keys: str) -> None:
        # With no window manager, nobody else gives a window the keyboard.
        self.xdotool("windowfocus", "--sync", self.window(), "key", "--delay", 60, *keys)

    def shot(self) -> NDArray[np.uint8]:
        with contextlib.closing(display.Display(self.name)) as server:
            window = server.create_resource_object("window", self.window())
            size = window.get_geometry()
            width, height = server.screen().width_in_pixels, server.screen().height_in_pixels
            pixels = server.screen().root.get_image(0, 0, width, height, X.ZPixmap, 2**32 - 1).data
        whole = np.frombuffer(pixels, np.uint8).reshape(height, width, 4)
        return whole[size.y : size.y + size.height, size.x : size.x + size.width, :3].copy()

    def click_close(self) -> None:
        """Send what a window manager sends for the close button."""
        with contextlib.closing(display.Display(self.name)) as server:
            window = server.create_resource_object("window", self.window())
            kind, delete = map(server.intern_atom, ("WM_PROTOCOLS", "WM_DELETE_WINDOW"))
            data = (32, [delete, 0, 0, 0, 0])
            window.send_event(
                protocol.event.ClientMessage(window=window, client_type=kind, data=data)
            )
            server.sync()


@contextlib.contextmanager
def screen(width: int = 1280, height: int = 800) -> Iterator[Screen]:
    options = f"-displayfd 1 -screen 0 {width}x{height}x24 -nolisten tcp -noreset".split()
    with running(["Xvfb", *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield Screen(f":{int(server.stdout.readline())}")
        finally:
            server.terminate()
            server.wait()


class RtspServer:
    """mediamtx, with RTSP over TCP alone and a password for readers, fed by ffmpeg."""

    def __init__(self, folder: Path, video: Path, keys: Sequence[Path] = ()) -> None:
        """With `keys`, a certificate and its key, readers come over TLS."""
        with (
            socket.create_server(("127.0.0.1", 0)) as one,
            socket.create_server(("127.0.0.1", 0)) as two,
        ):
            self._port, secure = one.getsockname()[1], two.getsockname()[1]
        self.address = f"127.0.0.1:{self._port}/room"
        self.shown = f"rtsps://127.0.0.1:{secure}" if keys else f"rtsp://127.0.0.1:{self._port}"
        self.url = self.shown.replace("//", f"//{USER}:{PASSWORD}@") + "/room"
        tls = f"rtspEncryption: optional\nrtspsAddress: 127.0.0.1:{secure}\n" if keys else ""
        tls += "".join(
            f"rtspServer{n}: {path}\n" for n, path in zip(("Cert", "Key"), keys, strict=False)
        )
        self._folder, self._video = folder, video
        self._processes = contextlib.ExitStack()
        (folder / "mediamtx.yml").write_text(
            f"logLevel: error\nrtspAddress: 127.0.0.1:{self._port}\nrtspTransports: [tcp]\n"
            + "".join(f"{other}: false\n" for other in ("rtmp", "hls", "webrtc", "srt"))
            + "authInternalUsers:\n"
            + "- {user: any, permissions: [{action: publish}]}\n"
            + f"- {{user: {USER}, pass: '{PASSWORD}', permissions: [{{action: read}}]}}\n"
            + tls
            + "paths: {room: {}}\n"
        )

    def start(self) -> None:
        self.process = self._processes.enter_context(running(["mediamtx"], cwd=self._folder))
        until(self._listens)
        feed = ["ffmpeg", "-nostdin", "-v", "quiet", "-re", "-stream_loop", -1, "-i", self._video]
        feed += ["-c", "copy", "-progress", "-", "-stats_period", 0.1, "-rtsp_transport", "tcp"]
        feed += ["-f", "rtsp", f"rtsp://{self.address}"]
        self._processes.enter_context(running(feed, stdout=subprocess.PIPE)).stdout.readline()

    def kill(self) -> None:
        self._processes.close()

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0
