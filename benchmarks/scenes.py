"""The frames that speed is measured on."""

from collections.abc import Iterable
from contextlib import closing
from itertools import chain, cycle, islice, takewhile
from pathlib import Path

import cv2

# isort: split
import av
import numpy as np

from foveate.pipeline.geometry import Pixels
from foveate.realtime.sources.picture import read_picture
from foveate.realtime.sources.video import VideoFile
from training.data import DATA, negatives

FRAMES = 190
MOST_BYTES = 1_200_000_000  # Of a clip's frames in memory: all of them up to 1080p.


def _filling(image: Pixels, width: int, height: int) -> Pixels:
    """Scaled to fill this size, and cut evenly on both sides."""
    zoom = max(width / image.shape[1], height / image.shape[0])
    left, top = (image.shape[1] * zoom - width) / 2, (image.shape[0] * zoom - height) / 2
    matrix = np.array([[zoom, 0, -left], [0, zoom, -top]])
    return np.asarray(cv2.warpAffine(image, matrix, (width, height)), np.uint8)


def encode(path: Path, images: Iterable[Pixels], rate: int, **options: str) -> Path:
    """H.264 with these options of x264."""
    first = next(images := iter(images))
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", rate=rate, options=options)
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.height, stream.codec_context.width = first.shape[:2]
        for image in chain([first], images):
            output.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
        output.mux(stream.encode(None))
    return path


def first_frames(path: Path) -> Pixels:
    """Those of any video, as they are, for as long as they keep their size."""
    with closing(VideoFile(path)) as video:
        images = (frame.image for frame in video)
        first = next(images)
        alike = takewhile(lambda image: image.shape == first.shape, images)
        return np.array([first, *islice(alike, min(FRAMES, MOST_BYTES // first.nbytes) - 1)])


def clip(name: str, width: int, height: int) -> Pixels:
    """A shared clip's first frames; a short one goes on backwards."""
    with closing(VideoFile(next((DATA / "videos").glob(f"{name}.*")))) as video:
        frames = [_filling(frame.image, width, height) for frame in islice(video, FRAMES)]
    return np.array(list(islice(cycle(frames + frames[-2:0:-1]), FRAMES)))


def four_faces(width: int, height: int) -> Pixels:
    """A video call's gallery of four clips."""
    names = "clm_cap12", "grid_swiz3n", "pyfeat_pexels_langer", "streamio_lowlight_talk"
    tiles = [clip(name, width // 2, height // 2) for name in names]
    return np.concatenate([np.concatenate(tiles[n : n + 2], axis=2) for n in (0, 2)], axis=1)


def empty(number: int, width: int, height: int) -> Pixels:
    """A kept-out photograph with no face, under a sensor's noise."""
    scene = _filling(read_picture(negatives(held_out=True)[number]), width, height)
    noise = np.random.default_rng(number).normal(0, 2.5, (16, *scene.shape))
    noisy = np.clip(scene + noise, 0, 255).astype(np.uint8)
    return noisy[np.arange(FRAMES) % len(noisy)]


def bioid() -> Pixels:
    return np.array([read_picture(path) for path in sorted((DATA / "bioid").glob("*.png"))])
