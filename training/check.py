"""Fitting the face graph's verdict and the last check, on what the whole chain really meets."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

import numpy as np

from foveate.pipeline.analysis.chain import FaceModel, RoughModel, look_at_face, verify
from foveate.pipeline.analysis.examiner import NOWHERE
from foveate.pipeline.analysis.fitted import suspension_of_refused
from foveate.pipeline.attention.fixation import Fixation, SalientPlaces
from foveate.pipeline.attention.saliency import Saliency, map_saliency
from foveate.pipeline.geometry import Floats, Gaussian, Points, align
from foveate.pipeline.held import hold
from foveate.pipeline.labels import View
from foveate.pipeline.perceptron import LOCAL
from foveate.pipeline.structure.regression import correct, evaluate
from foveate.pipeline.structure.shape import POINTS, simplified
from foveate.pipeline.windows import Picture
from training.camera import Rng, log_uniform
from training.cascade import ALL, FACE_LENS, MANY, Cascade
from training.cases import Case
from training.graphs import FACE_VERDICT, GRAPHS, Trial, with_verdict
from training.network import Network, Rows, blank, chance
from training.regressors import Described, Plan
from training.saliency import whole_scene
from training.shapes import Jitter

PLAN = Plan(MANY, 3, 2.0, ALL, (256, 128), 5)
RIGHT_WITHIN, WRONG_FROM = 0.12, 0.25  # A fit's mean error in eye distances; between, no verdict.
COUNT = len(POINTS)


def false_fixations(
    rng: Rng, saliency: Saliency, scenes: Sequence[Picture]
) -> Iterator[tuple[Picture, Fixation]]:
    """Without end, the few most salient places of one scene after another."""
    while True:
        picture, tile = whole_scene(rng, saliency, scenes[int(rng.integers(len(scenes)))])
        _, votes = map_saliency(saliency, picture, tile)
        places = SalientPlaces([votes])
        for _ in range(6 if places else 0):
            if (fixation := places.fixate(0.17)) is None:
                break
            places.control([suspension_of_refused(fixation)])
            yield picture, fixation


def fixation_near(rng: Rng, rough: RoughModel, case: Case, wrong: bool) -> Fixation:
    axis, centre = align(rough.shape.mean, case.shape, rough.shape.weights)
    shift, twist = complex(*rng.normal(0, 0.1, 2)), complex(*rng.normal(0, [0.1, 0.15]))
    if wrong:
        shift, twist = 6 * shift, complex(np.log(log_uniform(rng, 0.35, 2)), 6 * twist.imag)
    axis, centre = axis * complex(np.exp(twist)), centre + shift * axis
    variance = (0.15 * abs(axis)) ** 2
    return Fixation(Gaussian(centre, variance, 0.0, variance), axis, 1.0)


def _start(rough: RoughModel, fixation: Fixation) -> Points:
    return fixation.region.centre + fixation.axis * rough.shape.mean


def fit_graph_verdict(
    rough: RoughModel, saliency: Saliency, cases: Sequence[Case], scenes: Sequence[Picture]
) -> RoughModel:
    rng = np.random.default_rng(5)
    jitter, held = Jitter(rough.shape, cases, 5), hold(rough)

    def trial(picture: Picture, start: Points, bound: Gaussian, new: bool, right: bool) -> Trial:
        view = look_at_face(rough.shape, rough.lens, picture, simplified(rough.shape, start))
        steps = GRAPHS.steps if new else GRAPHS.tracking_steps
        return view, verify(held, picture, start, bound, new, steps)[1], right

    def trials() -> Iterator[Trial]:
        others = false_fixations(rng, saliency, scenes)
        for case in cycle(one for one in cases if one.hidden[17:].mean() < 0.6):
            near, new = fixation_near(rng, rough, case, False), rng.random() < 0.7
            start = _start(rough, near) if new else jitter(case.shape, 0.07, 0.07, 0.6)
            yield trial(case.picture, start, near.region, new, True)
            picture, other = next(others)
            yield trial(picture, _start(rough, other), other.region, rng.random() < 0.8, False)

    return rough._replace(matcher=with_verdict(rough.matcher, FACE_VERDICT, trials(), len(cases)))


class CheckLessons:
    """Rows of what the check reads, with what it should answer and how much each answer counts."""

    def __init__(self, cascade: Cascade, rough: RoughModel, most: int) -> None:
        self.cascade, self.rough, self.held = cascade, rough, hold(rough)
        self.described = Described(PLAN, most)
        self.wanted = np.zeros((most, 1 + 3 * COUNT), np.float32)
        self.counts = np.zeros((most, 2), np.float32)  # For the verdict, and for the points.

    def settle(self, picture: Picture, shape: Points) -> tuple[View, Points]:
        shape, _, _ = verify(self.held, picture, shape, NOWHERE, False, -1)
        view = look_at_face(self.rough.shape, FACE_LENS, picture, shape)
        for name in ("face first", "face second"):
            correct(self.cascade.fitted[name], view, shape)
        return view, shape

    def approach(self, picture: Picture, fixation: Fixation) -> tuple[View, Points]:
        start = _start(self.rough, fixation)
        shape, _, _ = verify(self.held, picture, start, fixation.region, True, GRAPHS.steps)
        return self.settle(picture, shape)

    def add(self, view: View, shape: Points, case: Case | None) -> None:
        row = self.described.count
        self.described.add(view, shape)
        self.counts[row] = 1, 0
        if case:
            errors = np.abs(shape - case.shape) / case.size
            error, covered = errors[17:].mean(), case.hidden[17:].mean()
            self.wanted[row, 0] = error < WRONG_FROM
            self.wanted[row, 1:] = np.concatenate([case.hidden, np.log(errors + 0.004), case.depth])
            clear = error < RIGHT_WITHIN and covered < 0.6
            self.counts[row] = clear or error >= WRONG_FROM, error < WRONG_FROM

    def loss(self, outputs: Floats, rows: Rows) -> Floats:
        wanted, counts = self.wanted[rows], self.counts[rows]
        slope = outputs - wanted
        odds, errors = slice(1 + COUNT), slice(1 + COUNT, 1 + 2 * COUNT)
        slope[:, odds] = chance(outputs[:, odds]) - wanted[:, odds]
        slope[:, 1 + 2 * COUNT :] = np.tanh(20 * slope[:, 1 + 2 * COUNT :])
        slope[:, errors] *= 0.3
        slope[:, :1] *= counts[:, :1]
        slope[:, 1:] *= counts[:, 1:] * (1.5 / COUNT)
        return slope

    def fit(self, epochs: float) -> FaceModel:
        regressor, inputs = self.described.finish()
        network = Network(inputs, LOCAL, (*PLAN.hidden, self.wanted.shape[1]), seed=6)
        network.biases[-1][1 : 1 + 2 * COUNT] = -3  # Few points are hidden, and errors are small.
        check = regressor._replace(perceptron=network.fit(inputs, self.loss, epochs).packed())
        fitted = self.cascade.fitted
        return FaceModel(FACE_LENS, fitted["face first"], fitted["face second"], check, blank(0))


def fit_check(
    cascade: Cascade, rough: RoughModel, saliency: Saliency, scenes: Sequence[Picture]
) -> FaceModel:
    rng, cases = np.random.default_rng(7), cascade.cases
    jitter, count = Jitter(cascade.shapes, cases, 7), len(cases)
    lessons = CheckLessons(cascade, rough, int(2.6 * count))
    for n, case in enumerate(cases):
        _, view, shape = cascade.after("face second", cascade.closer_face(case, jitter))
        lessons.add(view, jitter(shape, 0.008, 0.008, 0.1), case)
        if n % 4 == 0:
            lessons.add(
                *lessons.approach(case.picture, fixation_near(rng, rough, case, True)), case
            )
    others = false_fixations(rng, saliency, scenes)
    for picture, fixation in islice(others, int(0.8 * count)):
        view, shape = lessons.approach(picture, fixation)
        lessons.add(view, jitter(shape, 0.008, 0.008, 0.1), None)
    # A ghost that is tracked creeps to where it looks most like a face, so the hard ones do too.
    check = lessons.fit(1.0).check
    for picture, fixation in islice(others, int(1.2 * count)):
        view, shape = lessons.approach(picture, fixation)
        for _ in range(4):
            if evaluate(check, view, shape)[check.perceptron.outputs] < -3:
                break
            if lessons.described.count < len(lessons.wanted):
                lessons.add(view, jitter(shape, 0.008, 0.008, 0.1), None)
            view, shape = lessons.settle(picture, jitter(shape, 0.05, 0.05, 0.3))
    return lessons.fit(PLAN.epochs)
