"""How good the signals are: steadiness, blinks, confidence, visibility, measurements and pose.

python -m benchmarks.signals [--write] [ROW ...]

`--write` also puts the table into docs/signals.md.
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks import measurements
from benchmarks.commands import run_benchmark
from benchmarks.rig import COMMAND
from benchmarks.scenes import encode
from benchmarks.scorers import blinks as blink_scorer
from benchmarks.scorers.steadiness import RATE, KnownMotion
from benchmarks.sets import json_lines
from benchmarks.tables import percent, publish, table
from foveate.pipeline import find_faces
from foveate.pipeline.face import Pose
from foveate.pipeline.head.mean import mean_head
from foveate.realtime.sources.picture import read_picture
from training.data import DATA, read_faces, require
from training.signals import rotation_between

STEADINESS_PICTURES = "BioID_0100.png", "BioID_0700.png"
THUMB_AWAY, THUMB_OVER_EYE = range(30), range(64, 195)  # Frames.
SAME_FACE = 0.25  # In eye distances: the mean error up to which a face is the labelled one.


class Row(NamedTuple):
    measure: str
    ours: str
    facemesh: str = ""
    landmarker: str = ""


def _process(source: Path, folder: Path) -> list[Any]:
    out = folder / f"{source.stem}.jsonl"
    subprocess.run([*COMMAND, "process", source, "--jsonl", out, "--overwrite"], check=True)
    return json_lines(out)


def steadiness(folder: Path) -> Iterator[Row]:
    for name, peers in (("still", ("0.89", "0.34")), ("moving", ("1.19", "1.92"))):
        wanders = []
        for picture in STEADINESS_PICTURES:
            motion = KnownMotion(read_picture(DATA / "bioid" / picture), moving=name == "moving")
            rows = _process(encode(folder / "clip.mp4", motion.frames(), RATE, crf="16"), folder)
            points = (row["faces"][0]["landmarks"].items() for row in rows)
            wanders.append(motion.wander([{n: complex(*p[:2]) for n, p in one} for one in points]))
        yield Row(
            f"wander of a {name} face, % of the eye distance", f"{np.mean(wanders):.2f}", *peers
        )


def blinks(folder: Path) -> Iterator[Row]:
    counted = defaultdict[str, list[int]](list)
    for row in _process(DATA / "blinks", folder):
        counted[row["source"]] += [row["frame"] for face in row["faces"] if "blink" in face]
    labels = json_lines(DATA / "blinks" / "labels.jsonl")
    precision, recall, f1 = blink_scorer.score(
        (one["blinks"], counted[one["video"]]) for one in labels
    )
    yield Row("blinks on ZJU Eyeblink: F1", f"{f1:.1f}", landmarker="97.1")
    yield Row("their precision", f"{precision:.1f}")
    yield Row("their recall", f"{recall:.1f}")


def confidence(folder: Path) -> Iterator[Row]:
    found = {row["source"]: row["faces"] for row in _process(DATA / "wild-hard", folder)}
    errors, confidences = [], []
    for label in json_lines(DATA / "wild-hard" / "labels.jsonl"):
        truth = np.array(label["ibug68"]) @ [1, 1j]
        size = abs(truth[[42, 45]].mean() - truth[[36, 39]].mean())
        for face in found[label["image"]]:
            x, y, sure = np.array(list(face["landmarks"].values()))[:68].T
            if (error := np.abs(x + 1j * y - truth) / size)[17:].mean() < SAME_FACE:
                errors.append(error)
                confidences.append(sure)
                break
    for points, which in ((slice(68), "68 points"), (slice(17, 68), "without the outline")):
        order = np.argsort(np.array(confidences)[:, points], axis=None, kind="stable")
        ranked = np.array(errors)[:, points].ravel()[order]
        ratio = ranked[: len(ranked) // 10].mean() / ranked[len(ranked) // 2 :].mean()
        measure = (
            "`wild-hard`: error of the least confident tenth of the points, over the best half's"
        )
        yield Row(f"{measure}, {which}", f"{ratio:.2f}×")


def thumb(folder: Path) -> Iterator[Row]:
    rows = _process(DATA / "videos" / "mediapipe_thumb_720p.mp4", folder)
    away, over = (
        [face for frame in frames for face in rows[frame]["faces"][:1]]
        for frames in (THUMB_AWAY, THUMB_OVER_EYE)
    )
    for measure, faces, eye in (
        ("an eye behind a thumb is `visible`, % of frames", over, "right_eye"),
        ("the same eye before the thumb comes", away, "right_eye"),
        ("the other eye, beside the thumb", over, "left_eye"),
    ):
        yield Row(measure, percent([face[eye]["visible"] for face in faces]))
    counted = sum(bool(face.get("blink")) for row in rows for face in row["faces"])
    yield Row("blinks counted in that clip", str(counted))


def canthal(_: Path) -> Iterator[Row]:
    for which, count, ours, peer in measurements.canthal_errors():
        measure = f"error of the canthal index {which}, on {count} `bioid` pictures"
        yield Row(measure, f"{ours:.2f}", f"{peer:.2f}")


def coverage(_: Path) -> Iterator[Row]:
    one, two = measurements.within_uncertainty()
    yield Row(
        "measures within one uncertainty of the human labels, kept-out portraits", f"{one:.0%}"
    )
    yield Row("within two", f"{two:.0%}")


def _angles(turn: np.ndarray) -> np.ndarray:
    """Yaw, pitch and roll of a rotation matrix, on the axes of docs/signals.md."""
    pitch, roll = np.arctan2(-turn[2, 1], turn[2, 2]), np.arctan2(turn[1, 0], turn[0, 0])
    return np.degrees([np.arcsin(turn[2, 0]), pitch, roll])


def pose(_: Path) -> Iterator[Row]:
    errors, pictures = [], 0
    for _name, image, shape, depth in read_faces(DATA / "fairface", held_out=True):
        pictures += 1
        labelled = np.column_stack([shape.real, shape.imag, depth])
        truth = _angles(rotation_between(mean_head()[:, :3], labelled))
        size = np.linalg.norm(labelled[[42, 45]].mean(axis=0) - labelled[[36, 39]].mean(axis=0))
        for face in find_faces(image):
            miss = np.abs(face.ibug68 @ [1, 1j] - shape[:68])[17:].mean()
            if face.pose and miss < SAME_FACE * size:
                errors.append(np.abs(face.pose - truth))
                break
    yield Row("kept-out FairFace pictures with a pose", f"{len(errors) / pictures:.1%}")
    yield Row("its mean error, against their model-labelled shapes", f"{np.mean(errors):.2f}°")
    for name, error in zip(Pose._fields, np.mean(errors, axis=0), strict=True):
        yield Row(f"of its {name}", f"{error:.2f}°")


ROWS: dict[str, tuple[Callable[[Path], Iterator[Row]], list[str]]] = {
    "steadiness": (steadiness, ["bioid"]),
    "blinks": (blinks, ["blinks"]),
    "confidence": (confidence, ["wild-hard"]),
    "thumb": (thumb, ["videos/mediapipe_thumb_720p.mp4"]),
    "canthal": (canthal, ["bioid"]),
    "coverage": (coverage, ["portraits"]),
    "pose": (pose, ["fairface"]),
}
"""Each with the data that it needs."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--write", action="store_true", help="rewrite the table in the docs")
    given = parser.parse_args()
    if set(given.rows) - set(ROWS) or (given.rows and given.write):
        parser.error(f"give --write, or any of {', '.join(ROWS)}")
    chosen = [ROWS[name] for name in given.rows or ROWS]
    require(dict.fromkeys(name for _, needs in chosen for name in needs))
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for measure, _ in chosen for row in measure(Path(folder))]
    head = "", "foveate", "FaceMesh", "Face Landmarker"
    publish("docs/signals.md", "figures", table(head, rows), given.write)


if __name__ == "__main__":
    run_benchmark(main)
