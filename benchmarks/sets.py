"""The pictures that are measured on, none of them trained on. `every` takes each so-manyth."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.peer import ask_facemesh
from benchmarks.scorers.landmarks import Landmarks, Truth, named
from foveate.pipeline.face import Face
from foveate.pipeline.geometry import Pixels
from training.data import DATA, Example, decode, is_held_out, negatives, read_faces
from training.facemesh_points import own_points


class Labelled(NamedTuple):
    path: Path
    image: Pixels
    truth: Truth


def json_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@cache
def portraits(every: int = 1) -> list[Example]:
    """The portraits of people kept out of training, model-labelled."""
    return list(read_faces(DATA / "portraits", held_out=True))[::every]


@cache
def labelled(folder: str, every: int = 1) -> list[Labelled]:
    """The pictures of a set that people labelled."""
    labels = json_lines(DATA / folder / "labels.jsonl")
    labels = [label for label in labels if folder != "portraits" or is_held_out(label["image"])]
    pictures = []
    for label in labels[::every]:
        landmarks = {name: complex(*point) for name, point in label["landmarks"].items() if point}
        ibug68 = np.array(label["ibug68"]) @ (1, 1j) if "ibug68" in label else None
        path = DATA / folder / label["image"]
        pictures.append(Labelled(path, decode(path.read_bytes()), Truth(landmarks, ibug68)))
    return pictures


@cache
def faceless(every: int = 1) -> list[Pixels]:
    return [decode(path.read_bytes()) for path in negatives(held_out=True)[::every]]


def ours(faces: Iterable[Face]) -> list[Landmarks]:
    return [named(face.points) for face in faces]


def facemesh(paths: Sequence[Path], max_faces: int = 4) -> list[list[Landmarks]]:
    """FaceMesh's faces in each picture, as our landmarks."""
    answers = ask_facemesh("landmarks", [str(path) for path in paths], max_faces)
    return [[named(own_points(np.array(face))) for face in faces] for faces in answers]
