"""Label a folder of pictures with FaceMesh, to train on: `python -m training.label FOLDER`.

Pictures may be loose or zipped, at any depth, and each must show one face. FaceMesh looks at each
twice, once in a mirror. The mean of the two is written to the folder's `mesh.npz`. Every picture
that gets a label is trained on.
"""

import argparse
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.peer import ask_facemesh
from foveate.config.errors import FoveateError
from foveate.pipeline.geometry import Floats, Pixels
from foveate.pipeline.landmarks import POINTS
from foveate.pipeline.structure.shape import MIRROR, numbers
from foveate.realtime.sources.files import PICTURE_SUFFIXES
from training.data import decode, files_in
from training.facemesh_points import own_points

FILE = "mesh.npz"
BATCH = 100  # Pictures for each start of FaceMesh.
MARGIN = 0.25  # Of the shorter side, added all round: FaceMesh misses a face that fills a picture.
CORNERS = numbers("right_eye_outer", "right_eye_inner", "left_eye_outer", "left_eye_inner")
MOST_SPREAD = 4.0  # In percent of the eye distance, as in the fitting data.


class Label(NamedTuple):
    """(points, xyz) in pixels, and how far a pass lies from it, in percent of the eye distance."""

    points: Floats
    spread: float


def _write_views(image: Pixels, stem: Path) -> tuple[list[str], int]:
    """The files of a picture and its mirror image, each with a margin, and that margin."""
    margin = round(MARGIN * min(image.shape[:2]))
    padded = np.pad(image, ((margin, margin), (margin, margin), (0, 0)))
    paths = [f"{stem}.jpg", f"{stem}-mirrored.jpg"]
    for path, view in zip(paths, (padded, padded[:, ::-1]), strict=True):
        cv2.imencode(".jpg", view, (cv2.IMWRITE_JPEG_QUALITY, 98))[1].tofile(path)
    return paths, margin


def _combine(passes: Sequence[list], width: int, margin: int) -> Label | str:
    """The mean of the plain and the mirrored pass, or the reason why there is none."""
    if any(len(faces) > 1 for faces in passes):
        return "several faces"
    if not all(passes):
        return "no face"
    plain, mirrored = own_points(np.array(passes)[:, 0]) - (margin, margin, 0)
    mirrored = mirrored[MIRROR] * (-1, 1, 1) + (width - 1, 0, 0)
    points = (plain + mirrored) / 2
    right, left = points[CORNERS, :2].reshape(2, 2, 2).mean(axis=1)
    apart = np.linalg.norm((plain - points)[:, :2], axis=1).mean()
    spread = float(100 * apart / np.linalg.norm(left - right))
    return Label(points, spread) if spread <= MOST_SPREAD else "the two passes disagree"


def _label_batch(files: Sequence[tuple[str, bytes]]) -> Iterator[tuple[str, Label | str]]:
    paths, pictures = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, content) in enumerate(files):
            try:
                image = decode(content)
            except (TypeError, cv2.error):
                yield name, "unreadable"
                continue
            views, margin = _write_views(image, Path(scratch, str(number)))
            paths += views
            pictures.append((name, image.shape[1], margin))
        passes = ask_facemesh("landmarks", paths, 2) if paths else []
    for number, (name, width, margin) in enumerate(pictures):
        yield name, _combine(passes[2 * number : 2 * number + 2], width, margin)


def label_folder(folder: Path, *, overwrite: bool = False) -> int:
    """Write the folder's labels and give their number; name the pictures that got none."""
    if not folder.is_dir():
        raise FoveateError(f"{folder} is not a folder")
    if (folder / FILE).exists() and not overwrite:
        raise FoveateError(f"{folder / FILE} exists; --overwrite replaces it")
    labels, seen = {}, Counter[str]()
    files = (file for file in files_in(folder) if Path(file[0]).suffix.lower() in PICTURE_SUFFIXES)
    while batch := list(islice(files, BATCH)):
        seen.update(name for name, _ in batch)
        if twice := next((name for name, _ in batch if seen[name] > 1), None):
            raise FoveateError(f"two pictures are named {twice}, and labels go by name")
        for name, label in _label_batch(batch):
            if isinstance(label, str):
                print(f"{name}: left out: {label}", file=sys.stderr)
            else:
                labels[name] = label
        print(f"{len(labels)} of {len(seen)} pictures labelled", file=sys.stderr)
    if not labels:
        raise FoveateError(f"{folder} holds no picture in which FaceMesh finds one face")
    points, spread = (np.array(column, np.float32) for column in zip(*labels.values(), strict=True))
    partial = folder / f".partial-{FILE}"
    np.savez_compressed(partial, image=list(labels), names=POINTS, points=points, spread=spread)
    partial.replace(folder / FILE)
    return len(labels)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.label", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--overwrite", action="store_true", help=f"replace an existing {FILE}")
    given = parser.parse_args(arguments)
    try:
        count = label_folder(given.folder, overwrite=given.overwrite)
    except (FoveateError, OSError, zipfile.BadZipFile) as error:
        sys.exit(f"training.label: {error}")
    print(f"{given.folder / FILE}: {count} faces, model-labelled")


if __name__ == "__main__":
    main()
