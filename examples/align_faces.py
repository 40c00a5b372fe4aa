"""Cut each face out of a photograph, upright and with the eyes in fixed places.

python examples/align_faces.py PICTURE FOLDER
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from foveate import find_faces

SIDE = 256
EYES = np.array([[0.36, 0.42], [0.64, 0.42]], np.float32) * SIDE

if len(sys.argv) != 3:
    sys.exit(__doc__)
source, folder = map(Path, sys.argv[1:])
if (picture := cv2.imread(str(source))) is None:
    sys.exit(f"cannot read {source}")

if folder.is_file():
    sys.exit(f"{folder} is a file, not a folder")
folder.mkdir(parents=True, exist_ok=True)
faces = find_faces(picture)
for face in faces:
    eyes = np.array([face["right_iris"], face["left_iris"]])
    matrix, _ = cv2.estimateAffinePartial2D(eyes, EYES)
    aligned = cv2.warpAffine(picture, matrix, (SIDE, SIDE))
    cv2.imwrite(str(folder / f"{source.stem}-{face.id}.png"), aligned)
print(f"faces written to {folder}: {len(faces)}")
