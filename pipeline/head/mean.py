"""The mean head."""

from functools import cache
from typing import NamedTuple

from foveate.pipeline.geometry import Floats
from foveate.pipeline.models import load_model

FILE = "mean_head.npz"


class HeadModel(NamedTuple):
    """`mean` has an eye distance of 1, and is laid out as `pose.face_front` takes it."""

    mean: Floats


@cache
def mean_head() -> Floats:
    return load_model(HeadModel, FILE).mean
