"""`foveate measure`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from foveate.config import load_settings
from foveate.config.errors import FoveateError, UsageError
from foveate.realtime.batch.names import WRITTEN_PICTURES
from foveate.realtime.cli import options
from foveate.realtime.cli.shell import FAILED, say
from foveate.realtime.cli.warming import warm_up
from foveate.realtime.outputs.claims import refuse_existing

if TYPE_CHECKING:
    from foveate.realtime.batch.inputs import Input

NEAREST, FURTHEST = 25, 90
"""Millimetres between the pupils: less than a newborn's, and more than any adult's."""
SHEET_ENDING = ".measured.png"


def measure(
    given: Annotated[
        Path, Argument(metavar="INPUT", help="A picture, a video, or a folder of them.")
    ],
    as_json: Annotated[
        bool, Option("--json", help="Print one line of JSON for each file, not a table.")
    ] = False,
    sheet: Annotated[
        Path | None,
        Option(metavar="PATH", help="A picture of the measured lines; for a folder, a folder."),
    ] = None,
    pupil_distance: Annotated[
        float | None,
        Option(metavar="MM", help="The known distance between the pupils, as the scale."),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing sheet.")] = False,
    config: options.Config = None,
    preset: options.Preset = None,
    sets: options.Sets = None,
    max_faces: options.MaxFaces = None,
    rotate: options.Rotate = None,
) -> None:
    """Measure eyes, nose and mouth, in millimetres with uncertainties.

    The face must be seen from the front, with open eyes. This is no medical device.
    """
    settings = load_settings(config, preset, sets, max_faces, rotate)
    if pupil_distance is not None and not NEAREST <= pupil_distance <= FURTHEST:
        raise UsageError(
            f"--pupil-distance takes millimetres, from {NEAREST} to {FURTHEST},"
            f" not {pupil_distance:g}"
        )
    if settings.strategy != "fitted":
        raise UsageError("measuring needs the fitted model, which gives the head's pose")

    from foveate.realtime.batch.inputs import find_inputs

    inputs = find_inputs([given])
    if given.is_dir():
        inputs = [each for each in inputs if not each.name.endswith(SHEET_ENDING)]
    sheets = _sheets(sheet, inputs, given.is_dir(), overwrite)
    warm_up(drawing=bool(sheets))

    from foveate.realtime.measure.examination import examine
    from foveate.realtime.measure.report import json_line, table
    from foveate.realtime.measure.sheet import draw_measurements
    from foveate.realtime.outputs.annotated import save_picture
    from foveate.realtime.outputs.lines import STANDARD_OUTPUT, LineFile
    from foveate.realtime.sources.picture import PictureFile
    from foveate.realtime.sources.video import VideoFile

    out, failed = LineFile(STANDARD_OUTPUT), False
    for each in inputs:
        try:
            reader = PictureFile if each.is_picture else VideoFile
            source = reader(each.path, each.name, rotate=settings.rotate)
            result = examine(source, settings, pupil_distance)
        except FoveateError as error:
            say(f"foveate: {error}")
            failed = True
            continue
        if as_json or result.measured:
            out.write((json_line(result) if as_json else table(result)).encode() + b"\n")
        for trouble in result.troubles:
            say(f"foveate: {each.name}: {trouble}")
        failed |= bool(result.losses) or not result.measured
        if result.measured and each in sheets:
            sheets[each].parent.mkdir(parents=True, exist_ok=True)
            save_picture(sheets[each], draw_measurements(result))
    if failed:
        raise Exit(FAILED)


def _sheets(
    sheet: Path | None, inputs: list["Input"], several: bool, overwrite: bool
) -> dict["Input", Path]:
    """Where each input's sheet goes; what cannot work is refused before any work is done."""
    if sheet is None:
        return {}
    if several or sheet.is_dir():
        if not sheet.is_dir() and (sheet.exists() or sheet.suffix.lower() in WRITTEN_PICTURES):
            raise UsageError(f"--sheet must name a folder when INPUT is one, not {sheet}")
        paths = {each: sheet / f"{each.place}{SHEET_ENDING}" for each in inputs}
    elif sheet.suffix.lower() in WRITTEN_PICTURES:
        paths = {inputs[0]: sheet}
    else:
        raise UsageError(f"--sheet must end in one of {', '.join(WRITTEN_PICTURES)}: {sheet}")
    for each, path in paths.items():
        if path.exists() and each.path.exists() and path.samefile(each.path):
            raise UsageError(f"--sheet would replace the input, {path}")
        if not overwrite:
            refuse_existing(path)
    return paths
