"""`foveate measure` against human labels; `benchmarks.signals` prints the figures."""

from collections.abc import Iterator

import numpy as np

from benchmarks.scorers.landmarks import Landmarks, named
from benchmarks.sets import facemesh, labelled
from foveate.pipeline import find_faces
from foveate.pipeline.anthropometry.measures import IRIS_MM, from_front, measure_face, take
from foveate.pipeline.anthropometry.suitability import rejection
from training.anthropometry import marked_portraits
from training.data import DATA

CORNERS = "right_eye_outer", "right_eye_inner", "left_eye_inner", "left_eye_outer"


def _index(face: Landmarks) -> float:
    outer, inner, other_inner, other_outer = (face[name] for name in CORNERS)
    return 100 * abs(other_inner - inner) / abs(other_outer - outer)


def canthal_errors() -> Iterator[tuple[str, int, float, float]]:
    """From what, on how many pictures, our mean error and FaceMesh's; in points of percent."""
    pictures = labelled("bioid")
    answers = facemesh([picture.path for picture in pictures], 1)
    errors = np.full((len(pictures), 3), np.nan)
    for row, (_, image, truth), answer in zip(errors, pictures, answers, strict=True):
        row[2] = _index(answer[0]) if answer else np.nan
        for face in find_faces(image)[:1]:
            row[0] = _index(named(face.points))
            if not rejection(face):
                row[1] = measure_face(image, face).values["canthal_index"].value
        row -= _index(truth.landmarks)
    for column, source in enumerate(("from the landmarks", "by `measure`")):
        both = errors[:, [column, 2]]
        both = both[~np.isnan(both).any(axis=1)]
        ours, peer = np.abs(both - np.median(both, axis=0)).mean(axis=0)
        yield source, len(both), ours, peer


def within_uncertainty() -> tuple[float, float]:
    """The shares of values within one and within two uncertainties of the human labels' own."""
    misses = []
    for image, sites, radii in marked_portraits(DATA, held_out=True):
        for face in find_faces(image)[:1]:
            if face.pose and not rejection(face):
                values, units, errors = zip(*measure_face(image, face).values.values(), strict=True)
                scale = np.where(
                    np.array(units) == "mm", IRIS_MM * face.eye_distance / radii.sum(), 1
                )
                truth = scale * take(from_front(sites, face.eye_distance, face.pose))
                misses.append(np.abs(values - truth) / errors)
    return float(np.mean(np.array(misses) <= 1)), float(np.mean(np.array(misses) <= 2))
