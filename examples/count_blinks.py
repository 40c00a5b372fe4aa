"""Print each blink in a video, and how many each person made.

python examples/count_blinks.py [VIDEO]

With no video it takes the demo clip, whose two portraits never blink.
"""

import sys

import cv2

from foveate import Tracker
from foveate.recordings import DEMO

path = sys.argv[1] if len(sys.argv) > 1 else str(DEMO)
video = cv2.VideoCapture(path)
if not video.isOpened():
    sys.exit(f"cannot open {path}")

tracker, blinks = Tracker(), {}
while (frame := video.read()[1]) is not None:
    time = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
    for face in tracker.update(frame, time):
        blinks[face.id] = face.blinks
        if face.blink:
            print(
                f"{face.blink.start:7.2f} s  face {face.id} blinks for {face.blink.duration:.2f} s"
            )

for person, count in blinks.items():
    print(f"face {person}: {count} blinks")
