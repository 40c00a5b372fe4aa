"""Measuring the faces of one picture or clip."""

from contextlib import closing
from typing import NamedTuple

from msgspec.structs import replace

from foveate.config import Settings
from foveate.config.analysis import FACES_RECORDED
from foveate.config.errors import FoveateError
from foveate.config.settings import completed
from foveate.pipeline import Tracker, find_faces
from foveate.pipeline.anthropometry.subject import Subject
from foveate.realtime.sources.picture import PictureFile
from foveate.realtime.sources.video import VideoFile


class Examination(NamedTuple):
    """`losses` says, in words, what of the file could not be decoded."""

    source: str
    is_picture: bool
    pupil_distance: float | None
    measured: list[Subject]
    refused: list[Subject]
    losses: list[str]

    @property
    def troubles(self) -> list[str]:
        if not (self.measured or self.refused):
            return [*self.losses, "no face was found"]
        where = "" if self.is_picture else " in any frame"
        return self.losses + [
            f"face {subject.face.id} cannot be measured{where}: {refusal.reason}"
            for subject in self.refused
            if (refusal := subject.refusal)
        ]


def examine(
    source: PictureFile | VideoFile, settings: Settings, pupil_distance: float | None = None
) -> Examination:
    # Edges are followed in a frame's own pixels, so the landmarks must be that frame's own too.
    unsmoothed = replace(settings, tracking=replace(settings.tracking, smoothing=False))
    tracker = Tracker(completed(unsmoothed, FACES_RECORDED))
    subjects: dict[int, Subject] = {}
    is_picture = isinstance(source, PictureFile)
    with closing(source):
        for _, number, time, image, _ in source:
            faces = find_faces(image, settings) if is_picture else tracker.update(image, time)
            usable = 0
            for face in faces:
                if face.id not in subjects:
                    subjects[face.id] = Subject(face, pupil_distance)
                usable += subjects[face.id].add(image, face, number)
            if usable > 1 and pupil_distance is not None:
                raise FoveateError(
                    f"{source.name} shows several faces, and --pupil-distance is one person's;"
                    " --max-faces 1 measures the largest"
                )
    measured = [subject for subject in subjects.values() if not subject.refusal]
    refused = [subject for subject in subjects.values() if subject.refusal]
    return Examination(source.name, is_picture, pupil_distance, measured, refused, source.losses)
