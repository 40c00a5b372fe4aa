"""From the start of a process to its first landmarks, beside a FaceMesh script."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.peer import peer_python
from benchmarks.speed import one_core
from benchmarks.tables import table
from foveate.recordings import DEMO

OURS = """
import sys, cv2
from foveate.pipeline import Tracker
assert Tracker().update(cv2.VideoCapture(sys.argv[1]).read()[1])
"""
PEER = """
import sys, cv2, mediapipe
mesh = mediapipe.solutions.face_mesh.FaceMesh(refine_landmarks=True)
frame = cv2.VideoCapture(sys.argv[1]).read()[1]
assert mesh.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).multi_face_landmarks
"""


def _seconds(python: Path | str, program: str, cache: str) -> float:
    """Both programs keep their bytecode in the cache, however they were installed."""
    caches = {"NUMBA_CACHE_DIR": cache, "PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
    environment, began = os.environ | caches, time.perf_counter()
    command = [python, "-c", program, DEMO]
    subprocess.run(command, check=True, env=environment, stderr=subprocess.DEVNULL)
    return time.perf_counter() - began


def starting() -> str:
    with tempfile.TemporaryDirectory() as cache, one_core():
        _seconds(peer_python(), PEER, cache)
        first = _seconds(sys.executable, OURS, cache)
        turns = [
            (_seconds(sys.executable, OURS, cache), _seconds(peer_python(), PEER, cache))
            for _ in range(7)
        ]
    warm, peer = np.median(turns, axis=0)
    rows = [
        ["foveate, the very first start, which compiles", f"{first:.1f}"],
        ["foveate, with a warm cache", f"{warm:.2f}"],
        ["FaceMesh", f"{peer:.2f}"],
    ]
    return table(["start", "seconds"], rows)
