"""Where the model holds and where it gives way: roll, yaw, groups of people, and real clips."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from benchmarks.scoring import Landmarks, labels_of, named, ours, score
from benchmarks.tables import table
from foveate.pipeline import Tracker, find_faces
from foveate.pipeline.geometry import Pixels
from foveate.realtime.sources.picture import read_picture
from foveate.realtime.sources.video import VideoFile
from training.cases import yaw_of
from training.data import DATA, read_faces

ROLLS = (0, 15, 30, 45, 60)
YAWS = ((0, 15), (15, 30), (30, 45), (45, 90))
LEAST_GROUP = 200
RATES = (1, 2, 5, 10, 30)


class Outcome(NamedTuple):
    label: dict[str, Any]
    found: list[Landmarks]
    yaw: float


def _rolled(image: Pixels, label: dict[str, Any], degrees: float) -> tuple[Pixels, dict[str, Any]]:
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1) + np.array([0, 0, 60])
    points = {name: list(matrix @ (*at[:2], 1)) for name, at in label["landmarks"].items()}
    turned = cv2.warpAffine(image, matrix, (width + 120, height + 120))
    return np.asarray(turned, np.uint8), label | {"landmarks": points}


def roll() -> str:
    labels = labels_of("bioid")
    images = [read_picture(DATA / "bioid" / label["image"]) for label in labels]
    scores = []
    for degrees in ROLLS:
        pairs = enumerate(zip(images, labels, strict=True))
        turned = [_rolled(*pair, degrees * (-1) ** n) for n, pair in pairs]
        scores.append(score([one[1] for one in turned], [ours(find_faces(t[0])) for t in turned]))
    rows = [[key, *(f"{one[key]:g}" for one in scores)] for key in ("found", "error")]
    return table(["`bioid`, rolled by", *(f"±{degrees}°" for degrees in ROLLS)], rows)


@cache
def _kept_out() -> list[Outcome]:
    outcomes = []
    for example in read_faces(DATA / "fairface", held_out=True):
        points = named(np.column_stack([example.shape.real, example.shape.imag]))
        label = {"image": example.name, "landmarks": points}
        outcomes.append(Outcome(label, ours(find_faces(example.image)), abs(yaw_of(example))))
    return outcomes


def _groups() -> Iterator[tuple[str, list[Outcome]]]:
    yield "all", _kept_out()
    for least, most in YAWS:
        yield f"yaw {least}–{most}°", [one for one in _kept_out() if least <= one.yaw < most]
    with (DATA / "fairface" / "attributes.csv").open(encoding="utf-8", newline="") as file:
        people = {row["image"]: row for row in csv.DictReader(file)}
    for attribute, prefix in (("race", ""), ("gender", ""), ("age", "age ")):
        groups = defaultdict(list)
        for outcome in _kept_out():
            groups[prefix + people[outcome.label["image"]][attribute]].append(outcome)
        for name, members in sorted(groups.items()):
            if len(members) >= LEAST_GROUP:
                yield name.replace("_", " or "), members


def by_group() -> dict[str, tuple[int, float, float]]:
    """The number of pictures, the percent found, and the error."""
    results = {}
    for name, members in _groups():
        figures = score([one.label for one in members], [one.found for one in members])
        results[name] = len(members), figures["found"], figures["error"]
    return results


def groups() -> str:
    rows = (
        [name, count, f"{found:.1f}", f"{error:.2f}"]
        for name, (count, found, error) in by_group().items()
    )
    return table(["", "pictures", "found", "error"], rows)


def clips() -> str:
    rows = []
    for path in sorted(path for path in (DATA / "videos").iterdir() if path.suffix != ".tsv"):
        tracker = Tracker()
        with closing(VideoFile(path, grey=True, colour=False)) as video:
            ids = [[face.id for face in tracker.update(one.image, one.time)] for one in video]
        frames = Counter(id for each in ids for id in each)
        seen, mean = np.mean([bool(each) for each in ids]), frames.total() / len(ids)
        rows.append([f"`{path.stem}`", len(ids), f"{seen:.0%}", f"{mean:.2f}", len(frames)])
    return table(["", "frames", "with a face", "faces a frame", "ids"], rows)


def rates() -> str:
    rows = []
    for rate in RATES:
        tracker, ids, in_pictures = Tracker(rate=rate), [], 0
        with closing(VideoFile(DATA / "videos" / "openface_multi_face.avi")) as video:
            for frame in (one for one in video if one.number % (30 // rate) == 0):
                ids += [face.id for face in tracker.update(frame.image, frame.time)]
                in_pictures += len(find_faces(frame.image))
        rows.append([rate, len(ids), in_pictures, len(set(ids))])
    return table(["frames a second", "faces tracked", "faces in the pictures", "ids"], rows)
