"""Training the check, on what the pipeline's own steps make of true and of false fixations."""

from itertools import islice

import numpy as np
from jax import Array

from foveate.pipeline.features.labels import FeatureMap
from foveate.pipeline.features.perceptron import LOCAL
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.fitted.face_fit import place_face
from foveate.pipeline.fitted.fixation import Fixation
from foveate.pipeline.fitted.regression import Regressor, evaluate
from foveate.pipeline.fitted.rough_fit import fit_rough, search_region, verify_fixation
from foveate.pipeline.geometry import Points
from foveate.pipeline.jit.held import hold
from foveate.pipeline.landmarks import POINTS
from training.cascade import ALL, MANY, Cascade
from training.cases import Case
from training.context import CheckPart, Context
from training.embedding import train_embedding
from training.face_graph import false_fixations, fixation_near, rough_model
from training.graphs import GRAPHS
from training.losses import cross_entropy, smooth_absolute
from training.network import Network
from training.regressors import InputRows, RegressorSpec
from training.shapes import Jitter

SPEC = RegressorSpec(MANY, 3, 2.0, ALL, (256, 128), 5)
RIGHT_WITHIN, WRONG_FROM = 0.12, 0.25  # A fit's mean error in eye distances; between, no verdict.
COUNT = len(POINTS)


class CheckRows:
    """Rows of what the check reads, with what it should answer and how much each answer counts."""

    def __init__(self, most: int) -> None:
        self.gathered = InputRows(SPEC, most)
        self.wanted = np.zeros((most, 1 + 3 * COUNT), np.float32)
        self.counts = np.zeros((most, 2), np.float32)  # For the verdict, and for the points.

    def add(self, features: FeatureMap, shape: Points, case: Case | None) -> None:
        row = self.gathered.count
        self.gathered.add(features, shape)
        self.counts[row] = 1, 0
        if case:
            errors = np.abs(shape - case.shape) / case.size
            error, covered = errors[17:].mean(), case.hidden[17:].mean()
            self.wanted[row, 0] = error < WRONG_FROM
            self.wanted[row, 1:] = np.concatenate([case.hidden, np.log(errors + 0.004), case.depth])
            clear = error < RIGHT_WITHIN and covered < 0.6
            self.counts[row] = clear or error >= WRONG_FROM, error < WRONG_FROM

    def train(self, epochs: float) -> Regressor:
        regressor, inputs = self.gathered.finish()
        network = Network(inputs, LOCAL, (*SPEC.hidden, self.wanted.shape[1]), seed=6)
        network.biases[-1][1 : 1 + 2 * COUNT] = -3  # Few points are hidden, and errors are small.
        network.train(inputs, _loss, (self.wanted, self.counts), epochs)
        return regressor._replace(perceptron=network.packed())


def _loss(outputs: Array, wanted: Array, counts: Array) -> Array:
    hidden, errors, depth = (slice(1 + n * COUNT, 1 + (n + 1) * COUNT) for n in range(3))
    points = (
        cross_entropy(outputs[:, hidden], wanted[:, hidden])
        + 0.15 * (outputs - wanted)[:, errors] ** 2
        + smooth_absolute((outputs - wanted)[:, depth], 0.05)
    )
    verdict = cross_entropy(outputs[:, 0], wanted[:, 0])
    return (counts[:, 0] * verdict + counts[:, 1] * 1.5 * points.mean(axis=1)).sum()


def train_check(context: Context) -> CheckPart:
    cascade, rng, face = Cascade(context), np.random.default_rng(7), context.parts["face"]
    held = hold(rough := rough_model(context.parts, context.parts["face-graph"]))
    jitter, count = Jitter(cascade.shapes, cascade.cases, 7), len(cascade.cases)
    rows = CheckRows(int(2.6 * count))

    def detected(picture: Picture, fixation: Fixation) -> tuple[FeatureMap, Points]:
        shape = verify_fixation(held, picture, fixation, GRAPHS).shape
        return place_face(face, rough.shape, picture, shape), shape

    def followed(picture: Picture, start: Points, size: float) -> tuple[FeatureMap, Points]:
        shape, *_ = fit_rough(
            held, picture, start, search_region(size), False, GRAPHS.tracking_steps
        )
        return place_face(face, rough.shape, picture, shape), shape

    def add_jittered(features: FeatureMap, shape: Points, case: Case | None) -> None:
        rows.add(features, jitter(shape, 0.008, 0.008, 0.1), case)

    placed = []
    for n, case in enumerate(cascade.cases):
        _, features, shape = cascade.placed_face(case, jitter)
        placed.append(shape)
        add_jittered(features, shape, case)
        if n % 4 == 0:
            rows.add(*detected(case.picture, fixation_near(rng, rough, case, True)), case)
    others = false_fixations(rng, context.parts["saliency"], context.pictures.scenes)
    for picture, fixation in islice(others, int(0.8 * count)):
        add_jittered(*detected(picture, fixation), None)
    # A ghost that is tracked creeps to where it looks most like a face, so the hard ones do too.
    check = rows.train(1.0)
    for picture, fixation in islice(others, int(1.2 * count)):
        features, shape = detected(picture, fixation)
        for _ in range(4):
            if evaluate(check, features, shape)[check.perceptron.outputs] < -3:
                break
            if rows.gathered.count < len(rows.wanted):
                add_jittered(features, shape, None)
            features, shape = followed(picture, jitter(shape, 0.05, 0.05, 0.3), abs(fixation.axis))
    check = rows.train(SPEC.epochs)
    return CheckPart(check, train_embedding(cascade, placed, check))
