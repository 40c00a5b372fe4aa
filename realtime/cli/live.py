"""`foveate live`."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

from typer import Option

from foveate.config import load_settings
from foveate.config.analysis import FACES_LIVE
from foveate.config.errors import FoveateError
from foveate.realtime.cli import options, running
from foveate.realtime.cli.shell import say
from foveate.realtime.cli.warming import warm_up


def live(
    source: running.SourceArgument = None,
    no_window: Annotated[bool, Option("--no-window", help="Only write the outputs.")] = False,
    jsonl: Annotated[
        Path | None, Option(metavar="PATH", help="Write JSON Lines; - is standard output.")
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="PATH", help="Write CSV; - is standard output.")
    ] = None,
    osc: Annotated[
        str | None, Option(metavar="[HOST:]PORT", help="Send OSC; with no host, to this machine.")
    ] = None,
    record: Annotated[
        Path | None, Option(metavar="PATH", help="Record the picture and its overlay, as H.264.")
    ] = None,
    fields: options.Fields = None,
    loop: running.Loop = False,
    seconds: running.Seconds = None,
    stats: running.Stats = None,
    overwrite: running.Overwrite = False,
    config: options.Config = None,
    preset: options.Preset = None,
    sets: options.Sets = None,
    max_faces: options.MaxFaces = None,
    rotate: options.Rotate = None,
) -> None:
    """Follow the faces before a camera, in a stream or in a video as it plays.

    In the window, h lists the keys.
    """
    settings = load_settings(config, preset, sets, max_faces, rotate)
    running.check_targets(source, targets := [jsonl, csv, record, stats])
    running.prepare()

    from foveate.realtime.outputs.background import DataFile
    from foveate.realtime.outputs.fields import select
    from foveate.realtime.outputs.table import OUTPUTS, OutputOptions, open_live
    from foveate.realtime.runner.session import Session
    from foveate.realtime.runner.threads import POLL
    from foveate.realtime.sources.opening import open_source
    from foveate.realtime.viewer.recording import RecordButton

    chosen = OutputOptions(select(fields), settings.max_faces or FACES_LIVE)
    named: dict[str, str | Path | None] = {"osc": osc, "csv": csv, "jsonl": jsonl}
    for name, to in (named | {"video": record}).items():
        if to:
            OUTPUTS[name].check(to)
    if not no_window:
        from foveate.realtime.outputs.window import Window, has_display
        from foveate.realtime.viewer.viewer import Viewer

        if not has_display():
            raise FoveateError("there is no display for a window; --no-window runs without one")

    with ExitStack() as stack:
        stack.enter_context(running.claimed_targets(targets, overwrite))
        opened = stack.enter_context(closing(open_source(source, settings, loop=loop)))
        warm_up(drawing=bool(record) or not no_window)
        signals = stack.enter_context(running.deferred_signals())
        outputs = [
            stack.enter_context(closing(open_live(name, to, chosen)))
            for name, to in named.items()
            if to
        ]
        files = [output for output in outputs if isinstance(output, DataFile)]
        stack.callback(running.drain, files, signals)
        recorder = stack.enter_context(closing(RecordButton(settings.live.style, record)))
        # A slow file gets fresh frames with gaps, unless that would starve OSC too.
        pacing = [] if osc else files
        session = Session(
            opened, settings, [*outputs, recorder], lambda: any(f.lags for f in pacing)
        )
        if no_window:
            running.run_session(session, lambda: not session.wait(POLL), signals, seconds, stats)
        else:
            window = stack.enter_context(Window(f"foveate: {opened.name}"))
            viewer = Viewer(window, session, settings.live, recorder)
            running.run_session(session, viewer.step, signals, seconds, stats)
        if session.statistics.analysed and not session.analysis.any_face:
            say(f"No face was found in {opened.name}. {options.IF_NO_FACE}")
