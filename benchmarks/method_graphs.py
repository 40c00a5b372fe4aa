"""The claims about the graphs: eye against other regions, invariance, and annealing steps."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.limits import whether_reached
from benchmarks.sets import faceless, portraits
from benchmarks.tables import Cells, percent
from foveate.config import Settings, load_settings
from foveate.pipeline import find_faces
from foveate.pipeline.features.windows import Picture, as_picture
from foveate.pipeline.fitted.fine_fit import match_eye, part_features
from foveate.pipeline.fitted.fitter import Fitter
from foveate.pipeline.fitted.fixation import Fixation
from foveate.pipeline.fitted.model import default_model, held_default
from foveate.pipeline.fitted.rough_fit import fit_rough, search_region
from foveate.pipeline.fitted.scan import Scanner, fixations
from foveate.pipeline.geometry import Gaussian, Pixels, Points, align
from foveate.pipeline.graphs.matching import Match
from foveate.pipeline.paper.eye_graph import SCALES, Start, best_start, match_from
from foveate.pipeline.paper.sequential import IRISES, own_frame
from foveate.pipeline.paper.strategy import eye_sizes, paper_model
from foveate.pipeline.structure.shape import EYE, IRIS
from training.data import Example
from training.paper_regions import facial_regions, lies_on_an_eye

SEED = 1997
PUBLISHED_RECALL = 0.9375
COSTS = (0.1, 0.125, 0.15, 0.175, 0.2, 0.225, 0.25, 0.3, 0.35, 0.4)
EVIDENCES = (6, 4, 3, 2, 1, 0, -1, -2, -4, -6)
STEPS = (0, 36, 150, 500, 1000, 2400, 6000)
MOVED = 0.02  # Eye distances that a face moves between two frames, for a warm start.
CROP = 4.0  # The side of a changed portrait, in eye distances.


class Answer(NamedTuple):
    """`doubt` is the cost of the papers' graph, or the fitted one's evidence negated. `start` and
    `end` are where the iris's node lies before and after annealing."""

    doubt: float
    accepted: bool
    start: complex
    end: complex


class Asked(NamedTuple):
    """A column for each of many regions."""

    is_eye: np.ndarray
    doubt: np.ndarray
    accepted: np.ndarray
    started_on_eye: np.ndarray


@cache
def _paper_steps() -> int:
    return load_settings(preset="paper").graphs.steps


def _paper_answer(start: Start) -> Answer:
    eye = paper_model().eye
    match = match_from(eye, start, _paper_steps())
    return Answer(match.cost, match.cost <= eye.threshold, *match.path[[0, -1], IRIS])


def _ask_one_graph(picture: Picture, region: Gaussian, size: float) -> Answer:
    """With one upright graph of this size, and no other."""
    return _paper_answer(best_start(paper_model().eye, picture, region, [size], SCALES[:1], ()))


def _ask_default(picture: Picture, region: Gaussian, size: float) -> Answer:
    """The fitted eye graph, upright and of this size, as a right eye or as a left one."""
    fine, mean = default_model().fine, default_model().rough.shape.mean
    answers = []
    for mirrored in (False, True):
        turned: Callable[[complex], complex] = (lambda z: -z.conjugate()) if mirrored else complex
        shape = turned(region.centre) + size * (mean - mean[EYE[IRIS]])
        seen = Picture(picture.pixels, mirrored)
        features = part_features(fine.eye.window, fine.eye.first.moved, seen, shape, complex(size))
        match, evidence = match_eye(fine.matcher, features, shape, Settings().graphs.tracking_steps)
        answers.append(Answer(-evidence, evidence > 0, *map(turned, match.path[[0, -1], IRIS])))
    return min(answers, key=lambda answer: answer.doubt)


def _size(shape: Points) -> float:
    return abs(own_frame(shape)[1])


def _regions(every: int) -> Iterator[tuple[Example, Picture, Gaussian, bool]]:
    rng = np.random.default_rng(SEED)
    for one in portraits(every):
        for extent, iris in facial_regions(one.shape, rng):
            yield one, as_picture(one.image), extent, iris is not None


def _paper_start(picture: Picture, region: Gaussian) -> Start:
    return best_start(paper_model().eye, picture, region, eye_sizes(picture))


