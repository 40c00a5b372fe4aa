"""The cascade's layout, and the fitting of its regressors, each on what the ones before it leave.

Those were fitted on the same faces and so err too little on them: every start is jittered too.
"""

from collections.abc import Iterable, Iterator
from itertools import cycle

import numpy as np

from foveate.pipeline.features.labels import WindowSpec
from foveate.pipeline.fitted.fine_fit import part_features
from foveate.pipeline.fitted.regression import Refiner, Regressor, correct
from foveate.pipeline.fitted.shape_model import ShapeModel, face_features, simplified
from foveate.pipeline.geometry import Points, align
from foveate.pipeline.landmarks import POINTS
from foveate.pipeline.structure.shape import EYE
from training.cases import Case
from training.context import Context
from training.regressors import Estimate, RegressorSpec, train_regressor
from training.shapes import Jitter


def _points(*numbers: int) -> np.ndarray:
    return np.array(numbers, np.int32)


ALL = _points(*range(len(POINTS)))
FEW = _points(
    1, 4, 6, 8, 10, 12, 15, 18, 21, 22, 25, 36, 39, 42, 45, 27, 30, 70, 71, 48, 51, 54, 57
)
MANY = _points(
    *(0, 2, 4, 6, 8, 10, 12, 14, 16, 17, 19, 21, 22, 24, 26, 27, 29, 30, 33, 70, 71),
    *(36, 39, 42, 45, 68, 69, 48, 50, 52, 54, 56, 58, 62, 66),
)
MOUTH = _points(29, 30, 31, 32, 33, 34, 35, 70, 71, *range(48, 68))
MOUTH_LABELLED = _points(30, 33, 70, 71, 48, 49, 51, 53, 54, 55, 57, 59, 62, 66)
EYE_LABELLED = EYE[[0, 1, 3, 4, 5, 7, 8]]

WINDOWS = {
    "rough": WindowSpec(8.0, 29, 29, 0.22),
    "face": WindowSpec(16.0, 47, 49, 0.2),
    "eye": WindowSpec(32.0, 31, 23, 0.12),
    "mouth": WindowSpec(24.0, 39, 43, 0.15),
}
SPECS = {
    "rough first": RegressorSpec(FEW, 3, 2.0, ALL, (192, 128), 5),
    "rough second": RegressorSpec(FEW, 3, 1.5, ALL, (192, 128), 5),
    "face first": RegressorSpec(MANY, 3, 2.0, ALL, (256, 128), 6),
    "face second": RegressorSpec(MANY, 3, 1.4, ALL, (256, 128), 5),
    "eye first": RegressorSpec(EYE_LABELLED, 5, 2.0, EYE, (192, 96), 4),
    "eye second": RegressorSpec(EYE_LABELLED, 5, 1.2, EYE, (128, 64), 3),
    "mouth first": RegressorSpec(MOUTH_LABELLED, 4, 2.0, MOUTH, (192, 96), 5),
    "mouth second": RegressorSpec(MOUTH_LABELLED, 4, 1.3, MOUTH, (128, 96), 3),
}
LEAST_FINE = 20  # Smaller faces teach the fine windows little.


