"""Fitting the default model, from the data to the file, on two threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from foveate.pipeline.analysis.chain import FaceModel, Matcher, RoughModel
from foveate.pipeline.analysis.model import FILE, Model
from foveate.pipeline.analysis.parts import FineModel, PartModel
from foveate.pipeline.geometry import Floats
from foveate.pipeline.models import save_model
from foveate.pipeline.windows import Picture, as_picture
from training.appearance import fit_appearance
from training.cascade import EYE_LENS, MOUTH_LENS, ROUGH_LENS, Cascade
from training.cases import grey, make_cases
from training.check import fit_check, fit_graph_verdict
from training.clutter import clutter
from training.data import Example, decode, negatives, read_faces
from training.eyes import fit_eye_graph, fit_heed, fit_seen
from training.graphs import FACE_NODES, fit_face_matcher
from training.saliency import fit_saliency
from training.shapes import Jitter, fit_shape_model

PICTURES, SCENES = 100_000, 6000
PUBLIC_SETS = ("fairface", "fairface-hard", "portraits", "london")  # Each has a part kept out.


def _read(folder: Path, data: Path, held_out: bool | None = False) -> list[Example]:
    faces = read_faces(folder, held_out=held_out, data=data)
    return [example._replace(image=grey(example.image)) for example in faces]


def fit_default(
    data: Path, more: Sequence[Path], out: Path, share: float, report: Callable[[str], None]
) -> None:
    """`more` are further labelled folders; `share` scales the number of pictures made to fit on."""
    portraits = _read(data / "portraits", data)
    examples = _read(data / "fairface", data)
    for folder in more:
        ours = folder.resolve().is_relative_to(data.resolve()) and folder.name in PUBLIC_SETS
        examples += _read(folder, data, held_out=False if ours else None)
    examples += portraits
    photos = [grey(decode(path.read_bytes())) for path in negatives(held_out=False, data=data)]
    count = int(share * PICTURES)

    def make_scenes(seed: int) -> list[Picture]:
        rng, faces = np.random.default_rng(seed), [example.image for example in examples]
        return [as_picture(clutter(rng, photos, faces)) for _ in range(int(share * SCENES / 2))]

    with ThreadPoolExecutor(2) as pool:
        halves = pool.map(lambda seed: make_cases(seed, examples, photos, count // 2), (0, 1))
        cases = [case for half in halves for case in half]
        scenes = [scene for half in pool.map(make_scenes, (0, 1)) for scene in half]
        report("pictures")
        shapes = fit_shape_model(cases)
        cascade = Cascade(shapes, cases)
        faces = pool.submit(cascade.fit_faces, report)
        saliency = pool.submit(fit_saliency, shapes, cases, scenes).result()
        report("saliency")
        faces.result()

        def fit_verdicts() -> tuple[RoughModel, FaceModel]:
            jitter = Jitter(shapes, cases, 4)
            clear = [case for case in cases[:20_000] if not case.hidden.any()]
            matcher = fit_face_matcher(cascade.rough_face(case, jitter) for case in clear)
            first, second = cascade.fitted["rough first"], cascade.fitted["rough second"]
            rough = RoughModel(shapes, ROUGH_LENS, FACE_NODES, matcher, first, second)
            rough = fit_graph_verdict(rough, saliency, cases, scenes)
            face = fit_check(cascade, rough, saliency, scenes)
            return rough, face._replace(looks=fit_appearance(cascade, face))

        def fit_parts() -> tuple[PartModel, PartModel, Matcher, Floats]:
            eye, mouth = cascade.fit_part("eye", EYE_LENS), cascade.fit_part("mouth", MOUTH_LENS)
            report("eyes and mouth")
            matcher = fit_eye_graph(cascade, make_cases(7, examples, photos, count // 5, True))
            heed = fit_heed(cascade, portraits, data / "portraits", photos, count // 30)
            report("eye graph and edges")
            return eye, mouth, matcher, heed

        parts = pool.submit(fit_parts)
        rough, face = pool.submit(fit_verdicts).result()
        report("face graph and check")
        eye, mouth, matcher, heed = parts.result()
    fresh = make_cases(8, examples, photos, count // 30)
    fresh += make_cases(10, examples, photos, count // 60, at_eyes=True)
    fine = FineModel(eye, mouth, matcher, fit_seen(cascade, face, matcher, fresh), heed)
    save_model(Model(saliency, rough, face, fine), out / FILE)
