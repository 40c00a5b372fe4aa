"""Getting the kernels ready before the first frame."""

from functools import cache

import numpy as np

from foveate.config.settings import Settings
from foveate.pipeline.analysis.examiner import ALL_CARE
from foveate.pipeline.analysis.fitted import FittedStrategy
from foveate.pipeline.attention.control import as_marks, control_map
from foveate.pipeline.attention.fixation import SalientPlaces
from foveate.pipeline.attention.saliency import Votes
from foveate.pipeline.kernel_cache import mark_complete
from foveate.pipeline.tracking.identity import Identity
from foveate.pipeline.tracking.track import Track
from foveate.pipeline.tracking.tracker import Tracker
from foveate.pipeline.windows import as_picture


@cache
def warm_up() -> None:
    """Load every kernel of the default path, or compile it, so that no frame has to wait."""
    frame, tracker = np.zeros((64, 64, 3), np.uint8), Tracker()
    for _ in range(2):
        tracker.update(frame)
    control_map(as_marks([]), 0j, 1.0, 1, 1, 1.0)
    ones = np.ones(1, np.float32)
    places = SalientPlaces([Votes(np.array([32 + 32j]), np.array([20 + 0j]), ones, ones)])
    places.control([])
    fixation = places.fixate(0.0)
    assert fixation is not None
    # With no confidence asked for, even a blank frame goes through every stage.
    examiner = FittedStrategy(Settings(min_confidence=0.0)).examiner
    finding = examiner.approach(as_picture(frame), fixation, 1, None)
    assert finding is not None
    examiner.follow(as_picture(frame), finding.shape, abs(finding.axis), ALL_CARE, None)
    track, identity = Track(finding, 0.0, 0.0), Identity(1, finding, 0.0)
    for time in (0.1, 0.2):
        track.observe(finding, time)
        track.report(identity, time, smooth=True)
    identity.likeness(finding)
    mark_complete()
