"""Following faces from frame to frame."""

from numbers import Real
from typing import NoReturn

import numpy as np
from msgspec.structs import replace

from foveate.config.analysis import EYE_FRACTION_IN_VIDEO, FACES_LIVE, MOST_FACES
from foveate.config.errors import UsageError
from foveate.config.settings import Settings, completed
from foveate.pipeline.budget import FULL, WorkBudget
from foveate.pipeline.detection import Detection
from foveate.pipeline.events import Observer, StageBegan, StageName
from foveate.pipeline.face import Face
from foveate.pipeline.features.windows import Picture, as_picture
from foveate.pipeline.neighbours import Neighbours
from foveate.pipeline.strategy import SearchContext
from foveate.pipeline.tracking.clock import LATEST, TICK, FrameClock, Step
from foveate.pipeline.tracking.identity_store import IdentityStore
from foveate.pipeline.tracking.strategies import strategy_for
from foveate.pipeline.tracking.track import Track

ANTICIPATED_FOR = 1.0  # Seconds for which attention favours the place where a face was lost.
# With no room left, a face this much larger than the smallest takes its place.
CLEARLY_LARGER = 1.4
OVERLAP = 2.0  # In eye distances: nearer than this, one face may hide part of another.

_DEFAULTS = Settings()


def settings_with(settings: Settings | None, max_faces: int | None) -> Settings:
    settings = _DEFAULTS if settings is None else settings
    if not isinstance(settings, Settings):
        raise TypeError(
            f"settings must be a foveate.config.Settings, not {type(settings).__name__}"
        )
    if max_faces is None:
        return settings
    if not isinstance(max_faces, Real) or max_faces < 1:
        raise UsageError(f"max_faces must be a number, 1 or more, not {max_faces!r}")
    return replace(settings, max_faces=int(min(max_faces, MOST_FACES)))


