"""One input file, from its first frame to its results' final names. It runs on any worker."""

import math
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

from foveate.config import Settings
from foveate.config.errors import FoveateError
from foveate.metadata import version
from foveate.pipeline import Tracker, find_faces
from foveate.pipeline.models import UnusableModel, model_digest
from foveate.realtime.batch.inputs import Input
from foveate.realtime.batch.names import WRITTEN_PICTURES, Kind, partial_of
from foveate.realtime.batch.record import Fingerprint, Outcome, Provenance, publish, stamp
from foveate.realtime.frames import Frame, Result
from foveate.realtime.outputs.base import Output
from foveate.realtime.outputs.claims import InUse, claimed, refuse_existing
from foveate.realtime.outputs.fields import Selection
from foveate.realtime.outputs.lines import Unwritable, make_folder
from foveate.realtime.outputs.summary import Summary, SummaryOutput
from foveate.realtime.outputs.table import OUTPUTS, OutputOptions
from foveate.realtime.runner.threads import run
from foveate.realtime.sources.base import Source
from foveate.realtime.sources.files import Unreadable
from foveate.realtime.sources.picture import PictureFile
from foveate.realtime.sources.sequence import FrameSequence
from foveate.realtime.sources.video import VideoFile

Moving = VideoFile | FrameSequence
Opened = Moving | PictureFile
Report = Callable[[int, int, float], None]
"""Is told a job's number, its frames so far, and the share of it that they are."""

_FRAMES_A_REPORT = 16


class Target(NamedTuple):
    """Somewhere to write.

    Attributes:
        role: a `result` is written under its partial name and then published; a `piece` is taken
            over by someone else; a `stream` is added to, as standard output is.
    """

    kind: Kind
    path: Path
    role: str = "result"


class Job(NamedTuple):
    """`patience` is the seconds for which to wait if its results are being written."""

    number: int
    input: Input
    targets: tuple[Target, ...]
    settings: Settings
    selection: Selection
    provenance: Provenance
    overwrite: bool = False
    patience: float = 0.0


def run_job(job: Job, report: Report | None = None) -> Outcome:
    """Whatever is wrong with this one file is in the outcome. What concerns all files is raised."""
    if (version(), model_digest()) != (job.provenance.version, job.provenance.model):
        raise FoveateError("a worker has another version of foveate, or another model")
    summary = Summary(job.input.name)
    try:
        with ExitStack() as stack:
            source = stack.enter_context(closing(_open(job)))
            results = [target.path for target in job.targets if target.role == "result"]
            for result in results:
                make_folder(result.parent)
                stack.enter_context(claimed(result, job.patience))
                if not (job.overwrite or job.patience):  # Another run may have made it meanwhile.
                    refuse_existing(result)
                stack.callback(_discard_if_empty, result, summary)
            outcome = Outcome(summary, _analyse(source, job, summary, report))
            for result in results:
                publish(result, job.provenance, [outcome])
            return outcome
    except Unreadable as error:
        summary.failure = error.reason
    except (BrokenPipeError, InUse, UnusableModel):
        raise
    except Exception as error:
        if isinstance(error, Unwritable) and error.no_room:
            raise
        expected = isinstance(error, FoveateError | OSError)
        said = str(error) if expected else f"{type(error).__name__}: {error}"
        summary.failure = " ".join(said.encode("utf-8", "backslashreplace").decode().split())
    return Outcome(summary)


def _discard_if_empty(result: Path, summary: Summary) -> None:
    if not summary.frames:
        with suppress(OSError):
            partial_of(result).unlink()


def _analyse(source: Opened, job: Job, summary: Summary, report: Report | None) -> Fingerprint:
    before = stamp(job.input.files)
    with ExitStack() as stack:
        outputs: list[Output] = []
        for target in job.targets:
            outputs.append(_output(target, job, source))
            stack.callback(outputs[-1].close)
        outputs.append(SummaryOutput(summary))
        stack.callback(outputs[-1].close)
        if isinstance(source, PictureFile):
            _analyse_picture(source, job.settings, outputs, summary)
        else:
            _analyse_video(source, job, outputs, summary, report)
    summary.losses = source.losses
    fingerprint = Fingerprint.of(job.input.files)
    if (fingerprint.size, fingerprint.modified_ns) != before:
        raise Unreadable(job.input.path, "it changed while it was read; is it still being copied?")
    return fingerprint


def _open(job: Job) -> Opened:
    path, name, rotate = job.input.path, job.input.name, job.settings.rotate
    if job.input.is_picture:
        return PictureFile(path, name, rotate=rotate)
    end = math.inf if job.provenance.end is None else job.provenance.end
    start = job.provenance.start
    if job.input.frames and (rate := job.provenance.sequence):
        return FrameSequence(job.input.frames, rate, name, rotate=rotate, start=start, end=end)
    # Grey is analysed whatever is written, so that the results do not depend on that.
    colour = any(OUTPUTS[target.kind].draws for target in job.targets)
    return VideoFile(path, name, rotate=rotate, start=start, end=end, grey=True, colour=colour)


def _output(target: Target, job: Job, source: Opened) -> Output:
    path = partial_of(target.path) if target.role == "result" else target.path
    make_folder(path.parent)
    still = target.kind == "video" and path.suffix.lower() in WRITTEN_PICTURES
    original = None if isinstance(source, PictureFile) else source
    options = OutputOptions(job.selection, original=original, append=target.role == "stream")
    return OUTPUTS["picture" if still else target.kind].open(path, options)


def _analyse_video(
    video: Moving, job: Job, outputs: list[Output], summary: Summary, report: Report | None
) -> None:
    tracker = Tracker(job.settings, rate=1 / video.interval)
    tracker.watch_limit = True
    length = min(video.duration or math.inf, video.end) - video.start
    analysed = 0

    def analyse(frame: Frame) -> Result:
        nonlocal analysed
        faces = tracker.update(frame.image if frame.grey is None else frame.grey, frame.time)
        summary.limit_frames += bool(tracker.full)
        analysed += 1
        if report and not analysed % _FRAMES_A_REPORT and length > 0:
            report(job.number, analysed, min((frame.time - video.start) / length, 1))
        return Result(frame, faces)

    run(video, analyse, outputs)
    if not summary.frames:
        raise Unreadable(video.path, "it has no frame between --start and --end")


def _analyse_picture(
    picture: Source, settings: Settings, outputs: list[Output], summary: Summary
) -> None:
    for frame in picture:
        faces = find_faces(frame.image, settings)
        summary.limit_frames += len(faces) == settings.max_faces
        for output in outputs:
            output.write(Result(frame, faces))
