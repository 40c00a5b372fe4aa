"""MediaPipe FaceMesh, in an environment of its own: its dependencies clash with foveate's."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from foveate.config.errors import FoveateError

HOME = Path(__file__).parents[1] / ".venv-peer"
MEDIAPIPE = "mediapipe==0.10.21"
NEEDS = (
    *("numpy<2", "protobuf<5", "absl-py", "attrs", "flatbuffers", "matplotlib"),
    *("opencv-contrib-python<4.12", "sounddevice", "sentencepiece"),
)


class NoPeer(FoveateError):
    """FaceMesh cannot be installed or run here."""


def peer_python() -> Path:
    """The interpreter that can import FaceMesh; uv installs it on the first call."""
    python = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (HOME / "complete").exists():
        print(f"Installing FaceMesh into {HOME}", file=sys.stderr)
        install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", str(python)]
        create = ["uv", "venv", "--quiet", "--clear", "--python", "3.11", str(HOME)]
        try:
            for command in (create, [*install, "--no-deps", MEDIAPIPE], [*install, *NEEDS]):
                subprocess.run(command, check=True)
        except (OSError, subprocess.CalledProcessError):
            raise NoPeer(f"uv is not there, or could not install {MEDIAPIPE}") from None
        (HOME / "complete").touch()
    return python


def ask_facemesh(*request: object) -> Any:
    """Call a function of `facemesh.py`, by its name and arguments. It inherits a pinned core."""
    # -P keeps this folder off the path, where its modules would hide others of the same name.
    command = [str(peer_python()), "-P", str(Path(__file__).with_name("facemesh.py"))]
    done = subprocess.run(command, input=json.dumps(request), capture_output=True, text=True)
    if done.returncode:
        raise NoPeer(f"FaceMesh failed: {done.stderr.strip().splitlines()[-1]}")
    return json.loads(done.stdout)