@cache
def _asked(every: int) -> dict[str, Asked]:
    rows: dict[str, list[tuple[bool, float, bool, bool]]] = {"`paper`": [], "default": []}
    for one, picture, region, is_eye in _regions(every):
        paper = _paper_answer(_paper_start(picture, region))
        answers = paper, _ask_default(picture, region, _size(one.shape))
        for kept, (doubt, accepted, start, _) in zip(rows.values(), answers, strict=True):
            kept.append((is_eye, doubt, accepted, lies_on_an_eye(start, one.shape)))
    return {name: Asked(*map(np.array, zip(*kept, strict=True))) for name, kept in rows.items()}


def regions(every: int) -> Iterator[Cells]:
    yield (
        *("eye graph", "eyes", "other regions", "failed rigid starts, %"),
        *("protocol: eyes verified, %", "protocol: false eyes, %", "recall, %", "precision, %"),
        "the published figures",
    )
    for name, (is_eye, _, accepted, on_eye) in _asked(every).items():
        kept = is_eye & on_eye
        reached = accepted[kept].mean() >= PUBLISHED_RECALL and not accepted[~kept].any()
        shares = ~on_eye[is_eye], accepted[kept], accepted[~kept], accepted[is_eye]
        counts = is_eye.sum(), (~is_eye).sum()
        yield name, *counts, *map(percent, (*shares, is_eye[accepted])), whether_reached(reached)


def threshold(every: int) -> Iterator[Cells]:
    yield (
        "`paper`: cost up to",
        "recall",
        "precision",
        "default: evidence from",
        "recall",
        "precision",
    )

    def at(asked: Asked, doubt: float) -> Cells:
        passed = asked.doubt <= doubt
        return percent(passed[asked.is_eye]), percent(asked.is_eye[passed])

    paper, default = _asked(every).values()
    for cost, evidence in zip(COSTS, EVIDENCES, strict=True):
        yield f"{cost:.3f}", *at(paper, cost), str(evidence), *at(default, -evidence)


class Change(NamedTuple):
    """`published` says whether the paper claims to withstand it; `noise` is an SNR in dB."""

    name: str
    published: bool
    roll: float = 0.0
    scale: float = 1.0
    noise: float = np.inf


CHANGES = (
    Change("none", False),
    *(Change(f"roll ±{r}°", r <= 10, roll=r) for r in (5, 10, 15, 20, 30, 45)),
    *(
        Change(f"scale {s:+d}%", abs(s) <= 10, scale=1 + s / 100)
        for s in (-50, -35, -20, -10, 10, 20, 50, 100)
    ),
    *(Change(f"noise {n:g} dB", n >= 1, noise=n) for n in (2, 1, 0.5, -5, -10, -20)),
)


def _changed(one: Example, change: Change, rng: np.random.Generator) -> tuple[Pixels, Points]:
    """The middle of a portrait in grey, turned and scaled about the face's centre, with noise."""
    side = round(CROP * _size(one.shape) * max(change.scale, 1) ** 0.5)
    turn = change.scale * np.exp(1j * np.radians(change.roll) * rng.choice([-1, 1]))
    shift = side * (0.5 + 0.5j) - turn * one.shape.mean()
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    grey = cv2.cvtColor(one.image, cv2.COLOR_BGR2GRAY)
    grey = cv2.warpAffine(grey, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)
    shape = turn * one.shape + shift
    if np.isfinite(change.noise):  # The signal is the variance of an eye region.
        iris, extent = shape[IRISES[0]], (round(0.7 * _size(shape)), round(0.5 * _size(shape)))
        signal = cv2.getRectSubPix(grey, extent, (iris.real, iris.imag)).std()
        noise = signal / 10 ** (change.noise / 20) * rng.standard_normal(grey.shape, np.float32)
        grey = (grey + noise).round().clip(0, 255)
    return grey.astype(np.uint8), shape


def _verify(
    picture: Picture, start: Points, bound: Gaussian, new: bool, steps: int
) -> tuple[Points, Match, float]:
    return fit_rough(held_default().value.rough, picture, start, bound, new, steps)


def _withstood(one: Example, change: Change, rng: np.random.Generator) -> list[float]:
    """The share of a portrait's eyes for each way to ask; the face graph; the whole default."""
    image, shape = _changed(one, change, rng)
    picture, size, rough = as_picture(image), _size(one.shape), default_model().rough
    eyes = [region.extent for region in islice(facial_regions(shape, rng), 2)]
    eye, sizes = paper_model().eye, eye_sizes(as_picture(one.image))
    shares = [
        np.mean([answer.accepted and lies_on_an_eye(answer.end, shape) for answer in answers])
        for answers in (
            [_paper_answer(best_start(eye, picture, region, sizes)) for region in eyes],
            [_ask_one_graph(picture, region, size) for region in eyes],
            [_ask_default(picture, region, size) for region in eyes],
        )
    ]
    _, centre = align(rough.shape.mean, shape, rough.shape.weights)
    start, steps = centre + size * rough.shape.mean, Settings().graphs.steps
    _, _, evidence = _verify(picture, start, search_region(size), False, steps)
    found = any(
        all(lies_on_an_eye(complex(*iris), shape) for iris in face.points[IRISES])
        for face in find_faces(image)
    )
    return [*map(float, shares), evidence > 0, found]


