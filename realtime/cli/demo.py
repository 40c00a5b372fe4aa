"""`foveate demo`."""

from contextlib import closing

from foveate.config import Settings, load_settings
from foveate.realtime.cli import options, running
from foveate.realtime.cli.live import live
from foveate.realtime.cli.shell import say
from foveate.realtime.cli.warming import warm_up
from foveate.recordings import DEMO


def demo(
    seconds: running.Seconds = None,
    config: options.Config = None,
    preset: options.Preset = None,
    sets: options.Sets = None,
    max_faces: options.MaxFaces = None,
) -> None:
    """Show the tracker on a bundled clip. With no display, write the annotated video."""
    from foveate.realtime.outputs.window import has_display

    if not has_display():
        _write_video(load_settings(config, preset, sets, max_faces))
        return
    say("Playing the bundled clip: h lists the keys, q quits. `foveate live` uses your camera.")
    live(
        str(DEMO),
        loop=True,
        seconds=seconds,
        config=config,
        preset=preset,
        sets=sets,
        max_faces=max_faces,
    )


def _write_video(settings: Settings) -> None:
    from foveate.pipeline import Tracker
    from foveate.realtime.frames import Result
    from foveate.realtime.outputs.table import OUTPUTS, OutputOptions
    from foveate.realtime.runner.threads import run
    from foveate.realtime.sources.video import VideoFile
    from foveate.realtime.viewer.snapshots import new_file

    warm_up(drawing=True)
    tracker, path = Tracker(settings), new_file(".mp4", "foveate-demo")
    styled = OutputOptions(style=lambda: settings.live.style)
    with closing(OUTPUTS["video"].open(path, styled)) as video:
        run(
            VideoFile(DEMO, rotate=settings.rotate),
            lambda frame: Result(frame, tracker.update(frame.image, frame.time)),
            [video],
        )
    say(f"There is no display, so the annotated video was written to {path.absolute()}")
