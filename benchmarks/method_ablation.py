"""What each part of the default earns: the same pictures and clips, with one part switched off."""

import math
import time
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from benchmarks.scorers.landmarks import Landmarks, Outcome, Truth, eye_axis, score
from benchmarks.sets import Labelled, faceless, labelled, ours
from benchmarks.tables import Cells, figure, percent
from foveate.config import Settings, load_settings
from foveate.pipeline import Tracker, find_faces
from foveate.pipeline.geometry import Pixels

VARIANTS = {
    "all parts": [],
    "no anticipation": ["search.anticipation=false"],
    "no face graph": ["graphs.face=false"],
    "no eye graph": ["graphs.eye=false"],
    "no graphs": ["graphs.face=false", "graphs.eye=false"],
    "no annealing": ["graphs.steps=0", "graphs.tracking_steps=0"],
    "no edge following": ["structure.follow_edges=false"],
}
WIDTH, HEIGHT = 1280, 720
FRAMES, IN_VIEW = 60, {*range(10, 35), *range(40, 60)}
SWAY, PERIOD = 1.0, 24  # In eye distances, and frames: at most a quarter of one a frame.
CLIP_OF, COVERED_OF = 16, 4  # One picture of so many makes a clip, and has an eye covered.
COVER = 0.7, 0.5  # In eye distances.


def _clip(one: Labelled, scene: Pixels) -> Iterator[tuple[Pixels, Landmarks | None]]:
    """A webcam picture appears in a still scene, sways, is gone for five frames, and is back."""
    ground, (rows, columns) = cv2.resize(scene, (WIDTH, HEIGHT)), one.image.shape[:2]
    for number in range(FRAMES):
        frame, truth = np.array(ground, np.uint8), None
        if number in IN_VIEW:
            sway = (
                SWAY * abs(eye_axis(one.truth.landmarks)) * math.sin(2 * math.pi * number / PERIOD)
            )
            x, y = (WIDTH - columns) // 2 + round(sway), (HEIGHT - rows) // 2
            frame[y : y + rows, x : x + columns] = one.image
            truth = {name: point + complex(x, y) for name, point in one.truth.landmarks.items()}
        yield frame, truth


def _tracked(settings: Settings, every: int) -> tuple[list[Outcome], float]:
    """The frames with a face in view, and the mean milliseconds of all but each clip's first."""
    results, seconds = list[Outcome](), []
    for one, scene in zip(labelled("bioid", every)[::CLIP_OF], faceless(every), strict=False):
        tracker = Tracker(settings)
        for number, (frame, truth) in enumerate(_clip(one, scene)):
            began = time.process_time()
            faces = tracker.update(frame)
            if number:
                seconds.append(time.process_time() - began)
            if truth:
                results.append((Truth(truth), ours(faces)))
    return results, 1000 * float(np.mean(seconds))


def _eye_verdicts(settings: Settings, every: int) -> list[bool]:
    """With a piece of a photograph over the right eye: is that hidden, and the left one seen?"""
    verdicts = []
    for one, scene in zip(labelled("bioid", every)[::COVERED_OF], faceless(every), strict=False):
        image, iris = one.image.copy(), one.truth.landmarks["right_iris"]
        across, down = (round(side * abs(eye_axis(one.truth.landmarks))) for side in COVER)
        x, y = round(iris.real - across / 2), round(iris.imag - down / 2)
        image[y : y + down, x : x + across] = scene[len(scene) // 2 :][:down, :across]
        for face in find_faces(image, settings)[:1]:
            verdicts += [not face.right_eye.visible, face.left_eye.visible]
    return verdicts


def _found_and_error(results: Iterable[Outcome]) -> tuple[str, str]:
    scores = score(results)
    return figure(scores.found, 1), figure(scores.error)


def ablation(every: int) -> Iterator[Cells]:
    yield (
        *("", "`bioid`: found", "`bioid`: error", "`wild-hard`: found", "`wild-hard`: error"),
        *("false faces in 100 pictures", "ms a faceless picture", "eye verdicts right, %"),
        *("clips: found", "clips: error", "ms a frame"),
    )
    scenes = faceless(every)
    for name, sets in VARIANTS.items():
        settings, began = load_settings(sets=sets), time.process_time()
        false_faces = sum(len(find_faces(scene, settings)) for scene in scenes)
        searching = 1000 * (time.process_time() - began) / len(scenes)
        frames, tracking = _tracked(settings, every)
        webcam, hard = (
            [(one.truth, ours(find_faces(one.image, settings))) for one in labelled(set_, every)]
            for set_ in ("bioid", "wild-hard")
        )
        yield (
            *(name, *_found_and_error(webcam), *_found_and_error(hard)),
            *(f"{100 * false_faces / len(scenes):.1f}", f"{searching:.1f}"),
            percent(_eye_verdicts(settings, every)),
            *(*_found_and_error(frames), f"{tracking:.2f}"),
        )