def invariance(every: int) -> Iterator[Cells]:
    yield (
        *("change", "`paper`", "`paper`: one graph", "default: eye graph"),
        *("default: face graph", "default: face found", "published: withstood"),
    )
    for change in CHANGES:
        rng = np.random.default_rng(SEED)
        shares = np.array([_withstood(one, change, rng) for one in portraits(every)]).T
        reached = whether_reached(shares[0].mean() >= PUBLISHED_RECALL) if change.published else ""
        yield change.name, *map(percent, shares), reached


Trial = Callable[[int], tuple[bool, float]]
"""Anneals for a number of steps, and gives the verdict and the cost a node."""


def _anneal_eye(start: Start, steps: int) -> tuple[bool, float]:
    eye = paper_model().eye
    match = match_from(eye, start, steps)
    return match.cost <= eye.threshold, match.cost


def _eye_trials(every: int) -> Iterator[tuple[bool, Trial, Trial]]:
    """Whether a region is an eye, and its graph from a cold start and from a warm one."""
    eye = paper_model().eye
    for _, picture, region, is_eye in _regions(every):
        cold = _paper_start(picture, region)
        before = (match_from(eye, cold, _paper_steps()).path[-1] - cold.origin) / cold.step
        warm = cold._replace(nodes=before + MOVED * eye.distance)
        yield is_eye, partial(_anneal_eye, cold), partial(_anneal_eye, warm)


def _anneal_face(
    picture: Picture, start: Points, bound: Gaussian, new: bool, steps: int
) -> tuple[bool, float]:
    _, match, evidence = _verify(picture, start, bound, new, steps)
    return evidence > 0, float(match.costs[-1]) / match.path.shape[1]


def _fixations(picture: Picture, count: int) -> Sequence[Fixation]:
    scanner = Scanner(Fitter(Settings()))
    votes = [each.votes for each in scanner.attend(picture, scanner.tiles(picture))]
    return list(islice(fixations(votes, []), count))


def _face_trials(every: int) -> Iterator[tuple[bool, Trial, Trial]]:
    """The first fixation on each portrait, and the first three on each picture with no face."""
    rough = default_model().rough
    faces = [one.image for one in portraits(every)]
    for is_face, images, count in ((True, faces, 1), (False, faceless(every), 3)):
        for picture in map(as_picture, images):
            for region, axis, _ in _fixations(picture, count):
                cold = region.centre + axis * rough.shape.mean
                before, _, _ = _verify(picture, cold, region, True, Settings().graphs.steps)
                warm = before + MOVED * abs(axis)
                yield (
                    is_face,
                    partial(_anneal_face, picture, cold, region, True),
                    partial(_anneal_face, picture, warm, search_region(abs(axis)), False),
                )


def _timed(trial: Trial, steps: int) -> tuple[bool, float, float]:
    began = time.perf_counter()
    return *trial(steps), 1000 * (time.perf_counter() - began)


def annealing(every: int) -> Iterator[Cells]:
    yield "graph and start", "after so many steps:", *map("{:,}".format, STEPS)
    for name, thing, trials in (
        ("`paper`, eye graph", "eyes", _eye_trials),
        ("default, face graph", "faces", _face_trials),
    ):
        truths, measured = [], []
        for truth, *starts in trials(every):
            truths.append(truth)
            measured.append([[_timed(trial, steps) for steps in STEPS] for trial in starts])
        right, by_start = np.array(truths), np.array(measured).transpose(1, 3, 2, 0)
        for start, (accepted, costs, times) in zip(("cold", "warm"), by_start, strict=True):
            yield f"{name}, {start}", f"{thing} passed, %", *map(percent, accepted[:, right])
            yield "", "others passed, %", *map(percent, accepted[:, ~right])
            yield "", f"cost a node on {thing}", *map("{:.3f}".format, costs[:, right].mean(axis=1))
            yield "", "ms", *map("{:.2f}".format, np.median(times, axis=1))
