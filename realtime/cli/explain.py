"""`foveate explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from foveate.config import load_settings
from foveate.config.errors import UsageError
from foveate.realtime.batch.names import WRITTEN_PICTURES
from foveate.realtime.cli import options
from foveate.realtime.cli.shell import say
from foveate.realtime.cli.warming import warm_up
from foveate.realtime.outputs.claims import refuse_existing


def explain(
    picture: Annotated[Path, Argument(metavar="PICTURE", help="The picture to analyse.")],
    out: Annotated[Path, Option(metavar="PATH", help="Where the sheet goes, such as sheet.png.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing sheet.")] = False,
    config: options.Config = None,
    preset: options.Preset = None,
    sets: options.Sets = None,
    max_faces: options.MaxFaces = None,
    rotate: options.Rotate = None,
) -> None:
    """Draw a sheet of every step from a picture to its landmarks, or to why there are none.

    With --preset paper it shows the method as published.
    """
    settings = load_settings(config, preset, sets, max_faces, rotate)
    if out.suffix.lower() not in WRITTEN_PICTURES:
        raise UsageError(f"--out must end in one of {', '.join(WRITTEN_PICTURES)}: {out}")
    if out.exists() and picture.exists() and out.samefile(picture):
        raise UsageError(f"--out would replace the picture, {out}")
    if not overwrite:
        refuse_existing(out)

    from foveate.realtime.sources.picture import PictureFile

    source = PictureFile(picture, rotate=settings.rotate)
    image = source.read()
    for loss in source.losses:
        say(f"foveate: {source.name}: {loss}")

    from foveate.realtime.explain import explanation
    from foveate.realtime.explain.sheet import draw_sheet
    from foveate.realtime.outputs.annotated import save_picture

    warm_up(drawing=True)
    explained = explanation.explain(source.name, image, settings)
    out.parent.mkdir(parents=True, exist_ok=True)
    save_picture(out, draw_sheet(explained))
    if refusal := explained.refusal():
        say(f"{refusal} {refusal.advice}")
    say(f"Wrote {out}")
