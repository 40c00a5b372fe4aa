"""What a stage is given."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from foveate.pipeline.features.perceptron import Perceptron
from foveate.pipeline.fitted.regression import Regressor
from foveate.pipeline.geometry import Floats
from training.pictures import Pictures


class Context(NamedTuple):
    """Attributes:
    parts: what the stages that it needs have trained, by their names.
    """

    pictures: Pictures
    parts: Mapping[str, Any]


class ArrayPart(NamedTuple):
    """A part that is one array."""

    values: Floats


class CheckPart(NamedTuple):
    """The embedder reads the check's first layer, so one is never trained without the other."""

    check: Regressor
    embedder: Perceptron
