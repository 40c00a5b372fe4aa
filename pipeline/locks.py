"""Locks between processes. The system holds them, so they end with their holder, however it ends.

A lock is taken on an empty file of its own, since Windows and SMB shares would keep even the
holder's other handles out of a locked file. The file is removed afterwards.
"""

import contextlib
import errno
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

POLL = 0.05


class Locked(Exception):
    """Another holder has the lock."""


@contextlib.contextmanager
def locked(path: Path, patience: float = 0.0) -> Iterator[None]:
    """Hold the lock `path`, waiting up to `patience` seconds for it.

    Where no lock can be had at all, as on a full or read-only disk, the block runs without.
    """
    deadline = time.monotonic() + patience
    while True:
        try:
            file = _acquire(path)
            break
        except Locked:
            if time.monotonic() >= deadline:
                raise
            time.sleep(POLL)
    try:
        yield
    finally:
        if file is not None:
            _release(path, file)


def _acquire(path: Path) -> int | None:
    while True:
        try:
            file = _open(path)
        except OSError:
            return None
        try:
            _lock(file)
            if os.path.samestat(os.fstat(file), path.stat()):
                return file
        except FileNotFoundError:
            pass  # Its last holder removed it meanwhile.
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.EACCES):
                os.close(file)
                raise Locked(path) from None
            return file  # This file system has no locks.
        os.close(file)


if sys.platform == "win32":
    import msvcrt

    def _open(path: Path) -> int:
        return os.open(path, os.O_RDWR | os.O_CREAT | os.O_TEMPORARY)

    def _lock(file: int) -> None:
        msvcrt.locking(file, msvcrt.LK_NBLCK, 1)

    def _release(path: Path, file: int) -> None:
        os.close(file)

else:
    import fcntl

    def _open(path: Path) -> int:
        try:
            return os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        except PermissionError:  # It may be another user's.
            return os.open(path, os.O_RDONLY)

    def _lock(file: int) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _release(path: Path, file: int) -> None:
        with contextlib.suppress(OSError):
            path.unlink()
        os.close(file)
