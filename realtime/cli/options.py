"""The options that commands share. Each defaults to `None`, and they go to `load_settings`."""

from pathlib import Path
from typing import Annotated

from typer import Option

Config = Annotated[
    Path | None,
    Option("--config", metavar="FILE", help="A YAML file of settings; see `foveate config`."),
]
Preset = Annotated[
    str | None, Option("--preset", metavar="NAME", help="Named settings to start from.")
]
Sets = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one setting. May be repeated."),
]
MaxFaces = Annotated[
    int | None, Option("--max-faces", metavar="N", help="The most faces to follow at once.")
]
Rotate = Annotated[
    int | None,
    Option("--rotate", metavar="DEGREES", help="Turn every frame clockwise by 90, 180 or 270."),
]
Fields = Annotated[
    str | None,
    Option(
        "--fields",
        metavar="NAMES",
        help="What to write of each face, with commas between: box, pose, eyes, gaze, mouth,"
        " blinks, landmarks, ibug68, or single fields and landmarks. Default: all.",
    ),
]

IF_NO_FACE = (
    "If it lies on its side, try --rotate 90 or 270; if the faces are small,"
    " --set search.min_eye_fraction=0; if they are dark or blurred, --set min_confidence=0.2."
)
