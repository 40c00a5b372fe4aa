"""What the stages report to an observer. All positions are pixels of the frame.

An observer is called on the analysing thread, in the order in which things happened. The arrays
in an event are its own, so it may be kept or handed to another thread.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
StageName = Literal["follow", "attend", "verify", "measure"]


class Ellipse(NamedTuple):
    """A centre, two half-axes, and the first one's angle in radians from x towards y."""

    x: float
    y: float
    major: float
    minor: float
    angle: float


class StageBegan(NamedTuple):
    """The tracker turned to another part of a frame's work; an observer may time them."""

    name: StageName


class SaliencyMapped(NamedTuple):
    """A level of the pyramid, or a tile of one: S = saliency × control.

    `saliency` is U, from 0 to 1. `control` is suspension × anticipation, 1 where neutral.
    Element [row, column] of either lies at (x + column × step, y + row × step).
    In a picture on its own, a map comes again after the last fixation, with the control left then.
    """

    level: int
    x: float
    y: float
    step: float
    saliency: Floats
    control: Floats


class Fixated(NamedTuple):
    """Attention chose a region. `number` counts from 1 within a frame."""

    number: int
    ellipse: Ellipse
    saliency: float


class GraphMatched(NamedTuple):
    """A graph was laid down rigidly and annealed.

    `path` is (moments, nodes, 2), from the rigid start to the end; `costs` has the total cost at
    each moment, and `edges` is (edges, 2) of node numbers. `fixation` is 0 for a tracked face.
    """

    kind: Literal["face", "eye"]
    fixation: int
    edges: NDArray[np.int32]
    path: Floats
    costs: Floats
    accepted: bool


class EdgeFollowed(NamedTuple):
    """The basic filter operations traced `points`, (n, 2), along an iris, a lid or a lip."""

    kind: Literal["iris", "lid", "lip", "nose"]
    fixation: int
    points: Floats


class Judged(NamedTuple):
    """The verdict on a fixation or a tracked face; `refused_by` is None for a face."""

    fixation: int
    confidence: float
    refused_by: Literal["graph", "structure"] | None


Event = StageBegan | SaliencyMapped | Fixated | GraphMatched | EdgeFollowed | Judged
Observer = Callable[[Event], None]
