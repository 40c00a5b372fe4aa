"""Accuracy against human labels, and false faces, beside FaceMesh."""

from benchmarks.scorers.landmarks import score
from benchmarks.sets import faceless, facemesh, labelled, ours
from benchmarks.tables import figure, table
from foveate.config.analysis import FACES_RECORDED
from foveate.pipeline import find_faces
from training.data import negatives

SETS = "bioid", "wild", "wild-hard"


def accuracy() -> str:
    rows = []
    for name in SETS:
        paths, images, truths = zip(*labelled(name), strict=True)
        programs = {"foveate": [ours(find_faces(image)) for image in images]}
        programs["FaceMesh"] = facemesh(paths, FACES_RECORDED)
        for program, faces in programs.items():
            found, error, raw, _, irises, ibug68, extra = score(zip(truths, faces, strict=True))
            figures = figure(found, 1), *map(figure, (error, raw, ibug68)), figure(irises, 1)
            # The photographs show other faces beside the labelled one.
            extra_cell = figure(extra) if name == "bioid" else "–"
            rows.append([f"`{name}`", len(paths), program, *figures, extra_cell])
    head = "set", "pictures", "program", "found", "error", "raw", "ibug68", "iris<5", "extra"
    return table(head, rows)


def false_faces() -> str:
    counts = {"foveate": sum(len(find_faces(image)) for image in faceless())}
    counts["FaceMesh"] = sum(map(len, facemesh(negatives(held_out=True))))
    rows = [[program, len(faceless()), count] for program, count in counts.items()]
    return table(["program", "pictures with no face", "false faces"], rows)
