"""Following faces from frame to frame."""

from numbers import Real
from typing import NoReturn

from msgspec.structs import replace

from foveate.config.analysis import EYE_FRACTION_IN_VIDEO, FACES_LIVE, MOST_FACES
from foveate.config.errors import UsageError
from foveate.config.settings import Settings, completed
from foveate.pipeline.analysis.examiner import Care
from foveate.pipeline.analysis.finding import Finding
from foveate.pipeline.analysis.fitted import FittedStrategy
from foveate.pipeline.analysis.neighbours import Neighbours, same_face
from foveate.pipeline.analysis.strategies import strategy_for
from foveate.pipeline.events import Observer, StageBegan
from foveate.pipeline.face import Face
from foveate.pipeline.geometry import Pixels
from foveate.pipeline.tracking.allowance import FULL, Allowance
from foveate.pipeline.tracking.lookout import Lookout
from foveate.pipeline.tracking.pace import LATEST, TICK, Pace, Step
from foveate.pipeline.tracking.roster import Roster
from foveate.pipeline.tracking.track import Track
from foveate.pipeline.windows import Picture, as_picture

ANTICIPATED_FOR = 1.0  # Seconds for which attention favours the place where a face was lost.
# With no room left, a face this much larger than the smallest takes its place. Every so many
# ticks, this share of one tick's quota goes to finding such a one.
CLEARLY_LARGER, EVERY, SEARCH_WHEN_FULL = 1.4, 3, 0.3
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
        self._strategy = strategy_for(self.settings)
        self.reset()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Tracker cannot be pickled or copied: make a new one from its settings")

    def reset(self) -> None:
        """Forget all faces; ids count from 1 again."""
        self.full = False
        self._tracks: list[Track] = []
        self._roster = Roster(self.settings.tracking.memory)
        self._lookout: Lookout | None = None
        self._size: tuple[int, ...] = ()
        self._pace = Pace(self._interval)
        self._unsearched = 0  # Ticks.

    def update(
        self, frame: Pixels, time: float | None = None, allowance: Allowance = FULL
    ) -> list[Face]:
        """The faces in the next frame, by id.

        Args:
            frame: uint8, BGR or grey, as OpenCV gives it.
            time: in seconds; at `rate` if left out. Going back by more than a tenth
                of a second starts afresh.
            allowance: how much work this frame may do.
        """
        picture = as_picture(frame)
        step = self._advance(picture, time)
        if isinstance(self._strategy, FittedStrategy):
            leads = self._follow(self._strategy, picture, step, allowance)
            found = self._search(self._strategy, picture, step, allowance)
        else:
            found, leads = self._match(self._strategy.find(picture, self.observer)), []
        searched = self._start_new(found, leads) if found or leads else set()
        self._confirm(searched if step.sparse else set(), step)
        self._begin("measure")
        smooth = self.settings.tracking.smoothing
        faces = [t.report(t.identity, self._time, smooth) for t in self._tracks if t.identity]
        return sorted(faces, key=lambda face: face.id)

    def _begin(self, stage: str) -> None:
        if self.observer:
            self.observer(StageBegan(stage))  # type: ignore[arg-type]

    def _advance(self, picture: Picture, time: float | None) -> Step:
        if self._pace.restarts(time):
            self.reset()
        step = self._pace.advance(time)
        self._time = self._pace.time
        if picture.pixels.shape[:2] != self._size:
            self._size, self._lookout = picture.pixels.shape[:2], None
            for track in list(self._tracks):
                self._lose(track)
        return step

    def _start(self, finding: Finding) -> Track:
        self._tracks.append(track := Track(finding, self._time, self.settings.min_confidence))
        return track

    def _lose(self, track: Track) -> None:
        self._tracks.remove(track)
        if track.identity:
            self._roster.lost.append(track.identity)

    def _follow(
        self, strategy: FittedStrategy, picture: Picture, step: Step, allowance: Allowance
    ) -> list[Finding]:
        """Continue the tracks. Gives the faces that they led to, but that may be others.

        Between sparse frames only a face that kept its place is surely the same, and well fitted.
        """
        self._begin("follow")
        leads = []
        care, turns = Care(allowance.annealing, allowance.fine), allowance.faces
        for turn, track in enumerate(sorted(self._tracks, key=lambda track: track.time)):
            if turns is not None and turn >= turns and track.can_wait(self._time):
                continue
            predicted = track.predict(self._time)
            finding = strategy.follow(picture, predicted, track.size, care, self.observer)
            if finding is None:
                self._lose(track)
            elif step.sparse and not track.stays(finding):
                self._lose(track)
                size = abs(finding.axis)
                if lead := strategy.follow(picture, finding.shape, size, care, self.observer):
                    leads.append(lead)
            elif self._is_another(track, finding):
                self._lose(track)
                self._start(finding)
            else:
                track.observe(finding, self._time, step.ticks)
        for track in [track for track in self._tracks if track.spent]:
            self._lose(track)
        self._part()
        return leads

    def _is_another(self, track: Track, finding: Finding) -> bool:
        """Whether someone else has taken the track's place, as after a cut."""
        known = track.identity
        return known is not None and known.likeness(finding) < 0 and not self._overlapped(track)

    def _overlapped(self, track: Track) -> bool:
        """Whether another face is so near that this one's looks cannot be trusted."""
        return any(
            abs(other.finding.centre - track.finding.centre) < OVERLAP * other.size
            for other in self._tracks
            if other.identity and other is not track
        )

    def _part(self) -> None:
        """Where two tracks have run onto one face, keep the one that it looks like."""
        if len(self._tracks) < 2:
            return
        earlier: Neighbours[Track] = Neighbours()
        for one in list(self._tracks):
            for other in earlier.same_as(one.finding):
                if one in self._tracks and other in self._tracks:
                    self._lose(min(one, other, key=Track.claim))
            earlier.add(one.finding, one)

    def _search(
        self, strategy: FittedStrategy, picture: Picture, step: Step, allowance: Allowance
    ) -> list[Finding]:
        self._begin("attend")
        self._lookout = self._lookout or Lookout(strategy, picture)
        share, least_size = allowance.search, 0.0
        if len(self._tracks) >= self._limit + self.watch_limit:
            self._unsearched += step.ticks
            if self._unsearched < EVERY:
                return []
            self._unsearched, share = 0, share * SEARCH_WHEN_FULL
            least_size = CLEARLY_LARGER * min(track.size for track in self._tracks)
        tracked = [track.finding for track in self._tracks]
        lost = [] if step.sparse else self._roster.lately_lost(self._time, ANTICIPATED_FOR)
        return self._lookout.search(picture, tracked, lost, step, share, least_size, self.observer)

    def _match(self, findings: list[Finding]) -> list[Finding]:
        """Continue tracks from a search of the whole frame, and give the faces left over."""
        for track in list(self._tracks):
            if (own := next((f for f in findings if same_face(f, track.finding)), None)) is None:
                self._lose(track)
            else:
                track.observe(own, self._time)
                findings = [finding for finding in findings if finding is not own]
        return findings

    def _start_new(self, found: list[Finding], leads: list[Finding]) -> set[Track]:
        """Start tracks on new faces, the largest first. Gives those that the search found."""
        followed: Neighbours[Track] = Neighbours()
        searched = set()
        for track in self._tracks:
            followed.add(track.finding, track)
        for n, finding in enumerate(sorted(found, key=lambda one: -abs(one.axis)) + leads):
            if not followed.same_as(finding):
                followed.add(finding, track := self._start(finding))
                if n < len(found):
                    searched.add(track)
                elif not track.earned_trust:
                    self._lose(track)
        return searched

    def _confirm(self, as_in_a_picture: set[Track], step: Step) -> None:
        """Give an identity to each track that has earned one, or is a lost face."""
        self.full = False
        if not (tentative := [track for track in self._tracks if track.identity is None]):
            return
        faces = [(one.finding, one.earned_trust or one in as_in_a_picture) for one in tentative]
        identities = self._roster.recognise(faces, self._time, step)
        for track, known in zip(tentative, identities, strict=True):
            awaited = self._roster.lately_lost(self._time, self._roster.memory)
            new = track.earned_trust and not (awaited and self._overlapped(track))
            trusted = known or new or track in as_in_a_picture or track.finding.appearance is None
            if (trusted or track.kept_out) and self._make_room(track):
                track.identity = known or self._roster.enrol(track.finding, self._time)
            elif known:
                self._roster.lost.append(known)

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
            newcomer.kept_out = True
        else:
            self._lose(newcomer)
        self.full = True
        return replaces
