"""Show a camera's picture, and count who is facing it. It needs a display; q quits.

python examples/look_at_me.py [CAMERA, URL or VIDEO]
"""

import sys

import cv2

from foveate import draw, track
from foveate.config.errors import FoveateError

FACING = 15  # Degrees by which a head may be turned.

try:
    for frame, faces in track(sys.argv[1] if len(sys.argv) > 1 else None):
        poses = [face.pose for face in faces if face.pose]
        facing = sum(abs(pose.yaw) < FACING and abs(pose.pitch) < FACING for pose in poses)
        words = f"{facing} of {len(faces)} facing the camera"
        cv2.rectangle(frame, (0, 0), (460, 56), (0, 0, 0), cv2.FILLED)
        cv2.putText(frame, words, (20, 40), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)
        cv2.imshow("foveate", draw(frame, faces, "contours"))
        if cv2.waitKey(1) == ord("q"):
            break
except FoveateError as error:
    sys.exit(str(error))
