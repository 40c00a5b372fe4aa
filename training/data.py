"""The fitting data, and the rule for what is kept out of it."""

import json
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from foveate.config.errors import FoveateError
from foveate.pipeline.geometry import Floats, Pixels, Points
from foveate.pipeline.landmarks import POINTS
from training.facemesh_points import own_points

DATA = Path(os.environ.get("FOVEATE_DATA") or Path(__file__).parents[2] / "shared" / "data")


class Example(NamedTuple):
    """A picture as BGR, with its model-labelled shape and the depth of each point in pixels."""

    name: str
    image: Pixels
    shape: Points
    depth: Floats


class MissingData(FoveateError):
    """A set that is not part of the repository."""


def require(sets: Iterable[str], data: Path = DATA) -> None:
    """Each is a folder that is not empty, or a file, which may be named by a pattern."""
    missing = [
        name
        for name in sets
        if not any(each.is_file() or any(each.iterdir()) for each in data.glob(name))
    ]
    if missing:
        raise MissingData(f"{data} lacks {', '.join(missing)}; docs/data.md describes each")


def is_held_out(name: str) -> bool:
    """Whether a face is for measuring only: the first number in its name divides by 5."""
    number = re.search(r"\d+", name)
    return number is not None and int(number.group()) % 5 == 0


def decode(data: bytes) -> Pixels:
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR), np.uint8)


def read_shapes(folder: Path, data: Path = DATA) -> dict[str, Floats]:
    """A folder's `mesh.npz` as (points, xyz) of our own points, by the pictures' names.

    The file either names its points, or has those vertices of FaceMesh that `mesh.json` lists.
    """
    with np.load(folder / "mesh.npz") as mesh:
        images, points = mesh["image"].tolist(), mesh["points"].astype(np.float32)
        names = mesh["names"].tolist() if "names" in mesh else None
    if names is None:
        require(["mesh.json"], data)
        points = own_points(
            points, json.loads((data / "mesh.json").read_bytes())["mediapipe_vertex"]
        )
    elif names != list(POINTS):
        raise FoveateError(f"{folder} is labelled with other points; label it again")
    return dict(zip(images, points, strict=True))


def files_in(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield from ((name, archive.read(name)) for name in archive.namelist())
        elif path.is_file():
            yield path.relative_to(folder).as_posix(), path.read_bytes()


def read_faces(folder: Path, *, held_out: bool | None, data: Path = DATA) -> Iterator[Example]:
    """The labelled pictures of a folder, loose or zipped: those for fitting, or the others.

    With `held_out` None, it is all of them: the rule is for the project's own sets alone.
    """
    shapes = read_shapes(folder, data)
    for name, content in files_in(folder):
        if name in shapes and held_out in (None, is_held_out(name)):
            x, y, depth = shapes[name].T
            yield Example(name, decode(content), (x + 1j * y).astype(np.complex128), depth)


def negatives(*, held_out: bool, data: Path = DATA) -> list[Path]:
    """Photographs with no face: every fifth, from the first on, is for measuring only."""
    paths = sorted((data / "negatives").glob("*.jpg"))
    return [path for n, path in enumerate(paths) if (n % 5 == 0) == held_out]
