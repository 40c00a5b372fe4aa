"""From the files and folders that were named to the media in them, in natural order."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from foveate.config.errors import FoveateError, UsageError
from foveate.realtime.batch.names import is_result
from foveate.realtime.sources.address import is_url, public
from foveate.realtime.sources.files import (
    MEDIA_SUFFIXES,
    PICTURE_SUFFIXES,
    Unreadable,
    source_name,
    why_not,
)
from foveate.realtime.sources.picture import holds_picture

# What Windows, macOS, Synology drives and Linux keep for themselves, without a leading dot.
_HIDDEN = {"$recycle.bin", "system volume information", "__macosx", "@eadir", "lost+found"}


class Input(NamedTuple):
    """One file, or a folder whose pictures are the frames of one video.

    Attributes:
        name: its `source` in the outputs.
        place: its path in a folder of results, which mirrors the inputs.
        frames: those pictures, in order.
    """

    path: Path
    name: str
    place: Path
    is_picture: bool
    frames: tuple[Path, ...] = ()

    @property
    def files(self) -> tuple[Path, ...]:
        return self.frames or (self.path,)


def find_inputs(named: Sequence[Path], *, sequences: bool = False) -> list[Input]:
    """Every file that was named, and all media in the folders, each once.

    With `sequences`, the pictures of each folder make one input.
    """
    roots = [Path(os.path.abspath(path)) for path in named]  # noqa: PTH100  Links keep their names.
    names: dict[Path, Path] = {}
    for given, root in zip(named, roots, strict=True):
        if is_url(str(given)) and not os.path.lexists(root):
            raise FoveateError(f"{public(str(given))} is a URL; `foveate live` reads those")
        try:
            mode = root.stat().st_mode
        except OSError as error:
            raise Unreadable(given, why_not(given, error)) from None
        if stat.S_ISDIR(mode):
            for path in _media_below(root, frozenset()):
                names.setdefault(path, _below(root, path))
        elif stat.S_ISREG(mode):
            names.setdefault(root, Path(root.name))
        else:
            raise Unreadable(given, "it is not an ordinary file")
    if not names:
        raise FoveateError(f"there is no video or picture in {', '.join(map(str, named))}")
    frames = _gather_frames(names) if sequences else {}
    folders = [(root if root.is_dir() else root.parent).parts for root in roots]
    shared = len(os.path.commonprefix(folders))  # noqa: RUF071  These are parts, not characters.
    distinct = len(set(names.values())) == len(names)
    inputs = []
    for path, name in names.items():
        # With nothing shared, the inputs are on several of Windows' drives.
        parts = path.parts[shared:] if shared else (path.drive.strip("\\:"), *path.parts[1:])
        place = Path(*parts) if parts else name
        text = source_name((name if distinct else place).as_posix())
        is_picture = path not in frames and _is_picture(path)
        inputs.append(Input(path, text, place, is_picture, frames.get(path, ())))
    return inputs


def _below(root: Path, path: Path) -> Path:
    """The name of what lies below a folder, or of that folder itself."""
    return Path(root.name or "root") if path == root else path.relative_to(root)


def _gather_frames(names: dict[Path, Path]) -> dict[Path, tuple[Path, ...]]:
    """Put the folders of the pictures in `names` in their place, and give each one's pictures."""
    frames: dict[Path, list[Path]] = {}
    for path, name in list(names.items()):
        del names[path]
        if _is_picture(path):
            frames.setdefault(folder := path.parent, []).append(path)
            path, name = folder, name.parent if name.parent.name else _below(folder, folder)
        names.setdefault(path, name)
    if not frames:
        raise UsageError("--sequence takes folders of pictures, and there is no picture")
    return {
        folder: tuple(sorted(pictures, key=lambda path: natural(path.name)))
        for folder, pictures in frames.items()
    }


def natural(name: str) -> tuple[list[str | int], str]:
    """A key that puts `take2` before `Take10`."""
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name


def _media_below(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := Path(os.path.realpath(folder))) in above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: natural(entry.name))
    except OSError:
        yield folder  # It fails like any unreadable file, and the rest goes on.
        return
    present = {entry.name for entry in entries}
    for entry in entries:
        path = Path(entry.path)
        if entry.name.startswith(".") or entry.name.lower() in _HIDDEN:
            continue
        wanted = path.suffix.lower() in MEDIA_SUFFIXES and not is_result(entry.name, present)
        try:
            is_folder, is_file = entry.is_dir(), entry.is_file()
            if entry.is_symlink():
                entry.stat()
        except OSError:
            yield path  # A broken link may stand for a whole disk of recordings, so it is told.
            continue
        if is_folder:
            yield from _media_below(path, above | {real})
        elif wanted and is_file:
            yield path


def _is_picture(path: Path) -> bool:
    if path.suffix.lower() in MEDIA_SUFFIXES:
        return path.suffix.lower() in PICTURE_SUFFIXES
    return holds_picture(path)
