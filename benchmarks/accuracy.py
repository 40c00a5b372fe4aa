"""Accuracy against human labels, and false faces, beside FaceMesh."""

from benchmarks.scoring import facemesh, labels_of, ours, score
from benchmarks.tables import table
from foveate.config.analysis import FACES_RECORDED
from foveate.pipeline import find_faces
from foveate.realtime.sources.picture import read_picture
from training.data import DATA, negatives

SHOWN = {
    "bioid": ("found", "error", "iris<5", "extra"),
    "wild": ("found", "error", "raw", "ibug68"),
    "wild-hard": ("found", "error"),
}


def accuracy() -> str:
    rows = []
    for name, keys in SHOWN.items():
        labels = labels_of(name)
        paths = [DATA / name / label["image"] for label in labels]
        found = [ours(find_faces(read_picture(path), max_faces=FACES_RECORDED)) for path in paths]
        scores = score(labels, found), score(labels, facemesh(paths, FACES_RECORDED))
        cells = [", ".join(f"{one[key]:g}" for key in keys) for one in scores]
        rows.append([f"`{name}`, {len(paths)} pictures: {', '.join(keys)}", *cells])
    paths = negatives(held_out=True)
    counts = sum(len(find_faces(read_picture(p))) for p in paths), sum(map(len, facemesh(paths)))
    rows.append([f"false faces in {len(paths)} kept-out pictures with none", *map(str, counts)])
    return table(["", "foveate", "FaceMesh"], rows)
