"""The cache of machine code, on small kernels in processes of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from foveate import pipeline
from foveate.pipeline.jit.cache import sources_digest
from foveate.pipeline.locks import Locked, locked

KERNELS = """
import numpy as np
from foveate.pipeline.jit import cache as kernel_cache
from foveate.pipeline.jit.compiler import kernel, loop

@loop
def inner(values):
    total = 0.0
    for value in values:
        total += value
    return total

@kernel
def outer(count):
    return 2 * inner(np.arange(count))

def main():
    answer = outer(4)
    kernel_cache.mark_complete()
    print(answer, len(outer.stats.cache_misses), kernel_cache.is_complete())
"""
COMPILED, LOADED = "12.0 1 True", "12.0 0 True"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits and modes")


@pytest.fixture
def start(tmp_path):
    (tmp_path / "small.py").write_text(KERNELS)

    def start(before="", folder=tmp_path, wrapper=(), **variables):
        return subprocess.Popen(
            [*wrapper, sys.executable, "-B", "-c", f"import small\n{before}\nsmall.main()"],
            cwd=folder,
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    return start


def said(process):
    return process.communicate()[0].strip()


@pytest.mark.parametrize(
    "spoil",
    [lambda _: b"", lambda old: old[: len(old) // 2], lambda old: old[:900] + bytes(9) + old[909:]],
    ids=["empty", "cut off", "a hole"],
)
def test_a_damaged_file_is_compiled_again_once(start, tmp_path, spoil):
    assert said(start()) == COMPILED
    for path in tmp_path.glob("cache/*/*.nbc"):
        path.write_bytes(spoil(path.read_bytes()))
    assert [said(start()), said(start())] == [COMPILED, LOADED]


def test_of_processes_that_start_together_one_compiles(start):
    assert sorted(map(said, [start(), start(), start()])) == [LOADED, LOADED, COMPILED]


@posix
def test_on_a_full_disk_it_runs_and_keeps_nothing(start, tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert said(start(full)) == "12.0 1 False"
    assert not list(tmp_path.glob("cache/*/*"))


def test_a_read_only_cache_is_used(start, tmp_path, unprivileged):
    said(start())
    for path in [tmp_path / "cache", *tmp_path.glob("cache/**/*")]:
        path.chmod(0o555)
    assert said(start(wrapper=unprivileged)) == LOADED


def test_a_cache_serves_a_moved_install_but_no_edited_kernel_or_other_processor(start, tmp_path):
    said(start())
    (moved := tmp_path / "moved").mkdir()
    (moved / "small.py").write_text(KERNELS)
    assert said(start(folder=moved)) == LOADED
    (moved / "small.py").write_text(KERNELS.replace("total = 0.0", "total = 1.0"))
    assert said(start(folder=moved)) == "14.0 1 True"
    unmarked = "assert not small.kernel_cache.is_complete()"
    assert said(start(unmarked, NUMBA_CPU_NAME="generic")) == COMPILED


@pytest.mark.parametrize(
    ("edited", "counts"),
    [
        ("landmarks.py", True),
        ("detection.py", True),
        ("jit/simd.py", True),
        ("features/filters.py", True),
        ("tracking/tracker.py", False),
    ],
)
def test_the_folders_name_follows_all_that_kernels_import(tmp_path, edited, counts):
    copy = shutil.copytree(
        Path(pipeline.__file__).parent,
        tmp_path / "pipeline",
        ignore=shutil.ignore_patterns("*.npz", "__pycache__"),
    )
    before = sources_digest(copy)
    with (copy / edited).open("a") as file:
        file.write("EDITED = 1\n")
    assert (sources_digest(copy) != before) == counts


def test_a_first_start_gives_the_same_bits_as_a_later_one(start):
    script = """
import hashlib, numpy as np
from foveate.pipeline.features.windows import as_picture
from foveate.realtime.drawing import paint
from foveate.pipeline.features.labels import WindowSpec, extract_features
image = np.random.default_rng(0).integers(256, size=(90, 90, 3), dtype=np.uint8)
paint.stroke(image, paint.ellipse((45, 45), 30, 20, 0.3), (9, 200, 99), 2.3, 0.7)
view = extract_features(as_picture(image), WindowSpec(16.0, 40, 40, 1.0), 45 + 45j, 30 + 7j)
print(hashlib.sha256(view.responses).hexdigest())
"""
    first, later = (said(start(script)).splitlines() for _ in range(2))
    assert (first[1], later[1]) == (COMPILED, LOADED)
    assert first[0] == later[0]


def test_a_lock_has_one_holder_and_leaves_no_file(tmp_path):
    with locked(tmp_path / "lock"), pytest.raises(Locked), locked(tmp_path / "lock", 0.1):
        pass
    with locked(tmp_path / "lock"):
        pass
    assert not list(tmp_path.iterdir())
