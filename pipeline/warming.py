"""Getting the kernels ready before the first frame."""

from functools import cache

import numpy as np

from foveate.config.settings import Settings
from foveate.pipeline.attention.control import as_table, control_map
from foveate.pipeline.budget import FULL
from foveate.pipeline.features.windows import as_picture
from foveate.pipeline.fitted.fitter import Fitter
from foveate.pipeline.fitted.fixation import SalientPlaces
from foveate.pipeline.fitted.saliency import Votes
from foveate.pipeline.jit.cache import mark_complete
from foveate.pipeline.tracking.identity import Identity
from foveate.pipeline.tracking.track import Track
from foveate.pipeline.tracking.tracker import Tracker


@cache
def warm_up() -> None:
    """Load every kernel of the default path, or compile it, so that no frame has to wait."""
    frame, tracker = np.zeros((64, 64, 3), np.uint8), Tracker()
    for _ in range(2):
        tracker.update(frame)
    control_map(as_table([]), 0j, 1.0, 1, 1, 1.0)
    ones = np.ones(1, np.float32)
    places = SalientPlaces([Votes(np.array([32 + 32j]), np.array([20 + 0j]), ones, ones)])
    places.control([])
    fixation = places.fixate(0.0)
    assert fixation is not None
    # With no confidence asked for, even a blank frame goes through every stage.
    fitter = Fitter(Settings(min_confidence=0.0))
    detection = fitter.detect(as_picture(frame), fixation, 1, None)
    assert detection is not None
    fitter.follow(as_picture(frame), detection.shape, abs(detection.axis), FULL, None)
    track, identity = Track(detection, 0.0, 0.0), Identity(1, detection, 0.0)
    for time in (0.1, 0.2):
        track.observe(detection, time)
        track.report(identity, time, smooth=True)
    identity.likeness(detection)
    mark_complete()
