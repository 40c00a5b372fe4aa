"""The claims about whole pictures: the first fixations, and corners by edge following."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.limits import whether_reached
from benchmarks.scorers.landmarks import (
    Landmarks,
    Outcome,
    Truth,
    eye_axis,
    named,
    score,
    without_offset,
)
from benchmarks.sets import Labelled, labelled, ours, portraits
from benchmarks.tables import Cells, figure, percent
from foveate.config import Settings, load_settings
from foveate.pipeline import Face, find_faces
from foveate.pipeline.events import Ellipse, Event, Fixated
from foveate.pipeline.paper.strategy import CENTRE

# In eye distances:
ON_AN_EYE, ON_A_FACE = 0.25, 0.5  # How far a fixation's centre may be from the true one.
FACE_RADIUS = 0.7, 2.0  # An ellipse that is smaller or larger is round something else.
SAME_FACE = 0.25
EYE_CORNERS = [f"{side}_eye_{end}" for side in ("right", "left") for end in ("outer", "inner")]
MOUTH_CORNERS = ["right_mouth_corner", "left_mouth_corner"]


class Look(NamedTuple):
    faces: list[Face]
    first_three: list[Ellipse]


_looks: dict[tuple[Path, str | None, bool], Look] = {}


def _look(one: Labelled, preset: str | None, edges: bool = True) -> Look:
    """Two tables read the same analysis, which is made once."""
    if (key := (one.path, preset, edges)) not in _looks:
        events: list[Event] = []
        faces = find_faces(one.image, _settings(preset, edges), observer=events.append)
        _looks[key] = Look(faces, [e.ellipse for e in events if isinstance(e, Fixated)][:3])
    return _looks[key]


@cache
def _settings(preset: str | None, edges: bool) -> Settings:
    return load_settings(preset=preset, sets=[f"structure.follow_edges={edges}"], max_faces=1)


def _on_both_eyes(regions: Sequence[Ellipse], truth: Landmarks) -> bool:
    reach = ON_AN_EYE * abs(eye_axis(truth))
    return all(
        any(abs(complex(region.x, region.y) - truth[iris]) <= reach for region in regions)
        for iris in ("right_iris", "left_iris")
    )


def _on_the_face(regions: Sequence[Ellipse], truth: Landmarks) -> bool:
    axis = eye_axis(truth)
    centre = (truth["right_iris"] + truth["left_iris"]) / 2 + CENTRE * axis
    return any(
        abs(complex(region.x, region.y) - centre) <= ON_A_FACE * abs(axis)
        and FACE_RADIUS[0] <= region.minor / abs(axis) <= FACE_RADIUS[1]
        for region in regions
    )


def fixations(every: int) -> Iterator[Cells]:
    yield "among the first three fixations", "portraits, %", "`bioid`, %", "the published figure"
    studio = [
        Labelled(Path(one.name), one.image, Truth(named(one.shape))) for one in portraits(every)
    ]
    for name, preset, hit in (
        ("`paper`: both eyes", "paper", _on_both_eyes),
        ("default: the face", None, _on_the_face),
    ):
        hits = [
            [hit(_look(one, preset).first_three, one.truth.landmarks) for one in pictures]
            for pictures in (studio, labelled("bioid", every))
        ]
        yield name, *map(percent, hits), whether_reached(bool(np.mean(hits[0]) > 0.98))


def _corner_error(results: Sequence[Outcome], names: Sequence[str]) -> tuple[str, int]:
    """As the scorer's `error`, but over the faces that have these corners; and their number."""
    misses = []
    for (truth, _), faces in results:
        for found in (face for face in faces if face.keys() >= set(names)):
            axis = eye_axis(truth)
            if np.mean([abs(found[n] - truth[n]) for n in EYE_CORNERS]) < SAME_FACE * abs(axis):
                misses.append([(found[n] - truth[n]) / axis for n in names])
    error = 100 * np.abs(without_offset(np.array(misses))).mean() if misses else math.nan
    return figure(error), len(misses)


def corners(every: int) -> Iterator[Cells]:
    yield (
        *("pictures", "landmarks from", "found, %", "iris<5, %"),
        *("eye corners", "faces with them", "mouth corners", "faces with those"),
    )
    for folder in ("portraits", "bioid"):
        for name, preset, edges in (
            ("`paper`: edge following", "paper", True),
            ("`paper`: the graphs' nodes, on the same faces", "paper", False),
            ("default", None, True),
        ):
            results = [
                (one.truth, ours(_look(one, preset).faces and _look(one, preset, edges).faces))
                for one in labelled(folder, every)
            ]
            scores = score(results)
            shares = figure(scores.found, 1), figure(scores.irises_within_5, 1)
            eyes, mouth = (_corner_error(results, names) for names in (EYE_CORNERS, MOUTH_CORNERS))
            yield f"`{folder}`", name, *shares, *eyes, *mouth
