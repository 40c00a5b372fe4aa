"""Measuring the faces of one picture or clip."""

from contextlib import closing
from typing import NamedTuple

from msgspec.structs import replace

from foveate.config import Settings
from foveate.config.analysis import FACES_RECORDED
from foveate.config.errors import FoveateError
from foveate.config.settings import completed
from foveate.pipeline import Tracker, find_faces
from foveate.pipeline.measures.sitting import Sitting
from foveate.realtime.batch.inputs import Input
from foveate.realtime.sources.picture import PictureFile
from foveate.realtime.sources.video import VideoFile


class Examination(NamedTuple):
    """`losses` says, in words, what of the file could not be decoded."""

    source: str
    is_picture: bool
    pupil_distance: float | None
    measured: list[Sitting]
    refused: list[Sitting]
    losses: list[str]

    @property
    def troubles(self) -> list[str]:
        if not (self.measured or self.refused):
            return [*self.losses, "no face was found"]
        where = "" if self.is_picture else " in any frame"
        return self.losses + [
            f"face {sitting.face.id} cannot be measured{where}: {refusal.reason}"
            for sitting in self.refused
            if (refusal := sitting.refusal)
        ]


def examine(given: Input, settings: Settings, pupil_distance: float | None = None) -> Examination:
    # Edges are followed in a frame's own pixels, so the landmarks must be that frame's own too.
    unsmoothed = replace(settings, tracking=replace(settings.tracking, smoothing=False))
    tracker = Tracker(completed(unsmoothed, FACES_RECORDED))
    sittings: dict[int, Sitting] = {}
    reader = PictureFile if given.is_picture else VideoFile
    source = reader(given.path, given.name, rotate=settings.rotate)
    with closing(source):
        for _, number, time, image, _ in source:
            faces = find_faces(image, settings) if given.is_picture else tracker.update(image, time)
            usable = 0
            for face in faces:
                if face.id not in sittings:
                    sittings[face.id] = Sitting(face, pupil_distance)
                usable += sittings[face.id].add(image, face, number)
            if usable > 1 and pupil_distance is not None:
                raise FoveateError(
                    f"{given.name} shows several faces, and --pupil-distance is one person's;"
                    " --max-faces 1 measures the largest"
                )
    measured = [sitting for sitting in sittings.values() if not sitting.refusal]
    refused = [sitting for sitting in sittings.values() if sitting.refusal]
    return Examination(
        given.name, given.is_picture, pupil_distance, measured, refused, source.losses
    )