class Cascade:
    """The regressors trained so far. Its methods take a case up to one of them."""

    def __init__(self, context: Context) -> None:
        self.shapes: ShapeModel = context.parts["shapes"]
        self.cases = context.pictures.cases
        self._trained: dict[str, Regressor] = {}
        for part in WINDOWS.keys() & context.parts.keys():
            _, self._trained[f"{part} first"], self._trained[f"{part} second"] = context.parts[part]

    def new_face(self, case: Case, jitter: Jitter) -> Estimate:
        axis, origin = align(self.shapes.mean, case.shape, self.shapes.weights)
        return self._on_face("rough", case, jitter(origin + axis * self.shapes.mean, 0.13, 0.17, 0))

    def rough_face(self, case: Case, jitter: Jitter) -> Estimate:
        """A new face after its first correction, or a tracked one that has moved."""
        if jitter.rng.random() < 0.3:
            return self.after("rough first", self.new_face(case, jitter))
        motion = 0.4 + 0.7 * jitter.rng.exponential()
        shape = simplified(self.shapes, jitter(case.shape, 0.06 * motion, 0.06 * motion, 0.6))
        return self._on_face("rough", case, shape)

    def face(self, case: Case, jitter: Jitter) -> Estimate:
        shape = self.after("rough second", self.rough_face(case, jitter)).shape
        return self._on_face("face", case, jitter(shape, 0.02, 0.02, 0.2))

    def closer_face(self, case: Case, jitter: Jitter) -> Estimate:
        _, features, shape = self.after("face first", self.face(case, jitter))
        return Estimate(case, features, jitter(shape, 0.008, 0.008, 0.1))

    def placed_face(self, case: Case, jitter: Jitter) -> Estimate:
        return self.after("face second", self.closer_face(case, jitter))

    def on_part(self, part: str, case: Case, shape: Points) -> Estimate:
        axis, _ = align(self.shapes.mean, shape, self.shapes.weights)
        moved = SPECS[f"{part} first"].moved
        return Estimate(case, part_features(WINDOWS[part], moved, case.picture, shape, axis), shape)

    def parts(self, part: str, jitter: Jitter, least: float) -> Iterator[Estimate]:
        """Without end, a fine window on faces; most are `least` pixels between the eyes or more."""
        placed = ((case, self.placed_face(case, jitter).shape) for case in self.cases)
        for case, shape in cycle(placed):
            if case.size >= least or jitter.rng.random() < 0.3:
                yield self.on_part(part, case, jitter(shape, 0.012, 0.012, 0.3))

    def after(self, name: str, estimate: Estimate) -> Estimate:
        correct(self._trained[name], estimate.features, estimate.shape)
        return estimate

    def train(
        self, part: str, first: Iterable[Estimate], second: Iterable[Estimate], rounds: float
    ) -> Refiner:
        """A part's two regressors. `second` is not begun until the first is trained."""
        names, count = (f"{part} first", f"{part} second"), int(rounds * len(self.cases))
        for name, estimates in zip(names, (first, second), strict=True):
            seed = list(SPECS).index(name)
            self._trained[name] = train_regressor(SPECS[name], estimates, count, seed)
        return Refiner(WINDOWS[part], *(self._trained[name] for name in names))

    def _on_face(self, part: str, case: Case, shape: Points) -> Estimate:
        return Estimate(case, face_features(self.shapes, WINDOWS[part], case.picture, shape), shape)


def train_rough(context: Context) -> Refiner:
    cascade = Cascade(context)
    jitter = Jitter(cascade.shapes, cascade.cases, 1)
    first = (cascade.new_face(case, jitter) for case in cascade.cases)
    return cascade.train("rough", first, (cascade.rough_face(c, jitter) for c in cascade.cases), 1)


def train_face(context: Context) -> Refiner:
    cascade = Cascade(context)
    jitter = Jitter(cascade.shapes, cascade.cases, 3)
    first = (cascade.face(case, jitter) for case in cascade.cases)
    return cascade.train("face", first, (cascade.closer_face(c, jitter) for c in cascade.cases), 1)


def train_eye(context: Context) -> Refiner:
    return _train_part(Cascade(context), "eye")


def train_mouth(context: Context) -> Refiner:
    return _train_part(Cascade(context), "mouth")


def _train_part(cascade: Cascade, part: str) -> Refiner:
    jitter = Jitter(cascade.shapes, cascade.cases, 2)
    first = cascade.parts(part, jitter, LEAST_FINE)
    corrected = (cascade.after(f"{part} first", estimate) for estimate in first)
    second = (one._replace(shape=jitter(one.shape, 0.004, 0.003, 0.12)) for one in corrected)
    return cascade.train(part, first, second, 1.3)