class Tracker:
    """Finds faces in the frames of one video, and gives each a lasting id.

    The same frames and times give the same faces, whatever the machine's load. One tracker
    belongs to one thread at a time; several trackers run in parallel.

    Args:
        rate: frames a second, for the first frame and for those that come without a time.

    Attributes:
        observer: is told what the stages do, if set; see `foveate.pipeline.events`.
        full: whether `max_faces` kept a face out of the last frame.
        watch_limit: whether, with `max_faces` followed, newcomers of any size are still looked
            for, so that `full` tells of them. It is on unless that limit was chosen, as for speed.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        max_faces: int | None = None,
        observer: Observer | None = None,
        rate: float = 1 / TICK,
    ) -> None:
        if not 0 < rate < LATEST:
            raise UsageError(f"rate must be a number of frames a second, not {rate}")
        self._interval = 1 / rate
        given = settings_with(settings, max_faces)
        self.settings = completed(given, FACES_LIVE, EYE_FRACTION_IN_VIDEO)
        self.watch_limit = given.max_faces is None
        self._limit = given.max_faces or FACES_LIVE
        self.observer = observer
        self.reset()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Tracker cannot be pickled or copied: make a new one from its settings")

    def reset(self) -> None:
        """Forget all faces; ids count from 1 again."""
        self.full = False
        self._tracks: list[Track] = []
        self._strategy = strategy_for(self.settings)
        memory = self.settings.tracking.memory
        self._identities = IdentityStore(memory, self._strategy.tells_faces_apart)
        self._size: tuple[int, ...] = ()
        self._clock = FrameClock(self._interval)

    def update(
        self, frame: np.ndarray, time: float | None = None, budget: WorkBudget = FULL
    ) -> list[Face]:
        """The faces in the next frame, by id.

        Args:
            frame: uint8, BGR or grey, as OpenCV gives it.
            time: in seconds; at `rate` if left out. Going back by more than a tenth
                of a second starts afresh.
            budget: how much work this frame may do.
        """
        picture = as_picture(frame)
        step = self._advance(picture, time)
        candidates = self._follow(picture, step, budget)
        found = self._search(picture, step, budget)
        searched = self._start_new(found, candidates) if found or candidates else set()
        self._confirm(searched if step.sparse else set(), step)
        self._begin("measure")
        smooth = self.settings.tracking.smoothing
        faces = [t.report(t.identity, self._time, smooth) for t in self._tracks if t.identity]
        return sorted(faces, key=lambda face: face.id)

    def _begin(self, stage: StageName) -> None:
        if self.observer:
            self.observer(StageBegan(stage))

    def _advance(self, picture: Picture, time: float | None) -> Step:
        if self._clock.restarts(time):
            self.reset()
        step = self._clock.advance(time)
        self._time = self._clock.time
        if picture.pixels.shape[:2] != self._size:
            self._size = picture.pixels.shape[:2]
            for track in list(self._tracks):
                self._lose(track)
        return step

    def _start(self, detection: Detection) -> Track:
        self._tracks.append(track := Track(detection, self._time, self._strategy.track_threshold))
        return track

    def _lose(self, track: Track) -> None:
        self._tracks.remove(track)
        if track.identity:
            self._identities.lost.append(track.identity)

    def _follow(self, picture: Picture, step: Step, budget: WorkBudget) -> list[Detection]:
        """Continue the tracks. Gives the candidates: faces that they ran onto, but may not be.

        Between sparse frames only a face that kept its place is surely the same, and well fitted.
        """
        self._begin("follow")
        candidates, follow = [], self._strategy.follow
        turns = budget.faces if self._strategy.follows_singly else None
        for turn, track in enumerate(sorted(self._tracks, key=lambda track: track.last.time)):
            if turns is not None and turn >= turns and track.can_wait(self._time):
                continue
            shift = track.expected_shift(self._time)
            detection = follow(picture, track.detection, shift, budget, self.observer)
            if detection is None:
                self._lose(track)
            elif step.sparse and not track.stays(detection):
                self._lose(track)
                if candidate := follow(picture, detection, 0j, budget, self.observer):
                    candidates.append(candidate)
            elif self._is_another(track, detection):
                self._lose(track)
                self._start(detection)
            else:
                track.observe(detection, self._time, step.ticks)
        for track in [track for track in self._tracks if track.expired]:
            self._lose(track)
        self._merge_duplicates()
        return candidates

    def _is_another(self, track: Track, detection: Detection) -> bool:
        """Whether someone else has taken the track's place, as after a cut."""
        known = track.identity
        return known is not None and known.likeness(detection) < 0 and not self._overlapped(track)

    def _overlapped(self, track: Track) -> bool:
        """Whether another face is so near that this one's embedding cannot be trusted."""
        return any(
            abs(other.detection.centre - track.detection.centre) < OVERLAP * other.size
            for other in self._tracks
            if other.identity and other is not track
        )

    def _merge_duplicates(self) -> None:
        """Where two tracks have run onto one face, keep the one that it looks like."""
        if len(self._tracks) < 2:
            return
        earlier: Neighbours[Track] = Neighbours()
        for one in list(self._tracks):
            for other in earlier.same_as(one.detection):
                if one in self._tracks and other in self._tracks:
                    self._lose(min(one, other, key=Track.likeness))
            earlier.add(one.detection, one)

    def _search(self, picture: Picture, step: Step, budget: WorkBudget) -> list[Detection]:
        self._begin("attend")
        least_size = 0.0
        if len(self._tracks) >= self._limit + self.watch_limit:
            least_size = CLEARLY_LARGER * min(track.size for track in self._tracks)
        tracked = [track.detection for track in self._tracks]
        lost = [] if step.sparse else self._identities.lately_lost(self._time, ANTICIPATED_FOR)
        context = SearchContext(tracked, lost, step.ticks, step.sparse, budget.search, least_size)
        return self._strategy.detect(picture, self.observer, context)

    def _start_new(self, found: list[Detection], candidates: list[Detection]) -> set[Track]:
        """Start tracks on new faces, the largest first. Gives those that the search found."""
        followed: Neighbours[Track] = Neighbours()
        searched = set()
        for track in self._tracks:
            followed.add(track.detection, track)
        for n, detection in enumerate(sorted(found, key=lambda one: -abs(one.axis)) + candidates):
            if not followed.same_as(detection):
                followed.add(detection, track := self._start(detection))
                if n < len(found):
                    searched.add(track)
                elif not track.trusted:
                    self._lose(track)
        return searched

    def _confirm(self, sure: set[Track], step: Step) -> None:
        """Give an identity to each track that has earned one, is a lost face, or is `sure`."""
        self.full = False
        if not (tentative := [track for track in self._tracks if track.identity is None]):
            return
        faces = [(one.detection, one.trusted or one in sure) for one in tentative]
        identities = self._identities.recognise(faces, self._time, step)
        for track, known in zip(tentative, identities, strict=True):
            awaited = self._identities.lately_lost(self._time, self._identities.memory)
            new = track.trusted and not (awaited and self._overlapped(track))
            trusted = known or new or track in sure
            if (trusted or track.over_limit) and self._make_room(track):
                track.identity = known or self._identities.enrol(track.detection, self._time)
            elif known:
                self._identities.lost.append(known)

    def _make_room(self, newcomer: Track) -> bool:
        """One face that finds no room is followed on, so that `full` holds while it is there."""
        confirmed = [track for track in self._tracks if track.identity]
        if len(confirmed) < self._limit:
            return True
        smallest = min(confirmed, key=lambda track: track.size)
        replaces = newcomer.size > CLEARLY_LARGER * smallest.size
        if replaces:
            self._lose(smallest)
        elif self.watch_limit and not self.full:
            newcomer.over_limit = True
        else:
            self._lose(newcomer)
        self.full = True
        return replaces
