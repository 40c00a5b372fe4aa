"""Training the face graph: its nodes on true faces, and its verdict on real fixations too."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice
from typing import Any

import numpy as np

from foveate.pipeline.features.windows import Picture
from foveate.pipeline.fitted.fixation import Fixation
from foveate.pipeline.fitted.matcher import Matcher
from foveate.pipeline.fitted.rough_fit import RoughModel, fit_rough, mean_face_at
from foveate.pipeline.fitted.saliency import Saliency, map_saliency
from foveate.pipeline.fitted.scan import fixations
from foveate.pipeline.fitted.shape_model import face_features, simplified
from foveate.pipeline.geometry import Gaussian, Points, align
from foveate.pipeline.jit.held import hold
from training.camera import Rng, log_uniform
from training.cascade import Cascade
from training.cases import Case
from training.context import Context
from training.graphs import (
    FACE_CLASSIFIER,
    FACE_NODES,
    GRAPHS,
    Trial,
    train_face_matcher,
    with_classifier,
)
from training.saliency import whole_scene
from training.shapes import Jitter

FAINTEST = 0.17  # The saliency of a false fixation: less than the search asks, to have enough.


def rough_model(parts: Mapping[str, Any], matcher: Matcher) -> RoughModel:
    window, first, second = parts["rough"]
    return RoughModel(parts["shapes"], window, FACE_NODES, matcher, first, second)


def false_fixations(
    rng: Rng, saliency: Saliency, scenes: Sequence[Picture]
) -> Iterator[tuple[Picture, Fixation]]:
    """Without end, the few most salient places of one scene after another."""
    while True:
        picture, tile = whole_scene(rng, saliency, scenes[int(rng.integers(len(scenes)))])
        _, votes = map_saliency(saliency, picture, tile)
        for fixation in islice(fixations([votes], [], FAINTEST), 6):
            yield picture, fixation


def fixation_near(rng: Rng, rough: RoughModel, case: Case, wrong: bool) -> Fixation:
    axis, centre = align(rough.shape.mean, case.shape, rough.shape.weights)
    shift, twist = complex(*rng.normal(0, 0.1, 2)), complex(*rng.normal(0, [0.1, 0.15]))
    if wrong:
        shift, twist = 6 * shift, complex(np.log(log_uniform(rng, 0.35, 2)), 6 * twist.imag)
    axis, centre = axis * complex(np.exp(twist)), centre + shift * axis
    variance = (0.15 * abs(axis)) ** 2
    return Fixation(Gaussian(centre, variance, 0.0, variance), axis, 1.0)


def train_face_graph(context: Context) -> Matcher:
    cascade, rng = Cascade(context), np.random.default_rng(5)
    cases, jitter = cascade.cases, Jitter(cascade.shapes, cascade.cases, 4)
    clear = [case for case in cases[:20_000] if not case.hidden.any()]
    matcher = train_face_matcher(cascade.rough_face(case, jitter) for case in clear)
    held = hold(rough := rough_model(context.parts, matcher))

    def trial(picture: Picture, start: Points, bound: Gaussian, new: bool, right: bool) -> Trial:
        features = face_features(rough.shape, rough.window, picture, simplified(rough.shape, start))
        steps = GRAPHS.steps if new else GRAPHS.tracking_steps
        return features, fit_rough(held, picture, start, bound, new, steps)[1], right

    def trials() -> Iterator[Trial]:
        others = false_fixations(rng, context.parts["saliency"], context.pictures.scenes)
        for case in cycle(one for one in cases if one.hidden[17:].mean() < 0.6):
            near, new = fixation_near(rng, rough, case, False), rng.random() < 0.7
            start = mean_face_at(rough, near) if new else jitter(case.shape, 0.07, 0.07, 0.6)
            yield trial(case.picture, start, near.region, new, True)
            picture, other = next(others)
            yield trial(
                picture, mean_face_at(rough, other), other.region, rng.random() < 0.8, False
            )

    return with_classifier(matcher, FACE_CLASSIFIER, trials(), len(cases))
