"""Training the offsets from landmarks to where people put them, with the new model at work."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from foveate.pipeline import find_faces
from foveate.pipeline.anthropometry.measures import from_front, take
from foveate.pipeline.anthropometry.sites import (
    SIDES,
    EyeEvidence,
    SiteOffsets,
    as_right,
    corners_of,
    place,
    trace_eyes,
)
from foveate.pipeline.anthropometry.suitability import rejection
from foveate.pipeline.face import Pose
from foveate.pipeline.geometry import Pixels, Points
from foveate.pipeline.landmarks import INDEX, NAMES, other_side
from training.context import Context
from training.data import read_faces
from training.pictures import Pictures

# The portraits' own numbers for the measured landmarks; a nose's wing is the outer of two.
TEMPLATE = {
    **{"right_exocanthion": 18, "right_endocanthion": 22, "right_pupil": 0},
    **{"left_exocanthion": 27, "left_endocanthion": 23, "left_pupil": 1},
    **{"right_palpebrale_superius": 20, "right_palpebrale_inferius": 29},
    **{"left_palpebrale_superius": 25, "left_palpebrale_inferius": 32},
    **{"subnasale": 55, "labiale_superius": 90, "labiale_inferius": 106},
    **{"stomion_superius": 96, "stomion_inferius": 101, "right_cheilion": 87, "left_cheilion": 93},
}
WINGS, RIMS = ([62, 63], [67, 68]), ([4, 12], [8, 16])
# Many portraits have their lids marked on the lashes, outside the fissure. So the lids are not
# moved towards the labels, and their distance from them counts as error.
LIDS = [INDEX[name] for name in TEMPLATE if "palpebrale" in name]
EYE_DISTANCES = None, 80, 44  # Each portrait is seen as it is, and shrunk to these.


class Marked(NamedTuple):
    """A portrait at some size, with its human labels; `sites` are 0 where there is none."""

    image: Pixels
    sites: Points
    radii: np.ndarray


class MarkedFace(NamedTuple):
    marked: Marked
    evidence: EyeEvidence
    pose: Pose


def marked_portraits(data: Path, *, held_out: bool) -> Iterator[Marked]:
    lines = (data / "portraits" / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    labels = {row["image"]: np.array(row["frl189"]) @ [1, 1j] for row in map(json.loads, lines)}
    for example in read_faces(data / "portraits", held_out=held_out, data=data):
        if (marks := labels.get(example.name)) is None:
            continue
        for size in EYE_DISTANCES:
            scale = size / abs(marks[1] - marks[0]) if size else 1.0
            image = cv2.resize(example.image, None, None, scale, scale, cv2.INTER_AREA)
            points = (marks + (0.5 + 0.5j)) * scale - (0.5 + 0.5j)
            sites = np.zeros(len(NAMES), np.complex128)
            sites[[INDEX[name] for name in TEMPLATE]] = points[list(TEMPLATE.values())]
            sites[INDEX["right_alare"]] = min(points[WINGS[0]], key=np.real)
            sites[INDEX["left_alare"]] = max(points[WINGS[1]], key=np.real)
            radii = np.abs(points[RIMS[0]] - points[RIMS[1]]) / 2
            yield Marked(np.asarray(image, np.uint8), sites, radii)


def _cases(pictures: Pictures) -> Iterator[MarkedFace]:
    portraits = marked_portraits(pictures.data, held_out=False)
    for marked in islice(portraits, pictures.most_portraits * len(EYE_DISTANCES)):
        for face in find_faces(marked.image, max_faces=1):
            if face.pose and not rejection(face):
                yield MarkedFace(marked, trace_eyes(marked.image, face), face.pose)


def _train_places(cases: list[MarkedFace]) -> SiteOffsets:
    misses = np.array([(c.marked.sites - c.evidence.points) / c.evidence.axis for c in cases])
    offsets = np.where(cases[0].marked.sites != 0, misses.mean(axis=0), 0)
    offsets = (offsets - offsets[[INDEX[other_side(name)] for name in NAMES]].conjugate()) / 2
    offsets[LIDS] = 0

    corners = np.stack([as_right(side, misses[:, corners_of(side)]) for side in SIDES], axis=1)
    radii = np.array([(c.marked.radii - c.evidence.radii) / abs(c.evidence.axis) for c in cases])
    wanted = np.dstack([np.ascontiguousarray(corners).view(np.float64), radii]).reshape(-1, 5)
    terms = np.concatenate([case.evidence.terms for case in cases]).astype(np.float64)
    gains = [np.linalg.lstsq(terms[:, n], wanted[:, n], rcond=None)[0] for n in range(5)]
    return SiteOffsets(offsets, np.array(gains, np.float32), np.empty((0, 2), np.float32))


def _train_errors(cases: list[MarkedFace], model: SiteOffsets) -> np.ndarray:
    misses = []
    for marked, evidence, pose in cases:
        sites, radii = place(evidence, model)
        ours, theirs = (take(from_front(own, evidence.axis, pose)) for own in (sites, marked.sites))
        misses.append([*(ours - theirs), (radii - marked.radii).sum() / abs(evidence.axis)])
    squares = np.square(misses)
    coarseness = np.array([abs(case.evidence.axis) ** -2 for case in cases])
    growth = np.maximum(np.polyfit(coarseness, squares, 1)[0], 0)
    floor = np.maximum(squares.mean(axis=0) - growth * coarseness.mean(), 0)
    return np.column_stack([floor, growth]).astype(np.float32)


def train_site_offsets(context: Context) -> SiteOffsets:
    cases = list(_cases(context.pictures))
    model = _train_places(cases)
    return model._replace(errors=_train_errors(cases, model))
