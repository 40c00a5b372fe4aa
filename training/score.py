"""Score the models in use on the pictures kept out of training: `python -m training.score`.

The labels are model-labelled, so this tells one training from another, and not how near the truth
they are. `FOVEATE_MODELS` names other models than the shipped ones.
"""

import argparse
import sys
from itertools import islice
from pathlib import Path

import numpy as np

from foveate.config.errors import FoveateError
from foveate.pipeline import find_faces
from foveate.pipeline.landmarks import NAMES
from training.cases import frontal_size
from training.data import DATA, decode, negatives, read_faces, require

SAME_FACE = 0.25  # In eye distances: the mean error up to which a face is the labelled one.
PARTS = {
    "outline": range(17),
    "brows": range(17, 27),
    "nose": [*range(27, 36), 70, 71],
    "lids": [*range(36, 48), *range(72, 76)],
    "irises": [68, 69],
    "mouth": range(48, 68),
}


def score(data: Path, most: int | None = None) -> dict[str, float]:
    """On up to `most` faces. Errors are means, in percent of the frontal eye distance."""
    examples = list(islice(read_faces(data / "fairface", held_out=True, data=data), most))
    errors = []
    for example in examples:
        for face in find_faces(example.image):
            error = np.abs(face.points @ (1, 1j) - example.shape[: len(NAMES)]) / frontal_size(
                example
            )
            if error[17:].mean() < SAME_FACE:
                errors.append(error)
                break
    means = 100 * np.mean(errors, axis=0) if errors else np.full(len(NAMES), np.nan)
    faceless = negatives(held_out=True, data=data)
    false_faces = sum(len(find_faces(decode(path.read_bytes()))) for path in faceless)
    return {
        "found, %": 100 * len(errors) / len(examples),
        **{f"error of the {name}": means[list(points)].mean() for name, points in PARTS.items()},
        "false faces in 100 pictures": 100 * false_faces / len(faceless),
    }


def print_score(data: Path, most: int | None = None) -> None:
    for name, figure in score(data, most).items():
        print(f"{figure:7.2f}  {name}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.score", description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the training data")
    data = parser.parse_args().data
    try:
        require(["fairface/mesh.npz", "negatives"], data)
        print_score(data)
    except FoveateError as error:
        sys.exit(f"training.score: {error}")


if __name__ == "__main__":
    main()
