"""Where the model holds and where it gives way: roll, yaw, groups of people, and real clips."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.scorers.landmarks import Landmarks, Truth, named, score
from benchmarks.sets import Labelled, labelled, ours
from benchmarks.tables import table
from foveate.pipeline import Tracker, find_faces
from foveate.realtime.batch.inputs import natural
from foveate.realtime.sources.video import VideoFile
from training.cases import yaw_of
from training.data import DATA, read_faces

ROLLS = (0, 15, 30, 45, 60)
YAWS = ((0, 15), (15, 30), (30, 45), (45, 90))
LEAST_GROUP = 200
RATES = (1, 2, 5, 10, 30)


class KeptOutFace(NamedTuple):
    name: str
    truth: Truth
    found: list[Landmarks]
    yaw: float


def _rolled(picture: Labelled, degrees: float) -> tuple[Truth, list[Landmarks]]:
    height, width = picture.image.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1) + np.array([0, 0, 60])
    points = picture.truth.landmarks.items()
    truth = Truth({name: complex(*matrix @ (at.real, at.imag, 1)) for name, at in points})
    turned = cv2.warpAffine(picture.image, matrix, (width + 120, height + 120))
    return truth, ours(find_faces(np.asarray(turned, np.uint8)))


def roll() -> str:
    rows = []
    for degrees in ROLLS:
        one = score(_rolled(each, degrees * (-1) ** n) for n, each in enumerate(labelled("bioid")))
        rows.append([f"±{degrees}°", f"{one.found:.1f}", f"{one.error:.2f}"])
    return table(["`bioid`, rolled by", "found", "error"], rows)


@cache
def _kept_out() -> list[KeptOutFace]:
    return [
        KeptOutFace(
            one.name, Truth(named(one.shape)), ours(find_faces(one.image)), abs(yaw_of(one))
        )
        for one in read_faces(DATA / "fairface", held_out=True)
    ]


def _groups() -> Iterator[tuple[str, list[KeptOutFace]]]:
    yield "all", _kept_out()
    for least, most in YAWS:
        yield f"yaw {least}–{most}°", [one for one in _kept_out() if least <= one.yaw < most]
    with (DATA / "fairface" / "attributes.csv").open(encoding="utf-8", newline="") as file:
        people = {row["image"]: row for row in csv.DictReader(file)}
    for attribute, prefix in (("race", ""), ("gender", ""), ("age", "age ")):
        groups = defaultdict(list)
        for outcome in _kept_out():
            groups[prefix + people[outcome.name][attribute]].append(outcome)
        for name, members in sorted(groups.items(), key=lambda item: natural(item[0])):
            if len(members) >= LEAST_GROUP:
                yield name.replace("_", " or "), members


def by_group() -> dict[str, tuple[int, float, float]]:
    """The number of pictures, the percent found, and the error."""
    results = {}
    for name, members in _groups():
        figures = score((one.truth, one.found) for one in members)
        results[name] = len(members), figures.found, figures.error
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
