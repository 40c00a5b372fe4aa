"""Where the kernels' machine code is kept between runs.

Numba's own cache trusts files that are cut off, takes no lock, refuses a read-only folder, and
notices a change in a kernel's own file only. This one has a file for each kernel and signature,
with a checksum, in a folder that is named after all that the machine code depends on.
"""

import contextlib
import hashlib
import inspect
import os
import pickle
import re
import sys
import threading
import uuid
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, registry, serialize
from platformdirs import user_cache_path

from foveate.pipeline.locks import Locked, locked

LONGEST_COMPILE = 300.0  # Seconds after which a process that holds the lock counts as stopped.
CHECKSUM = hashlib.sha256().digest_size
_IMPORT = re.compile(rb"^\s*from foveate\.([\w.]+) import (\([^)]*|.*)", re.MULTILINE)
_DEFINES_KERNELS = re.compile(rb"^@(kernel|loop)\b", re.MULTILINE)

compiling = threading.Event()
"""Set whenever this process has to compile a kernel, or to wait for another that does."""
_unsaved = threading.Event()


def sources_digest(package: Path) -> str:
    """Of the modules in `package` that define kernels, and all of foveate that they import."""
    sources = {path: path.read_bytes() for path in package.rglob("*.py")}
    waiting = [path for path, source in sources.items() if _DEFINES_KERNELS.search(source)]
    reached: dict[Path, bytes] = {}
    while waiting:
        if (path := waiting.pop()) not in reached and path.is_file():
            reached[path] = source = sources.get(path) or path.read_bytes()
            for module, names in _IMPORT.findall(source):
                place = package.parent.joinpath(*module.decode().split("."))
                below = ["__init__", *re.findall(r"\w+", names.decode(errors="replace"))]
                waiting += [place.with_suffix(".py"), *(place / f"{name}.py" for name in below)]
    return hashlib.sha256(b"\0".join(sorted(reached.values()))).hexdigest()


# Taken now, since a file that is edited later is not the code that runs.
_SOURCES = sources_digest(Path(__file__).parents[1])


@cache
def folder() -> Path:
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    processor = registry.cpu_target.target_context.codegen().magic_tuple()
    options = numba.config.BOUNDSCHECK, str(numba.config.OPT)
    name = hashlib.sha256(repr((_SOURCES, versions, processor, options)).encode()).hexdigest()
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("foveate", appauthor=False)
    return Path(root, name[:16]).absolute()


def is_complete() -> bool:
    """Whether `warm_up` has kept all its kernels here."""
    return os.path.exists(folder() / "complete")  # noqa: PTH110  It never raises.


def mark_complete() -> None:
    if not (_unsaved.is_set() or is_complete()):
        with contextlib.suppress(OSError):
            (folder() / "complete").touch()


@cache
def _own_source(path: str) -> bytes:
    """A kernel outside the pipeline, such as one that draws, has no part in the folder's name."""
    return hashlib.sha256(Path(path).read_bytes()).digest()


class KernelCache(caching.NullCache):
    """What a Numba dispatcher loads from and saves to. It never fails: at worst, it misses."""

    _holding = False  # Numba's compiler lock guards it.

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__name__}".removeprefix("foveate.")
        self._source = _own_source(inspect.getfile(function))

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        if (stored := self._read(signature)) is None:
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(stored))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # It holds addresses of this process.
            return
        stored, path = serialize.dumps(compiled._reduce()), self._path(signature)
        partial = path.with_suffix(f".{uuid.uuid4().hex[:8]}.partial")
        try:
            partial.write_bytes(hashlib.sha256(stored).digest() + stored)
            partial.replace(path)
        except OSError:
            _unsaved.set()
            with contextlib.suppress(OSError):
                partial.unlink()

    @contextlib.contextmanager
    def turn(self, signature: Any) -> Iterator[None]:
        """If the kernel has to be compiled, wait for any other process that is compiling."""
        with contextlib.ExitStack() as stack:
            if not KernelCache._holding and self._read(signature) is None:
                compiling.set()
                with contextlib.suppress(OSError):
                    folder().mkdir(parents=True, exist_ok=True)
                with contextlib.suppress(Locked):
                    stack.enter_context(locked(folder() / "compiling.lock", LONGEST_COMPILE))
                KernelCache._holding = True
                stack.callback(setattr, KernelCache, "_holding", False)
            yield

    def _path(self, signature: Any) -> Path:
        key = hashlib.sha256(self._source + _spelled(signature).encode()).hexdigest()
        return folder() / f"{self._name}-{key[:16]}.nbc"

    def _read(self, signature: Any) -> bytes | None:
        try:
            content = self._path(signature).read_bytes()
        except OSError:
            return None
        stored = content[CHECKSUM:]
        return stored if hashlib.sha256(stored).digest() == content[:CHECKSUM] else None


def _spelled(kind: Any) -> str:
    """Numba's name for a named tuple leaves out its module and its fields' names."""
    if isinstance(kind, tuple | list):
        return ", ".join(map(_spelled, kind))
    if isinstance(kind, numba.types.BaseNamedTuple):
        return f"{kind.instance_class}{kind.fields}({_spelled(kind.types)})"
    return str(kind)
