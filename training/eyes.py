"""Training what decides about an eye: whether it can be seen, and how far to trust its edges."""

import json
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from foveate.pipeline.features.windows import warp
from foveate.pipeline.fitted.eye_edges import measure_eye, no_edges
from foveate.pipeline.fitted.fine_fit import match_eye
from foveate.pipeline.fitted.matcher import Matcher
from foveate.pipeline.fitted.regression import evaluate
from foveate.pipeline.structure.shape import (
    EYE,
    IRIS,
    LOWER,
    MIRROR,
    RIM_INNER,
    RIM_OUTER,
    UPPER_INNER,
    UPPER_OUTER,
)
from training.cascade import Cascade
from training.cases import Case, make_cases, with_mirrored
from training.context import ArrayPart, Context
from training.data import Example
from training.graphs import EYE_CLASSIFIER, GRAPHS, Trial, train_eye_matcher, with_classifier
from training.logistic import logistic
from training.regressors import Estimate
from training.shapes import Jitter

FEWEST_CASES = 300
FAINTEST_EYE = 12  # Grey levels from its darkest place to its brightest.
IRISES = [EYE[IRIS], MIRROR[EYE[IRIS]]]
# The Face Research Lab's numbers for each eye's upper lid and lower lid, both from the picture's
# left to its right, and for its iris's centre, outer rim and inner rim.
HUMAN_EYES = (
    ((18, 19, 20, 21, 22), (18, 28, 29, 30, 22), (0, 4, 8)),
    ((23, 24, 25, 26, 27), (23, 31, 32, 33, 27), (1, 16, 12)),
)


def _is_plain(case: Case) -> bool:
    """Whether the eye is mostly covered, or else wholly uncovered and not lost in a shadow."""
    if case.hidden[EYE].any():
        return bool(case.hidden[EYE].mean() > 0.5)
    step = complex(case.size / 40)
    patch = warp(case.picture, case.shape[EYE[IRIS]] - (8 + 4j) * step, step, 9, 17)
    return bool(np.ptp(patch) > FAINTEST_EYE)


def train_eye_graph(context: Context) -> Matcher:
    """Its verdict tells an eye, open or shut, from what covers one and from the rest of a face."""
    cascade, pictures = Cascade(context), context.pictures
    covered = pictures.fresh_cases(7, pictures.count // 5, at_eyes=True)
    jitter, rng = Jitter(cascade.shapes, covered, 8), np.random.default_rng(8)
    estimates = islice(cascade.parts("eye", jitter, 30), min(len(cascade.cases), 15_000))
    matcher = train_eye_matcher(one for one in estimates if not one.case.hidden[EYE].any())

    def trial(estimate: Estimate, right: bool) -> Trial:
        features = cascade.on_part("eye", estimate.case, estimate.shape).features
        return (
            features,
            match_eye(matcher, features, estimate.shape, GRAPHS.tracking_steps)[0],
            right,
        )

    def trials() -> Iterator[Trial]:
        both = [cycle(filter(_is_plain, some)) for some in (covered, cascade.cases)]
        while True:
            for case in map(next, both):
                estimate = cascade.placed_face(case, jitter)
                yield trial(estimate, not case.hidden[EYE].any())
            shift = case.size * complex(rng.uniform(-0.7, 1.7), rng.uniform(-0.9, 1.7))
            if np.abs(case.shape[EYE[IRIS]] + shift - case.shape[IRISES]).min() > 0.4 * case.size:
                yield trial(estimate._replace(shape=estimate.shape + shift), False)

    return with_classifier(matcher, EYE_CLASSIFIER, trials(), len(cascade.cases))


def train_visibility(context: Context) -> ArrayPart:
    """`FineModel.visibility`, on cases that neither the check nor the graph was trained on."""
    cascade, pictures = Cascade(context), context.pictures
    check, matcher = context.parts["check"].check, context.parts["eye-graph"]
    cases = pictures.fresh_cases(8, max(pictures.count // 30, FEWEST_CASES))
    cases += pictures.fresh_cases(10, len(cases) // 4, at_eyes=True)
    jitter, rows = Jitter(cascade.shapes, cases, 10), []
    for case in filter(_is_plain, cases):
        estimate = cascade.placed_face(case, jitter)
        memory = evaluate(check, estimate.features, estimate.shape)
        hidden = memory[check.perceptron.outputs + 1 + EYE].mean()
        features = cascade.on_part("eye", estimate.case, estimate.shape).features
        _, evidence = match_eye(matcher, features, estimate.shape, GRAPHS.tracking_steps)
        rows.append((evidence, hidden, not case.hidden[EYE].any()))
    table = np.array(rows, np.float32)
    return ArrayPart(logistic(table[:, :2], table[:, 2] > 0))


def _with_human_eyes(portraits: Sequence[Example], folder: Path) -> list[Example]:
    """The portraits that people labelled, with the irises and lid heights that they gave."""
    lines = map(json.loads, (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines())
    human = {line["image"]: np.array(line["frl189"]) @ (1, 1j) for line in lines}
    examples = []
    for example in (one for one in portraits if one.name in human):
        shape, points = example.shape.copy(), human[example.name]
        for eye, (upper, lower, iris) in zip((EYE, MIRROR[EYE]), HUMAN_EYES, strict=True):
            shape[eye[[IRIS, RIM_OUTER, RIM_INNER]]] = points[list(iris)]
            for point, lid in ((UPPER_OUTER, upper), (UPPER_INNER, upper), (LOWER, lower)):
                x, line = shape[eye[point]].real, points[list(lid)]
                shape[eye[point]] = complex(x, np.interp(x, line.real, line.imag))
        examples.append(example._replace(shape=shape))
    return examples


def train_edge_gains(context: Context) -> ArrayPart:
    """Regress the error against human labels on what the edges say, each measure on its own."""
    cascade, pictures = Cascade(context), context.pictures
    _, portraits, photos = pictures.originals
    examples = _with_human_eyes(portraits, pictures.data / "portraits")
    cases = with_mirrored(make_cases(9, examples, photos, max(pictures.count // 30, FEWEST_CASES)))
    jitter, rows = Jitter(cascade.shapes, cases, 9), []
    for case in (one for one in cases if not one.hidden[EYE].any()):
        estimate = cascade.on_part("eye", case, cascade.placed_face(case, jitter).shape)
        _, features, shape = cascade.after("eye second", cascade.after("eye first", estimate))
        measure_eye(features, shape, found := no_edges())
        error = (case.shape - shape)[EYE] / (0.5 * features.axis)
        radius = (error[RIM_INNER] - error[RIM_OUTER]).real / 2
        lids = error[[UPPER_OUTER, UPPER_INNER, LOWER]].imag
        rows.append(
            (found.offsets, found.trust, (error[IRIS].real, error[IRIS].imag, radius, *lids))
        )
    offsets, trust, errors = np.array(rows).transpose(1, 0, 2)
    usual = np.average(offsets, axis=0, weights=trust**2)
    said, errors = trust * (offsets - usual), np.clip(errors - np.median(errors, axis=0), -3, 3)
    shares = (said * errors).sum(axis=0) / (said**2).sum(axis=0)
    return ArrayPart(np.array([usual, np.clip(shares, 0, 1)], np.float32))
