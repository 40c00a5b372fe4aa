"""The one table of outputs, from which `live` and `process` open theirs."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from foveate.config.analysis import FACES_LIVE
from foveate.config.live import Style
from foveate.realtime.outputs.annotated import AnnotatedPicture, AnnotatedVideo
from foveate.realtime.outputs.background import Background, DataFile
from foveate.realtime.outputs.base import Output
from foveate.realtime.outputs.csv import CsvOutput
from foveate.realtime.outputs.fields import ALL, Selection
from foveate.realtime.outputs.h264 import container_format
from foveate.realtime.outputs.jsonl import JsonLinesOutput
from foveate.realtime.outputs.lines import name_of
from foveate.realtime.outputs.osc import OscOutput, resolve_address
from foveate.realtime.outputs.timeline import TimelineOutput
from foveate.realtime.sources.sequence import FrameSequence
from foveate.realtime.sources.video import VideoFile

Destination = str | Path


class OutputOptions(NamedTuple):
    """All that any output is made from.

    Attributes:
        slots: how many faces there can be.
        style: gives the overlay's style, which a key may change while a video is written.
        original: the recording that the frames come from, for its sound and timing.
        append: whether lines are added to a file that has its header already.
    """

    selection: Selection = ALL
    slots: int = FACES_LIVE
    style: Callable[[], Style] = lambda: "signals"
    original: VideoFile | FrameSequence | None = None
    append: bool = False


class OutputKind(NamedTuple):
    """Attributes:
    draws: whether it needs the frame's pixels, in colour.
    live: how it keeps up with a camera. It is quick enough to run `inline`, or it gets a thread
        and is `lossless` or `lossy`.
    check: refuses a destination that cannot work, without touching it.
    """

    open: Callable[[Destination, OutputOptions], Output]
    draws: bool
    live: Literal["inline", "lossless", "lossy"]
    check: Callable[[Destination], object] = str


OUTPUTS: dict[str, OutputKind] = {
    "osc": OutputKind(
        lambda to, options: OscOutput(str(to), options.slots, options.selection),
        draws=False,
        live="inline",
        check=lambda to: resolve_address(str(to)),
    ),
    "csv": OutputKind(
        lambda to, options: CsvOutput(to, options.selection, append=options.append),
        draws=False,
        live="lossless",
    ),
    "jsonl": OutputKind(
        lambda to, options: JsonLinesOutput(to, options.selection, append=options.append),
        draws=False,
        live="lossless",
    ),
    "video": OutputKind(
        lambda to, options: AnnotatedVideo(to, options.style, options.original),
        draws=True,
        live="lossy",
        check=container_format,
    ),
    "picture": OutputKind(
        lambda to, options: AnnotatedPicture(Path(to), options.style()), draws=True, live="lossy"
    ),
    "plot": OutputKind(lambda to, _: TimelineOutput(Path(to)), draws=True, live="lossy"),
}


def in_background(name: str, to: Destination, options: OutputOptions, *, lossy: bool) -> Background:
    """Any output, on a thread of its own."""
    kind = OUTPUTS[name]
    output = kind.open(to, options)
    if kind.draws or lossy:
        return Background(output, lossy=lossy)
    return DataFile(output, name_of(to))


def open_live(name: str, to: Destination, options: OutputOptions) -> Output:
    """An output that never makes a live run wait."""
    kind = OUTPUTS[name]
    if kind.live == "inline":
        return kind.open(to, options)
    return in_background(name, to, options, lossy=kind.live == "lossy")
