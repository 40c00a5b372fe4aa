"""`foveate kiosk`."""

from contextlib import closing
from pathlib import Path

from msgspec import structs

from foveate.config import load_settings
from foveate.config.errors import FoveateError
from foveate.config.live import KioskSettings
from foveate.realtime.cli import options, running
from foveate.realtime.cli.warming import warm_up


def kiosk(
    source: running.SourceArgument = None,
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
    """Run the unattended full-screen exhibit. Only Ctrl+Shift+Q quits."""
    base = load_settings(preset="kiosk")
    settings = load_settings(config, preset, sets, max_faces, rotate, base=base)
    running.check_targets(source, [stats])
    running.prepare()

    from foveate.realtime.kiosk.drawing.theme import Theme
    from foveate.realtime.kiosk.exhibit import Kiosk
    from foveate.realtime.outputs.window import Window, has_display
    from foveate.realtime.runner.session import Session
    from foveate.realtime.sources.opening import open_source

    theme = Theme(_beside(config, settings.kiosk))
    if not has_display():
        raise FoveateError(
            "there is no display for the kiosk; `foveate live --no-window` runs without one"
        )
    with (
        running.claimed_targets([stats], overwrite),
        closing(open_source(source, settings, loop=loop, patient=True)) as opened,
    ):
        warm_up(drawing=True)
        with running.deferred_signals() as signals, Window("foveate kiosk", kiosk=True) as window:
            session = Session(opened, settings)
            exhibit = Kiosk(window, session, theme, settings.live.mirror)
            running.run_session(session, exhibit.step, signals, seconds, stats, exhibit.summary)


def _beside(config: Path | None, settings: KioskSettings) -> KioskSettings:
    """A font or logo is looked for beside the settings file first."""
    for key in ("font", "logo"):
        name = getattr(settings, key)
        if config and name and (path := config.expanduser().parent / name).is_file():
            settings = structs.replace(settings, **{key: str(path)})
    return settings
