import os
import shutil
import sys
from pathlib import Path

import cv2  # noqa: F401  OpenCV's windows hang if PyAV was imported first.
import pytest
from hypothesis import settings

from benchmarks import rig

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def need(present, what):
    """Skip a test that lacks something; in CI, where all must be there, fail it."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    need(SHARED.is_dir(), "the data and scorers in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def unprivileged():
    """What to put before a command so that files' modes hold for it, even under root."""
    if sys.platform == "win32":
        pytest.skip("needs POSIX modes")
    if os.geteuid():
        return []
    need(shutil.which("setpriv"), "setpriv")
    return ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]


@pytest.fixture(scope="module")
def screen():
    need(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool")
    with rig.screen() as screen:
        yield screen
