"""Print where attention went in a picture, and what became of each place.

python examples/why_there.py PICTURE
"""

import sys

import cv2

from foveate import find_faces
from foveate.pipeline.events import Event, Fixated, Judged


def tell(event: Event) -> None:
    if isinstance(event, Fixated):
        place = f"({event.ellipse.x:.0f}, {event.ellipse.y:.0f})"
        print(f"fixation {event.number} at {place}, saliency {event.saliency:.2f}: ", end="")
    elif isinstance(event, Judged):
        print(f"refused by the {event.refused_by}" if event.refused_by else "a face")


if len(sys.argv) != 2:
    sys.exit(__doc__)
if (picture := cv2.imread(sys.argv[1])) is None:
    sys.exit(f"cannot read {sys.argv[1]}")
find_faces(picture, observer=tell)
