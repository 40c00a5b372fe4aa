"""A file, or standard output, that only ever holds whole lines."""

import contextlib
import errno
import sys
from pathlib import Path

from foveate.config.errors import FoveateError

STANDARD_OUTPUT = "-"


class Unwritable(FoveateError):
    """A result cannot be written, as on a full disk."""

    no_room = False


def unwritable(path: str | Path, error: Exception) -> Unwritable:
    failure = Unwritable(f"cannot write {path}: {getattr(error, 'strerror', None) or error}")
    failure.no_room = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return failure


def name_of(path: str | Path) -> str:
    return "standard output" if str(path) == STANDARD_OUTPUT else str(path)


def is_closed_pipe(error: BaseException) -> bool:
    """Windows calls it an invalid argument, as it does a file's name that cannot be one."""
    invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and invalid)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from None


class LineFile:
    """Hands each write to the system at once, so that a reader, or a kill, finds it there."""

    def __init__(self, path: str | Path, *, append: bool = False) -> None:
        self._path = path
        mode = "ab" if append else "wb"
        self._own = str(path) != STANDARD_OUTPUT
        try:
            target = path if self._own else sys.stdout.fileno()
            self._file = open(target, mode, buffering=0, closefd=self._own)  # noqa: SIM115
        except OSError as error:
            raise unwritable(path, error) from None

    def write(self, lines: bytes) -> None:
        written = 0
        try:
            while written < len(lines):
                written += self._file.write(lines[written:]) or 0
        except OSError as error:
            if is_closed_pipe(error):
                raise BrokenPipeError(errno.EPIPE, error.strerror) from None
            if self._own:
                with contextlib.suppress(OSError):
                    self._file.truncate(self._file.tell() - written)
            raise unwritable(self._path, error) from None

    def close(self) -> None:
        self._file.close()
