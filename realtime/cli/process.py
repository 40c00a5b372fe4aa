"""`foveate process`."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from foveate.config import Settings, load_settings
from foveate.config.analysis import FACES_RECORDED
from foveate.config.errors import UsageError
from foveate.config.settings import completed
from foveate.realtime.batch.names import DEFAULT_FOLDER, Kind
from foveate.realtime.cli import options
from foveate.realtime.cli.shell import FAILED, say

if TYPE_CHECKING:
    from foveate.realtime.batch.batch import Batch
    from foveate.realtime.outputs.summary import Summary

SLOWEST, FASTEST = 1e-6, 1000
"""Frames a second of a sequence: one in twelve days, and the most that times tell apart."""


def process(
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT", readable=False, help="Videos, pictures, or folders of them."),
    ],
    jsonl: Annotated[
        Path | None, Option(metavar="PATH", help="One JSON Lines file; - is standard output.")
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="PATH", help="One CSV file; - is standard output.")
    ] = None,
    video: Annotated[
        Path | None,
        Option(metavar="PATH", help="The annotated video or picture; for several, a folder."),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="PATH", help="The timeline, as PNG; for several, a folder.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="CSV and JSON Lines for each input, and a summary."),
    ] = None,
    fields: options.Fields = None,
    start: Annotated[
        str | None, Option(metavar="TIME", help="Begin here: seconds, or [H:]M:S.")
    ] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Stop before this time.")] = None,
    sequence: Annotated[
        float | None,
        Option(
            metavar="RATE", help="A folder's pictures are one video, of so many frames a second."
        ),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace existing results.")] = False,
    jobs: Annotated[int, Option(metavar="N", min=1, help="Files to work on at once.")] = 1,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler, with shared storage.")
    ] = None,
    config: options.Config = None,
    preset: options.Preset = None,
    sets: options.Sets = None,
    max_faces: options.MaxFaces = None,
    rotate: options.Rotate = None,
) -> None:
    """Find the faces in videos, pictures and whole folders.

    With no output named, results go to ./foveate-out/. Running a folder again does only what is
    missing.
    """
    settings = completed(load_settings(config, preset, sets, max_faces, rotate), FACES_RECORDED)
    if sequence is not None and not SLOWEST <= sequence <= FASTEST:
        raise UsageError(f"--sequence takes frames a second, such as 25 or 0.5, not {sequence:g}")
    first, last = _seconds(start, "--start") or 0.0, _seconds(end, "--end")
    if last is not None and last <= first:
        raise UsageError("--end must come after --start")
    if cluster and jobs > 1:
        raise UsageError("give --jobs or --cluster, not both: a cluster has its own workers")
    given: dict[Kind, Path | None] = {"jsonl": jsonl, "csv": csv, "video": video, "plot": plot}
    named = {kind: path for kind, path in given.items() if path}
    by_default = not (named or out)
    out = DEFAULT_FOLDER if by_default else out

    from foveate.realtime.batch.batch import Batch, Request
    from foveate.realtime.outputs.fields import select

    batch = Batch(
        Request(
            inputs,
            named,
            out,
            settings,
            select(fields),
            first,
            last,
            overwrite,
            jobs,
            cluster,
            sequence,
        )
    )
    if by_default:
        say(f"Results go to ./{DEFAULT_FOLDER}/ (--video and --plot add pictures of them).")
    if not cluster:
        _compile_once(drawing=video is not None)
    data_on_terminal = Path("-") in named.values() and sys.stdout.isatty()
    try:
        batch.run(_tell_trouble, show_progress=sys.stderr.isatty() and not data_on_terminal)
    except KeyboardInterrupt:
        say("Interrupted. What was unfinished has 'partial' in its name.")
        raise
    _conclude(batch, settings)


def _compile_once(*, drawing: bool) -> None:
    """Here, where it can be shown, and not in each worker."""
    from foveate.pipeline.jit.cache import is_complete

    if drawing or not is_complete():
        from foveate.realtime.cli.warming import warm_up

        warm_up(drawing=drawing)


def _seconds(text: str | None, option: str) -> float | None:
    if text is None:
        return None
    try:
        parts = [float(part) for part in text.strip().removesuffix("s").split(":")]
    except ValueError:
        parts = []
    if not 1 <= len(parts) <= 3 or "-" in text or not all(map(math.isfinite, parts)):
        raise UsageError(f"{option} takes seconds or [H:]M:S, such as 90.5 or 1:30.5, not '{text}'")
    return sum(part * 60**place for place, part in enumerate(reversed(parts)))


def _tell_trouble(summary: "Summary") -> None:
    if summary.message:
        say(f"foveate: {summary.source}: {summary.message}")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _listing(names: list[str]) -> str:
    return names[0] + (f" and {_count(len(names) - 1, 'other file')}" if len(names) > 1 else "")


def _conclude(batch: "Batch", settings: Settings) -> None:
    summaries = [outcome.summary for outcome in batch.outcomes]
    if full := [summary.source for summary in summaries if summary.limit_frames]:
        limit = _count(settings.max_faces or FACES_RECORDED, "face")
        say(f"The limit of {limit} was reached in {_listing(full)}; --max-faces raises it.")
    videos = (one for one, each in zip(summaries, batch.inputs, strict=True) if not each.is_picture)
    if empty := [summary.source for summary in videos if summary.frames and not summary.seen]:
        say(f"No face was found in {_listing(empty)}. {options.IF_NO_FACE}")
    statuses = [summary.status for summary in summaries]
    if statuses != ["failed"]:
        frames = sum(summary.frames for summary in summaries)
        faces = sum(len(summary.seen) for summary in summaries)
        notes = {"done before": batch.skipped} | {
            status: statuses.count(status) for status in ("damaged", "failed")
        }
        remarks = "".join(f"; {number:,} {note}" for note, number in notes.items() if number)
        files = _count(len(summaries), "file")
        say(f"{files}, {_count(frames, 'frame')}, {_count(faces, 'face')}{remarks}.")
    if set(statuses) != {"ok"}:
        raise Exit(FAILED)
