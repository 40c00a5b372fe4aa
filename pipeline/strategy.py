"""All that the tracker knows of a strategy."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from foveate.pipeline.budget import WorkBudget
from foveate.pipeline.detection import Detection
from foveate.pipeline.events import Observer
from foveate.pipeline.features.windows import Picture


class SearchContext(NamedTuple):
    """What the tracker knows when it asks for the newcomers in a frame.

    Attributes:
        tracked: the faces that were followed into this frame.
        lost: where faces were last seen that were lost a moment ago, the latest first.
        ticks: the time since the last frame, in thirtieths of a second, and at least 1.
        sparse: whether that is so long that the frame is to be searched as a picture is.
        share: of the usual work, from 0 to 1.
        least_size: 0, unless `max_faces` are tracked. Then only a face of at least this eye
            distance could take a place.
    """

    tracked: Sequence[Detection]
    lost: Sequence[Detection]
    ticks: int
    sparse: bool
    share: float
    least_size: float


class Strategy(Protocol):
    """Finds faces. One serves one video, and may remember where it has searched.

    Attributes:
        track_threshold: the log-odds that a face must keep up, on average, to be tracked.
        tells_faces_apart: whether embeddings differ from face to face.
        follows_singly: whether it saves work to pass over a tracked face.
    """

    track_threshold: float
    tells_faces_apart: bool
    follows_singly: bool

    def detect(
        self, picture: Picture, observer: Observer | None, context: SearchContext | None = None
    ) -> list[Detection]:
        """All faces of a picture on its own; in a `context`, the tracked ones may be left out."""

    def follow(
        self,
        picture: Picture,
        last: Detection,
        shift: complex,
        budget: WorkBudget,
        observer: Observer | None,
    ) -> Detection | None:
        """A known face in the next frame, where it is expected to have moved by `shift`."""
