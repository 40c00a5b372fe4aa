"""The fitted model of the default strategy."""

from functools import cache
from typing import NamedTuple

from foveate.pipeline.fitted.face_fit import FaceModel
from foveate.pipeline.fitted.fine_fit import FineModel
from foveate.pipeline.fitted.rough_fit import RoughModel
from foveate.pipeline.fitted.saliency import Saliency
from foveate.pipeline.jit.held import Held, hold
from foveate.pipeline.models import load_model

FILE = "default.npz"


class Model(NamedTuple):
    saliency: Saliency
    rough: RoughModel
    face: FaceModel
    fine: FineModel


class HeldModel(NamedTuple):
    """A model's larger parts, as the kernels of every frame take them."""

    rough: Held[RoughModel]
    face: Held[FaceModel]
    fine: Held[FineModel]


def hold_model(model: Model) -> Held[HeldModel]:
    return hold(HeldModel(hold(model.rough), hold(model.face), hold(model.fine)))


@cache
def default_model() -> Model:
    return load_model(Model, FILE)


@cache
def held_default() -> Held[HeldModel]:
    return hold_model(default_model())
